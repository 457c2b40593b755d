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
    AGGREGATE = "clang misses a ?: of structs"
    UNEXPLAINED = "unexplained"


@dataclass
class PeerFunction:
    lines: range = range(0)
    shown: list[bool] = field(default_factory=list)
    lacks_records: bool = False  # Nothing uses it, or an expression starts in a system macro.
    no_decisions: int = 0  # At most so many of its conditions are constant, dead or in a system macro.

    @property
    def ratio(self) -> Ratio:
        return sum(self.shown), len(self.shown)


def read_our_ratios(footpath: Path, folder: Path) -> dict[Key, list[Ratio]]:
    """One for each variant."""
    functions = json.loads(output_of([footpath, "cover", "--json", "--no-markers", "--objects=."], folder))["functions"]
    ratios: defaultdict[Key, list[Ratio]] = defaultdict(list)
    for each in functions:
        ratios[real_path(each["file"]), each["symbol"]].append((each["mcdc"]["covered"], each["mcdc"]["total"]))
    return ratios


def _count_sure_decisions(function: Any) -> int:
    """The export does not say which conditions are folded. They are among those that never ran, or have no text."""
    ran = [branch for branch in function["branches"] if branch[8] == MCDC_BRANCH and branch[4] + branch[5]]
    texts = [text_of(function["filenames"][branch[6]], branch)[1] for branch in ran]
    return sum(text not in (b"", b"assert") and not is_constant(text) for text in texts)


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
            merged.lacks_records |= len(function["regions"]) == 1 or len(shown) < sum(
                branch[8] == MCDC_BRANCH for branch in function["branches"])
            if len(shown) > len(merged.shown):
                merged.shown, merged.no_decisions = shown, len(shown) - _count_sure_decisions(function)
            elif len(shown) == len(merged.shown):
                merged.shown = [first or second for first, second in zip(merged.shown, shown)]
    return functions


def judge(ours: Ratio, peer: PeerFunction, path: Path, unsupported: set[int]) -> Verdict:
    covered, total = peer.ratio
    if ours == peer.ratio:
        return Verdict.EQUAL
    fits = total >= ours[1] >= total - peer.no_decisions
    if ours[0] == covered and fits:
        return Verdict.NO_CONDITION
    is_unsupported = any(line in peer.lines for line in unsupported) or (peer.lacks_records and ours[1] > total)
    if ours[0] >= covered and ours[1] >= total - peer.no_decisions and is_unsupported:
        return Verdict.UNSUPPORTED
    text = "".join(path.read_text(errors="replace").split("\n")[peer.lines.start - 1:peer.lines.stop])
    if ours[0] > covered and fits and re.search(r"return [^;]*(&&|\|\|)[^;]*\?[^;]*\(", text):
        return Verdict.AGGREGATE
    return Verdict.UNEXPLAINED


def compare_conditions(
    ours: dict[Key, list[Ratio]], folder: Path, source: Path
) -> list[tuple[Key, Ratio, Ratio, Verdict]]:
    """Of the functions in which either tool has a condition. Variants are left out: a symbol cannot pair them."""
    unsupported: defaultdict[Path, set[int]] = defaultdict(set)
    log = (folder / "log.txt").read_text(errors="replace")
    for path, line in re.findall(r"^(\S+):(\d+):\d+: warning: unsupported MC/DC", log, re.M):
        unsupported[real_path(path)].add(int(line))
    return [(key, ours[key][0], peer.ratio, judge(ours[key][0], peer, key[0], unsupported[key[0]]))
            for key, peer in sorted(read_peers_functions(folder).items())
            if len(ours.get(key, ())) == 1 and key[0].is_relative_to(source) and (peer.shown or ours[key][0][1])]
