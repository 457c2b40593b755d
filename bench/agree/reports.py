"""What each tool says of a project, file by file."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

CODE_REGION = 0


@dataclass(frozen=True)
class Function:
    symbols: frozenset[str]
    line: int  # For footpath that of its name, and for llvm-cov that of its body.
    end_line: int
    has_run: bool


@dataclass(frozen=True, order=True)
class Branch:
    """A condition or a case of llvm-cov's, summed over instantiations. In a macro, the lines are those of its use."""

    line: int
    end_line: int
    column: int
    untaken: int
    is_case: bool
    is_in_macro: bool


@dataclass
class OurFile:
    functions: list[Function] = field(default_factory=list)
    lines: dict[int, int] = field(default_factory=dict)
    untaken: Counter[int] = field(default_factory=Counter)  # Outcomes, by line.
    decided: set[int] = field(default_factory=set)  # Lines with a decision.
    unfinished: set[int] = field(default_factory=set)  # Lines of functions that were left in the middle of a call.


@dataclass
class PeerFile:
    functions: list[Function] = field(default_factory=list)
    lines: dict[int, int] = field(default_factory=dict)
    branches: list[Branch] = field(default_factory=list)
    starts: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))  # Regions' counts, by line.
    has_code: set[int] = field(default_factory=set)  # Lines that clang made machine code for.


def _output(command: Sequence[str | Path], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True, errors="replace").stdout


def _real(path: str) -> Path:
    return Path(path).resolve()


def read_ours(footpath: Path, folder: Path) -> dict[Path, OurFile]:
    """Leaves the lcov export in coverage.info."""
    files: defaultdict[Path, OurFile] = defaultdict(OurFile)
    _output([footpath, "export", "lcov", "--no-markers", "--objects", ".", "-o", "coverage.info"], folder)
    for record in (folder / "coverage.info").read_text().split("end_of_record\n")[:-1]:
        file = files[_real(re.findall(r"^SF:(.*)", record, re.M)[0])]
        calls = {name: int(count) for count, name in re.findall(r"^FNDA:(\d+),(.*)", record, re.M)}
        for line, name in re.findall(r"^FN:(\d+),(?:\d+,)?(.*)", record, re.M):
            symbol = name.removesuffix(" {lambda()}")
            file.functions.append(Function(frozenset([symbol]), int(line), int(line), bool(calls.get(name))))
    xml = _output([footpath, "export", "cobertura", "--no-markers", "--objects", ".", "-o", "-"], folder)
    root = ElementTree.fromstring(xml)
    for source in root.iter("class"):
        file = files[Path(root.findtext("sources/source", ""), source.attrib["filename"])]
        for entry in source.iterfind("lines/line"):
            number = int(entry.attrib["number"])
            file.lines[number] = int(entry.attrib["hits"])
            for taken, total in re.findall(r"(\d+)/(\d+)", entry.get("condition-coverage", "")):
                file.untaken[number] = int(total) - int(taken)
                file.decided.add(number)
    for function in json.loads(_output([footpath, "report", "--json"], folder))["functions"]:
        if any(path["end"] == "unfinished" for path in function["paths"]):
            files[_real(function["file"])].unfinished.add(function["line"])
    return files


def _binaries(folder: Path) -> list[Path]:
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
    groups: defaultdict[tuple[Path, int, int, int], list[Any]] = defaultdict(list)
    sums: defaultdict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0, 0])
    for function in functions:
        first = function["regions"][0]
        path = _real(function["filenames"][0])
        groups[path, first[0], first[1], first[2]].append(function)
        for region in function["regions"]:
            if region[5] == 0 and region[7] == CODE_REGION:
                files[path].starts[region[0]].append(region[4])
        for branch in function["branches"]:
            use = _use_of(function, branch[6])
            total = sums[path, *(use or branch)[:3], use is not None, function["filenames"][branch[6]], *branch[:2]]
            total[0] += branch[4]
            total[1] += branch[5]
    for (path, line, _, end), group in groups.items():
        symbols = frozenset(function["name"].rpartition(":")[2] for function in group)
        files[path].functions.append(Function(symbols, line, end, any(function["count"] for function in group)))
    texts: dict[str, list[bytes]] = {}
    for (path, line, column, end, is_in_macro, own_file, own_line, own_column), counts in sums.items():
        if own_file not in texts:
            texts[own_file] = Path(own_file).read_bytes().split(b"\n") if Path(own_file).is_file() else []
        text = b"".join(texts[own_file][own_line - 1:own_line])
        is_case = bool(re.match(rb"(case|default)\b", text[own_column - 1:]) or
                       re.search(rb"\bswitch\s*\(\s*$", text[:own_column - 1]))
        untaken = counts[:1].count(0) if is_case else counts.count(0)
        files[path].branches.append(Branch(line, end, column, untaken, is_case, is_in_macro))


def _add_machine_code(files: dict[Path, PeerFile], binary: Path) -> None:
    table = _output(["llvm-dwarfdump-19", "--debug-line", binary], binary.parent)
    for unit in table.split("debug_line[")[1:]:
        folders = re.findall(r'include_directories\[ *\d+\] = "(.*)"', unit)
        names = re.findall(r'name: "(.*)"\s+dir_index: (\d+)', unit)
        paths = [Path(folders[0], folders[int(index)], name).resolve() for name, index in names]
        for line, number in set(re.findall(r"^0x\w+ +(\d+) +\d+ +(\d+)", unit, re.M)):
            files[paths[int(number)]].has_code.add(int(line))


def read_peers(folder: Path) -> dict[Path, PeerFile]:
    """Each binary is asked alone: given several, llvm-cov takes a function from the first that has it, even unused."""
    files: defaultdict[Path, PeerFile] = defaultdict(PeerFile)
    _output(["llvm-profdata-19", "merge", "-o", "merged.profdata", *folder.glob("raw/*.profraw")], folder)
    functions = []
    for binary in _binaries(folder):
        export: list[str | Path] = ["llvm-cov-19", "export", "-skip-expansions", "-instr-profile=merged.profdata", binary]
        functions += json.loads(_output(export, folder))["data"][0]["functions"]
        for record in _output([*export, "-format=lcov"], folder).split("end_of_record\n")[:-1]:
            lines = files[_real(re.findall(r"^SF:(.*)", record, re.M)[0])].lines
            for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M):
                lines[int(line)] = max(lines.get(int(line), 0), int(count))
        _add_machine_code(files, binary)
    _add_functions(files, functions)
    return files
