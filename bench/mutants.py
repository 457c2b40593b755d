"""Every small change that a few fixed rules can make to C source, in a seeded order."""

import random
import re
from collections.abc import Collection
from dataclasses import dataclass

SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "&&": "||", "||": "&&", "+": "-", "-": "+"}
NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|^\s*#(?:\\\n|[^\n])*""", re.S | re.M)
OPERATOR = re.compile(r"->|<<=?|>>=?|\+\+|--|[-+<>=!]=|&&|\|\||[-+<>]")
NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")
STATEMENT = re.compile(r"^[ \t]*(?:[*\w>.\[\]-]+(?: [-+|&]?= .*|\+\+|--)|break|continue);", re.M)


@dataclass(frozen=True)
class Mutant:
    line: int
    start: int
    end: int
    replacement: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end:]


def mutants_of(source: str, lines: Collection[int], seed: int) -> list[Mutant]:
    """Swaps an operator, adds one to a number, or deletes a statement, on one of these lines."""
    code = NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)
    changes = [(found, SWAPS[found[0]]) for found in OPERATOR.finditer(code) if found[0] in SWAPS]
    changes += [(found, str(int(found[0]) + 1)) for found in NUMBER.finditer(code)]
    changes += [(found, "(void)0;") for found in STATEMENT.finditer(code)]
    every = [Mutant(code.count("\n", 0, found.start()) + 1, *found.span(), text) for found, text in changes]
    chosen = [mutant for mutant in every if mutant.line in lines]
    random.Random(seed).shuffle(chosen)
    return chosen
