"""Seeded random functions with a control-flow graph of their own, on which coverage is worked out by brute force."""

import random
from dataclasses import dataclass, field
from fractions import Fraction

VARIABLES = "abc"


@dataclass(eq=False)
class Node:
    line: int
    uses: str = ""
    sets: str = ""
    edges: list = field(default_factory=list)  # (node, is_back_edge); a decision has its true edge first.


class Function:
    """f(a, b), with one statement on each line. Its decisions come from a string of bits."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.bits = "".join(self.random.choice("01") for _ in range(self.random.choice([5, 30, 200])))
        self.lines = [f'const char *bits = "{self.bits}";', "static int D(void) { return *bits && *bits++ & 1; }"]
        self.heads = []
        self.entry = self.add("unsigned f(unsigned a, unsigned b) {", [], sets="ab")
        opening = self.add("unsigned c = 0;", [self.entry], sets="c")
        self.add("return a + c; }", self.block([opening], 3, None), uses="ac")
        self.lines.append("int main(void) { do f(1, 2); while (D(), *bits); }")

    def add(self, text, before, **accesses):
        self.lines.append(text)
        node = Node(len(self.lines), **accesses)
        for earlier in before:
            earlier.edges.append((node, False))
        return node

    def arm(self, decision):
        node = Node(0)
        decision.edges.append((node, False))
        return node

    def block(self, ends, depth, loop):
        for _ in range(self.random.randint(1, 3)):
            ends = self.statement(ends, depth, loop)
        return ends

    def statement(self, ends, depth, loop):
        one, other = self.random.choice(VARIABLES), self.random.choice(VARIABLES)
        kind = self.random.choice(["set", "set", "leave"] + ["if", "if", "while"] * bool(depth))
        if kind == "set":
            return [self.add(f"{one} = {other} + 1;", ends, uses=other, sets=one)]
        test = self.add("while (D()) {" if kind == "while" else "if (D()) {", ends)
        yes, no = self.arm(test), self.arm(test)
        if kind == "while":
            self.heads.append(test)
            breaks = []
            for end in self.block([yes], depth - 1, breaks):
                end.edges.append((test, True))
            ends = [no, *breaks]
        elif kind == "if":
            ends = self.block([yes], depth - 1, loop)
            self.lines.append("} else {")
            ends += self.block([no], depth - 1, loop) if self.random.random() < 0.5 else [no]
        elif loop is not None and self.random.random() < 0.5:
            loop.append(self.add("break;", [yes]))
            ends = [no]
        else:
            self.add(f"return {one};", [yes], uses=one)
            ends = [no]
        self.lines.append("}")
        return ends

    def paths(self):
        """Each is the tuple of its nodes."""

        def from_here(path):
            if not path[-1].edges or path[-1].edges[0][1]:
                yield path
            for node, is_back in path[-1].edges:
                yield from () if is_back else from_here(path + (node,))

        return [path for start in [self.entry, *self.heads] for path in from_here((start,))]

    def calls(self):
        """Runs it, and yields the paths of each call."""
        bits = list(self.bits)
        while bits:
            paths, node = [(self.entry,)], self.entry
            while node.edges:
                node, is_back = node.edges[len(node.edges) == 2 and not (bits and bits.pop(0) == "1")]
                paths += [()] * is_back
                paths[-1] += (node,)
            yield paths
            del bits[:1]

    def carried(self, variable, head):
        """The lines whose value of a variable can come over a back edge of this loop."""
        found, seen, waiting = set(), set(), [(self.entry, 0)]
        while waiting:
            node, line = waiting.pop()
            line = node.line if variable in node.sets else line
            found |= {line for to, is_back in node.edges if is_back and to is head}
            waiting += [(to, line) for to, _ in node.edges if (to, line) not in seen]
            seen |= {(to, line) for to, _ in node.edges}
        return found

    def pairs(self, path, truth=None):
        """Each is (variable, origin, line of use). `truth` has the lines that really set each variable last."""
        origins = {}
        for node in path:
            for variable in node.uses:
                if variable not in origins:
                    lines = self.carried(variable, path[0])
                    origins[variable] = lines.pop() if len(lines) == 1 else -path[0].line
                assert truth is None or origins[variable] in (truth[variable], -path[0].line)
                yield variable, origins[variable], node.line
            for variable in node.sets:
                origins[variable] = node.line
                if truth is not None:
                    truth[variable] = node.line


def rank(paths):
    rows = {}
    for path in paths:
        row = {(id(before), id(node)): Fraction(1) for before, node in zip((None, *path), path)}
        while row and (pivot := min(row)) in rows:
            factor = row[pivot] / rows[pivot][pivot]
            row = {key: row.get(key, 0) - factor * rows[pivot].get(key, 0) for key in row | rows[pivot]}
            row = {key: value for key, value in row.items() if value}
        if row:
            rows[min(row)] = row
    return len(rows)
