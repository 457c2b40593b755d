"""Programs whose every decision is chosen in Python, so that a test knows the trace without asking footpath."""

import random

TRACE = "--footpath-mode=trace"
HEADER = """#include <stdio.h>
static volatile int sink;
"""


def record(here, source, script="", *flags):
    here.build(HEADER + source, TRACE, *flags)
    here.run("./prog", input=script.encode())


def ladder(count):
    """Each turn reads a digit for each of `count` conditions. Condition 0 is the loop's."""
    tests = "".join(f"        if (getchar() == '0' + {n} / {n}) sink++;\n" for n in range(1, count + 1))
    return f"int main(void) {{\n    while (getchar() == '+') {{\n{tests}    }}\n}}\n"


def ladder_script(turns):
    return "".join("+" + "".join(str(int(bit)) for bit in turn) for turn in turns)


def ladder_decisions(turns):
    """Pairs of a condition's number and its outcome."""
    return [pair for turn in turns for pair in enumerate([True, *map(bool, turn)])] + [(0, False)]


def mixed_turns(seed, count):
    """Seven conditions: random, biased, periodic and correlated ones."""
    chance = random.Random(seed).random
    turns = []
    for turn in range(count):
        a = chance() < 0.5
        turns.append([a, chance() < 0.9, turn % 3 == 0, not a, chance() < 0.2, turn % 2, a and chance() < 0.8])
    return turns
