"""Seeded random programs that log their own decisions, and so know their own paths."""

import random
from collections import Counter

PRELUDE = """\
#include <stdio.h>
static unsigned state = 1, fuel = 20000;
static int roll(int sides) { state = state * 1103515245 + 12345; return fuel && fuel-- ? state / 65536 % sides : 0; }
static int D(int id) { int yes = roll(5) > 1; printf("D(%d) %s\\n", id, yes ? "true" : "false"); return yes; }
static int S(int id) { int n = roll(5); printf(n < 3 ? "S(%d) %d\\n" : "S(%d) default\\n", id, n); return n; }
static void say(const char *what) { puts(what); }
static void leave(int *unused) { puts("return"); }
static void nothing(int *unused) {}
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def new(self):
        self.count += 1
        return self.count

    def condition(self, depth=2, negates=True):
        """Without negation it is false once the fuel is gone, so that a loop ends."""
        kind = self.random.choice(["leaf", "leaf", "&&", "||"] + ["!"] * negates) if depth else "leaf"
        if kind == "leaf":
            return f"D({self.new()})"
        operator = self.random.choice(["&&", "||"]) if kind == "!" else kind
        left, right = (self.condition(depth - 1, negates) for _ in range(2))
        return f"{'!' * (kind == '!')}({left} {operator} {right})"

    def block(self, function, depth, loop):
        statements = [self.statement(function, depth, loop) for _ in range(self.random.randint(1, 3))]
        scope = self.random.choice(["", "int v{0} = x;", "int v{0} __attribute__((cleanup(nothing))) = x;"])
        return "{ " + scope.format(self.new()) + "\n" + "\n".join(statements) + "}"

    def statement(self, function, depth, loop):
        def block(inner=loop):
            return self.block(function, depth - 1, inner)

        simple = [
            lambda: f"x += {self.condition(1)} || D({self.new()});",
            lambda: f"x += {self.condition()} ? 1 : 5;",
            lambda: f"if ({self.condition(1)} && D({self.new()})) return x;",
            lambda: f"x ^= f{self.random.randrange(function)}(x);" if function else "x++;",
            lambda: f"if ({self.condition()}) {self.random.choice(['break', 'continue'])};" if loop else "x--;",
        ]
        head, label = 'say("head"); ', self.new()
        nested = [
            lambda: f"if ({self.condition()}) {block()}",
            lambda: f"if ({self.condition()}) {block()} else {block()}",
            lambda: f'for (; D({self.new()}); say("turn")) {block(True)}',
            lambda: f'{{ say("before"); do {{ {head}{block(True)} }} while ({self.condition(1, False)}); }}',
            lambda: f'{{ say("before"); l{label}: {head}{block()} if ({self.condition(1, False)}) goto l{label}; }}',
            lambda: f"switch (S({self.new()})) {{ case 0: {block()} case 1: {block()} break; case 2: {block()} }}",
        ]
        return self.random.choice(simple + nested * 2 if depth else simple)()


def program(seed, functions=4):
    writer = Writer(seed)
    text = PRELUDE
    for number in range(functions):
        text += f"""static int f{number}(int x) {{ int frame __attribute__((cleanup(leave))); say("call f{number}");
        {writer.block(number, 3, False)}\nreturn x; }}\n"""
    calls = " ".join(f"f{number}(i);" for number in range(functions))
    return text + f"int main(void) {{ for (int i = 0; i < 40; i++) {{ {calls} }} }}\n"


def logged_paths(log):
    """Counts (function, start, end, decisions). A "head" that does not follow "before" has come by a back edge."""
    paths, stack, previous = Counter(), [], None
    for line in log.splitlines():
        word, _, rest = line.partition(" ")
        if word == "call":
            stack.append((rest, "entry", []))
        elif word in ("return", "turn") or (word == "head" and previous != "before"):
            function, start, decisions = stack.pop()
            paths[function, start, "return" if word == "return" else "loop", tuple(decisions)] += 1
            if word != "return":
                stack.append((function, "loop", []))
        elif rest:
            stack[-1][2].append((word, rest))
        previous = word
    return paths
