"""What each tool says of a project, file by file."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

CODE_REGION = 0
ALWAYS_ONE = re.compile(rb"(.*,)?1|[^,]*\?1:1")


@dataclass(frozen=True)
class Function:
    symbols: frozenset[str]
    line: int  # For footpath that of its name, and for llvm-cov that of its body.
    end_line: int
    has_run: bool


Place = tuple[int, int]  # A line and a column.


@dataclass(frozen=True, order=True)
class Branch:
    """A condition or a case of llvm-cov's, summed over instantiations. In a macro, it stands at the macro's use."""

    start: Place
    end: Place
    untaken: int
    is_in_macro: bool
    is_case: bool
    is_decision: bool  # It is not a constant, in a system macro, or the whole of an && that is also listed by operand.

    @property
    def line(self) -> int:
        return self.start[0]


@dataclass
class OurFile:
    functions: list[Function] = field(default_factory=list)
    lines: dict[int, int] = field(default_factory=dict)
    untaken: Counter[int] = field(default_factory=Counter)  # Outcomes, by line.
    unfinished: set[int] = field(default_factory=set)  # Lines of functions that were left in the middle of a call.


@dataclass
class PeerFile:
    functions: list[Function] = field(default_factory=list)
    lines: dict[int, int] = field(default_factory=dict)
    branches: list[Branch] = field(default_factory=list)
    regions: Counter[tuple[int, int, int]] = field(default_factory=Counter)  # By first line, its column and last line.
    code: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # Columns with machine code.


def output_of(command: Sequence[str | Path], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True, errors="replace").stdout


@cache
def real_path(path: str) -> Path:
    return Path(path).resolve()


def read_ours(footpath: Path, folder: Path) -> dict[Path, OurFile]:
    """Leaves the lcov export in coverage.info."""
    files: defaultdict[Path, OurFile] = defaultdict(OurFile)
    output_of([footpath, "export", "lcov", "--no-markers", "--objects", ".", "-o", "coverage.info"], folder)
    for record in (folder / "coverage.info").read_text().split("end_of_record\n")[:-1]:
        file = files[real_path(re.findall(r"^SF:(.*)", record, re.M)[0])]
        calls = {name: int(count) for count, name in re.findall(r"^FNDA:(\d+),(.*)", record, re.M)}
        for line, name in re.findall(r"^FN:(\d+),(?:\d+,)?(.*)", record, re.M):
            symbol = name.removesuffix(" {lambda()}")
            file.functions.append(Function(frozenset([symbol]), int(line), int(line), bool(calls.get(name))))
    xml = output_of([footpath, "export", "cobertura", "--no-markers", "--objects", ".", "-o", "-"], folder)
    root = ElementTree.fromstring(xml)
    for source in root.iter("class"):
        file = files[Path(root.findtext("sources/source", ""), source.attrib["filename"])]
        for entry in source.iterfind("lines/line"):
            number = int(entry.attrib["number"])
            file.lines[number] = int(entry.attrib["hits"])
            for taken, total in re.findall(r"(\d+)/(\d+)", entry.get("condition-coverage", "")):
                file.untaken[number] = int(total) - int(taken)
    for function in json.loads(output_of([footpath, "report", "--json"], folder))["functions"]:
        if any(path["end"] == "unfinished" for path in function["paths"]):
            files[real_path(function["file"])].unfinished.add(function["line"])
    return files


def binaries_in(folder: Path) -> list[Path]:
    def is_linked(path: Path) -> bool:
        with path.open("rb") as file:
            header = file.read(18)
        return header[:4] == b"\x7fELF" and header[16] != 1 and b"__llvm_covfun" in path.read_bytes()

    found = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())
    return [path for path in found if "CMakeFiles" not in path.parts and is_linked(path)]


def _use_of(function: Any, file_id: int) -> Any:
    """The region of the outermost macro that a file id is an expansion of; or None."""
    parents = {region[6]: region for region in function["regions"] if region[7] == 1}
    use = None
    while file_id in parents:
        use = parents[file_id]
        file_id = use[5]
    return use


def _add_functions(files: dict[Path, PeerFile], functions: Any) -> None:
    groups: defaultdict[tuple[Path, Place], list[Any]] = defaultdict(list)
    for function in functions:
        path = real_path(function["filenames"][0])
        own = [region for region in function["regions"] if region[5] == 0 and region[7] == CODE_REGION]
        # An unused constructor starts elsewhere than a used one.
        groups[path, max((region[2], region[3]) for region in own)].append(function)
        for region in own:
            files[path].regions[region[0], region[1], region[2]] += region[4]
    for (path, end), group in groups.items():
        symbols = frozenset(function["name"].rpartition(":")[2] for function in group)
        line = min(function["regions"][0][0] for function in group)
        files[path].functions.append(Function(symbols, line, end[0], any(function["count"] for function in group)))


@cache
def _lines_of(path: str) -> list[bytes]:
    return Path(path).read_bytes().split(b"\n") if Path(path).is_file() else []


def text_of(path: str, region: Any) -> tuple[bytes, bytes]:
    """What its first line has before it, and its own text."""
    lines = _lines_of(path)[region[0] - 1:region[2]] or [b""]
    whole = b"".join(lines)
    return whole[:region[1] - 1], whole[region[1] - 1:len(whole) - len(lines[-1]) + region[3] - 1]


def is_constant(condition: bytes) -> bool:
    """As `(step(), 1)` is, and a choice between two such."""
    text, count = re.sub(rb"[\s\\]", b"", condition), 1
    while count:
        text, count = re.subn(rb"\(([^()]*)\)", lambda inner: b"1" if ALWAYS_ONE.fullmatch(inner[1]) else b"x", text)
    return text == b"1"


def _is_whole(function: Any, branch: Any, use: Any) -> bool:
    """Where temporaries have to be destroyed, llvm-cov lists `a && b` as well as its operands."""
    others = [other for other in function["branches"] if other[6] == branch[6] and other is not branch]
    twins = [other for other in function["branches"] if other[6] == branch[6] and other[:4] == branch[:4]]
    if len(twins) == 1 or not use:
        return any(other[:2] > branch[:2] and other[2:4] == branch[2:4] for other in others)
    # In a macro's argument, all of them stand at its parameter.
    line = b"".join(_lines_of(function["filenames"][use[5]])[use[0] - 1:use[0]])
    return len(twins) == len(re.findall(rb"&&|\|\|", line)) + 2 and branch is max(
        twins, key=lambda twin: (twin[4] + twin[5], not twin[4] or not twin[5]))


def _describe(function: Any, branch: Any, use: Any) -> tuple[bool, bool]:
    """Whether it is a case, and whether it is a decision. One in a system macro has no text."""
    before, text = text_of(function["filenames"][branch[6]], branch)
    is_case = re.match(rb"(case|default)\b", text) or re.search(rb"\bswitch\s*\(\s*$", before)
    return bool(is_case), bool(text) and not _is_whole(function, branch, use) and not is_constant(text)


def _add_branches(files: dict[Path, PeerFile], functions: Any) -> None:
    sums: dict[tuple[Path, Place, Place, bool, int], list[Any]] = {}
    for function in functions:
        numbers: Counter[tuple[Path, Place, Place, bool]] = Counter()
        for branch in function["branches"]:
            use = _use_of(function, branch[6])
            at = use or branch
            file = real_path(function["filenames"][use[5] if use else branch[6]])
            place = file, (at[0], at[1]), (at[2], at[3]), bool(use)
            numbers[place] += 1
            if (key := (*place, numbers[place])) not in sums:
                sums[key] = [0, 0, *_describe(function, branch, use)]
            sums[key][0] += branch[4]
            sums[key][1] += branch[5]
    for (path, start, end, is_in_macro, _), (taken, skipped, is_case, is_decision) in sums.items():
        untaken = (not taken) + (not skipped and not is_case)
        files[path].branches.append(Branch(start, end, untaken, is_in_macro, is_case, is_decision))


def _add_machine_code(files: dict[Path, PeerFile], binary: Path) -> None:
    table = output_of(["llvm-dwarfdump-19", "--debug-line", binary], binary.parent)
    for unit in table.split("debug_line[")[1:]:
        folders = re.findall(r'include_directories\[ *\d+\] = "(.*)"', unit)
        names = re.findall(r'name: "(.*)"\s+dir_index: (\d+)', unit)
        paths = [Path(folders[0], folders[int(index)], name).resolve() for name, index in names]
        for line, column, number in set(re.findall(r"^0x\w+ +(\d+) +(\d+) +(\d+)", unit, re.M)):
            files[paths[int(number)]].code[int(line)].add(int(column))


def read_peers(folder: Path) -> dict[Path, PeerFile]:
    """Each binary is asked alone: given several, llvm-cov takes a function from the first that has it, even unused."""
    files: defaultdict[Path, PeerFile] = defaultdict(PeerFile)
    output_of(["llvm-profdata-19", "merge", "-o", "merged.profdata", *folder.glob("raw/*.profraw")], folder)
    functions = []
    for binary in binaries_in(folder):
        export = ["llvm-cov-19", "export", "-skip-expansions", "-instr-profile=merged.profdata", str(binary)]
        functions += json.loads(output_of(export, folder))["data"][0]["functions"]
        for record in output_of([*export, "-format=lcov"], folder).split("end_of_record\n")[:-1]:
            lines = files[real_path(re.findall(r"^SF:(.*)", record, re.M)[0])].lines
            for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M):
                lines[int(line)] = max(lines.get(int(line), 0), int(count))
        _add_machine_code(files, binary)
    _add_functions(files, functions)
    _add_branches(files, functions)
    return files
