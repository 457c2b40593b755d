"""Seeded programs that fault where their argument says. Built with -DLOG, one prints which statements had started."""

import random

ENTRIES = 256

PRELUDE = f"""#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct item {{ unsigned value, more[5]; }} pool[{ENTRIES}], *items[{ENTRIES}], kept;
unsigned divisors[{ENTRIES}], total;
#ifdef LOG
unsigned started[4096], last_line, depth;
const char *names[64];
#define S (started[last_line = __LINE__]++, names[0] = __func__),
static void tell(int number) {{
  printf("%s %u\\n", names[0], last_line);
  for (int line = 0; line < 4096; line++) if (started[line]) printf("%d %u\\n", line, started[line]);
  exit(0);
}}
#else
#define S
#define tell SIG_DFL
#endif"""

MAIN = f"""int main(int count, char **words) {{
  for (unsigned i = 0; i < {ENTRIES}; i++) items[i] = &pool[i], pool[i].value = divisors[i] = i * 2654435761u >> 7 | 1;
  if (atoi(words[1]) % 4) items[atoi(words[1])] = 0; else divisors[atoi(words[1])] = 0;
  signal(SIGSEGV, tell), signal(SIGFPE, tell), signal(SIGABRT, tell);
  for (unsigned turn = 0; turn < 9999; turn++) total += f0(turn + count, total);
  return 1;
}}"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []

    def entry(self):
        return f"({self.random.choice('abx')} * {self.random.randrange(99991) | 1}u >> 9) % {ENTRIES}"

    def test(self):
        simple = [f"{self.random.choice('abx')} & {1 << self.random.randrange(2, 9)}" for _ in range(2)]
        return self.random.choice([simple[0], simple[0], " && ".join(simple), " || ".join(simple)])

    def simple(self, callees):
        kinds = [
            f"x += items[{self.entry()}]->value", f"items[{self.entry()}]->more[1] = x",
            f"items[{self.entry()}]->more[2] += a", f"x += (a | 4096) / divisors[{self.entry()}]",
            f"kept = *items[{self.entry()}]", f"memset(items[{self.entry()}]->more, 1, x % 9 + 1)",
            "x = x * 31 + a", "a ^= x >> 3", "total += b", f"b += {self.test()} ? 3 : a",
        ]
        if callees and self.random.random() < 0.2:
            return f"x += f{self.random.choice(callees)}(x, a)"
        return self.random.choice(kinds)

    def block(self, depth, callees, in_loop):
        for _ in range(self.random.randint(1, 4)):
            kind = self.random.random() if depth < 3 else 1
            if kind < 0.2:
                self.lines.append(f"if ({self.test()}) {{")
                self.block(depth + 1, callees, in_loop)
                if self.random.random() < 0.4:
                    self.lines.append("} else {")
                    self.block(depth + 1, callees, in_loop)
                elif self.random.random() < 0.3:
                    self.lines.append("break;" if in_loop else "return x;")
                self.lines.append("}")
            elif kind < 0.25:
                self.lines.append(f"if (S items[{self.entry()}]->value & 64) {{")
                self.block(depth + 1, callees, in_loop)
                self.lines.append("}")
            elif kind < 0.33:
                self.lines.append("for (unsigned i = b % 5; i--; b += i) {")
                self.block(depth + 1, callees, True)
                self.lines.append("}")
            elif kind < 0.37:
                self.lines.append("switch (x >> 4 & 3) {")
                for value in range(3):
                    self.lines.append(f"case {value}:")
                    self.block(depth + 2, callees, in_loop)
                    self.lines.append("break;")
                self.lines.append("}")
            else:
                self.lines.append(f"S {self.simple(callees)};")


def generate(seed, functions=8):
    generator = Generator(seed)
    for number in reversed(range(functions)):
        start = generator.random.choice(["static", "static", "__attribute__((noinline))"])
        generator.lines += [f"{start} unsigned f{number}(unsigned a, unsigned b) {{", "unsigned x = a * 7 + b;"]
        callees = list(range(number + 1, functions))
        generator.block(0, callees, False)
        generator.lines += [f"S x ^= f{number + 1}(x, b);"] if callees else []
        generator.block(1, callees, False)
        generator.lines += ["return x + a + b;", "}"]
    return "\n".join([PRELUDE, *generator.lines, MAIN, ""])
