"""Where a fault is shown, and the handler that records it, which the program must not notice."""

import os
import shutil
import signal
from collections import Counter

import pytest

from faulty_programs import generate

PROGRAMS = int(os.environ.get("FAULTY_PROGRAMS", 12))


def judge(here, entry):
    """Compares one fault with what the program's own log says of it."""
    truth = here.run("./logged", str(entry), status=None)
    shutil.rmtree(here.data, ignore_errors=True)
    if truth.returncode or here.run("./prog", str(entry), status=None).returncode > 0:
        return []
    (function, line), *started = (row.split() for row in truth.stdout.splitlines())
    started = {int(number): int(times) for number, times in started}
    innermost = here.json("where")["threads"][0]["frames"][0]
    counted = here.lcov()[str(here.path / "main.c")]["lines"]
    logged = [n for n, text in enumerate((here.path / "main.c").read_text().splitlines(), 1) if text[:2] == "S "]
    verdicts = {
        "faults": True,
        "right function": innermost["function"] == function,
        "right line": innermost["line"] == int(line),
        "none too high": all(counted[n] <= started.get(n, 0) for n in logged),
        "all exact": all(counted[n] == started.get(n, 0) for n in logged),
    }
    if not all(verdicts.values()):
        print(entry, verdicts, function, line, innermost["function"], innermost["line"],
              [(n, counted[n], started.get(n, 0)) for n in logged if counted[n] != started.get(n, 0)])
    return [name for name, holds in verdicts.items() if holds]


def test_seeded_faults_in_optimised_code_have_their_function_line_and_counts(here):
    tally = Counter()
    for seed in range(PROGRAMS):
        print("seed", seed)
        here.build(generate(seed), "-O2", *["-g"] * (seed % 2))
        here.run("gcc", "-DLOG", "-w", "main.c", "-o", "logged")
        for entry in range(seed, 256, 13):
            tally.update(judge(here, entry))
    print(tally)
    assert tally["faults"] >= 200 and tally["right function"] == tally["none too high"] == tally["faults"]
    assert tally["right line"] >= 0.95 * tally["faults"] and tally["all exact"] >= 0.8 * tally["faults"]
