"""What a binary executes, by single-stepping it, and by binutils: nothing here comes from footpath."""

import re
from collections import Counter

from conftest import ROOT

STEPPER = ROOT / "build/tests/single-step"
BRANCH = re.compile(r"(?:notrack |bnd |repz )?(j\w+|call\w*|ret\w*)\b")


class Stepped:
    def __init__(self, here, program="prog", *arguments):
        self.here, self.program = here, program
        self.stdout = here.run(STEPPER, "steps.txt", f"./{program}", *arguments).stdout
        first, *rest = (here.path / "steps.txt").read_text().splitlines()
        self.base = int(first)
        self.steps = [tuple(map(int, line.split())) for line in rest]
        is_fixed = "EXEC" in here.run("readelf", "-h", program).stdout
        self.bias = 0 if is_fixed else self.base

        listing = here.run("objdump", "-d", "--no-show-raw-insn", program).stdout
        self.entries = {name: int(at, 16) + self.bias for at, name in re.findall(r"^(\w+) <(.*)>:$", listing, re.M)}
        found = re.findall(r"^ +(\w+):\t(.*)$", listing, re.M)
        self.text = {int(at, 16) + self.bias: text for at, text in found}
        self.following = dict(zip(self.text, list(self.text)[1:]))
        wanted = "".join(f"{at}\n" for at, _ in found).encode()
        places = here.run("llvm-addr2line-19", "-e", program, input=wanted).stdout.splitlines()
        own = re.escape(str(here.path)) + r"/(?:\./)?main\.\w+:([1-9]\d*)"
        self.line = {at: int(m[1]) for at, place in zip(self.text, places) if (m := re.match(own, place))}

    def mnemonic(self, address):
        found = BRANCH.match(self.text.get(address, ""))
        return found[1] if found else ""

    def lines(self):
        return {self.line[start] for _, start, _ in self.steps if start in self.line}

    def calls(self, name):
        return sum(start == self.entries[name] for _, start, _ in self.steps)

    def outcomes(self):
        """By line: how often each conditional jump, or jump by table, went each way that it did."""
        by_line = {}
        for (start, _), count in Counter(step[1:] for step in self.steps).items():
            kind = self.mnemonic(start)
            if start in self.line and kind.startswith("j") and (kind != "jmp" or "*" in self.text[start]):
                by_line.setdefault(self.line[start], []).append(count)
        return {line: sorted(counts) for line, counts in by_line.items()}

    def taken(self):
        """(thread, from, to), as hardware would give them."""
        return [
            (thread, start, end)
            for thread, start, end in self.steps
            if start not in self.text
            or (self.mnemonic(start) and (end != self.following.get(start) or self.mnemonic(start) == "jmp"))
        ]
