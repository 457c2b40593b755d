"""Compares MC/DC, function by function."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from reports import binaries_in, is_constant, output_of, real_path, text_of

MCDC_BRANCH = 6
# clang 19 cannot keep its test vectors in a mapped file, so this needs a build of its own.
MCDC_FLAGS = "-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc"

Key = tuple[Path, str]  # A file and a symbol.
Ratio = tuple[int, int]


class Verdict(Enum):
    EQUAL = "equal"
    UNSUPPORTED = "clang leaves out an expression"
    NO_CONDITION = "llvm-cov counts what is no decision"
    UNEXPLAINED = "unexplained"


@dataclass
class PeerFunction:
    lines: range = range(0)
    shown: list[bool] = field(default_factory=list)
    no_decisions: int = 0  # Its conditions that are constant, that never run beside one, or that a system macro holds.

    @property
    def ratio(self) -> Ratio:
        return sum(self.shown), len(self.shown)


def read_our_ratios(footpath: Path, folder: Path) -> dict[Key, Ratio]:
    functions = json.loads(output_of([footpath, "cover", "--json", "--no-markers", "--objects=."], folder))["functions"]
    return {(real_path(each["file"]), each["symbol"]): (each["mcdc"]["covered"], each["mcdc"]["total"])
            for each in functions}


def _count_no_decisions(function: Any) -> int:
    """One in a system macro has no text. glibc's assert has its argument twice."""
    branches = [branch for branch in function["branches"] if branch[8] == MCDC_BRANCH]
    texts = [text_of(function["filenames"][branch[6]], branch)[1] for branch in branches]
    is_folded = [not text or text == b"assert" or is_constant(text) for text in texts]
    return sum(is_folded)


def read_peers_functions(folder: Path) -> dict[Key, PeerFunction]:
    """Each file that includes a static function has a copy. A condition is shown if any copy shows it."""
    output_of(["llvm-profdata-19", "merge", "-o", "merged.profdata", *folder.glob("raw/*.profraw")], folder)
    functions: defaultdict[Key, PeerFunction] = defaultdict(PeerFunction)
    for binary in binaries_in(folder):
        export = ["llvm-cov-19", "export", "-skip-expansions", "-instr-profile=merged.profdata", str(binary)]
        for function in json.loads(output_of(export, folder))["data"][0]["functions"]:
            merged = functions[real_path(function["filenames"][0]), function["name"].rpartition(":")[2]]
            shown = [flag for record in function["mcdc_records"] for flag in record[-1]]
            merged.lines = range(function["regions"][0][0], function["regions"][0][2] + 1)
            if len(shown) > len(merged.shown):
                merged.shown, merged.no_decisions = shown, _count_no_decisions(function)
            elif len(shown) == len(merged.shown):
                merged.shown = [first or second for first, second in zip(merged.shown, shown)]
    return functions


def judge(ours: Ratio, peer: PeerFunction, unsupported: set[int]) -> Verdict:
    covered, total = peer.ratio
    if ours == peer.ratio:
        return Verdict.EQUAL
    if ours[0] >= covered and ours[1] > total - peer.no_decisions and any(line in peer.lines for line in unsupported):
        return Verdict.UNSUPPORTED
    if ours[0] == covered and total > ours[1] >= total - peer.no_decisions:
        return Verdict.NO_CONDITION
    return Verdict.UNEXPLAINED


def compare_conditions(ours: dict[Key, Ratio], folder: Path, source: Path) -> list[tuple[Key, Ratio, Ratio, Verdict]]:
    """Of the functions that both tools know, and in which either has a condition."""
    unsupported: defaultdict[Path, set[int]] = defaultdict(set)
    log = (folder / "log.txt").read_text(errors="replace")
    for path, line in re.findall(r"^(\S+):(\d+):\d+: warning: unsupported MC/DC", log, re.M):
        unsupported[real_path(path)].add(int(line))
    return [(key, ours[key], peer.ratio, judge(ours[key], peer, unsupported[key[0]]))
            for key, peer in sorted(read_peers_functions(folder).items())
            if key in ours and key[0].is_relative_to(source) and (peer.shown or ours[key][1])]
