"""Compares footpath's counts with those of clang's source coverage."""

import bisect
import json
import subprocess
import sys
from pathlib import Path

from programs import BIN, CLANG, WRAPPERS, Program, Tool, build, run

COVERAGE = ["-fprofile-instr-generate=%m.profraw", "-fcoverage-mapping"]
OURS = Tool("counted", "", WRAPPERS)
THEIRS = Tool("covered", "", CLANG, COVERAGE)
# Lua's paths depend on its addresses and on the time, so only one process that has both can be compared with itself.
BOTH = Tool("both", "", WRAPPERS, COVERAGE)

Place = tuple[str, int]


def _our_counts(folder: Path) -> tuple[dict[tuple[str, str], int], dict[Place, int]]:
    functions, lines, path = {}, {}, ""
    text = subprocess.check_output([BIN / "footpath", "export", "lcov", "-o", "-"], cwd=folder, text=True)
    for key, _, value in (line.partition(":") for line in text.splitlines()):
        first, _, second = value.partition(",")
        if key == "SF":
            path = value
        elif key == "FNDA":
            functions[path, second] = int(first)
        elif key == "DA":
            lines[path, int(first)] = int(second)
    return functions, lines


def _is_one_statement(line: str, previous: str) -> bool:
    if not line.endswith(";") or line.count(";") > 1 or set(line) & set("{}:") or line[0] in "&|(":
        return False
    is_continued = previous.endswith(("&&", "||", ",", "(", "?", "="))
    return not is_continued and line.replace("(", " ").split()[0] not in ("if", "else", "for", "while", "do")


def compare_with_source_coverage(program: Program) -> tuple[int, int, int]:
    """Returns how many functions and lines of one statement were compared, and how many of them differ."""
    ours, peer = (BOTH, BOTH) if program.name == "lua" else (OURS, THEIRS)
    for tool in {ours.name: ours, peer.name: peer}.values():
        build(program, tool, "-O0")
        run(program, tool)
    folder = peer.folder(program)
    subprocess.run(["llvm-profdata-19", "merge", "-o", "merged", *folder.glob("*.profraw")], cwd=folder, check=True)
    export = ["llvm-cov-19", "export", "-skip-expansions", "-instr-profile=merged", program.name]
    theirs = json.loads(subprocess.check_output(export, cwd=folder))["data"][0]
    functions, lines = _our_counts(ours.folder(program))

    calls: dict[tuple[str, str], int] = {}
    for function in theirs["functions"]:
        key = str(Path(function["filenames"][0]).resolve()), function["name"].rpartition(":")[2]
        calls[key] = calls.get(key, 0) + function["count"]
    compared = [(f"{key}", functions.get(key, 0), count) for key, count in calls.items()]

    for file in theirs["files"]:
        path, segments = str(Path(file["filename"]).resolve()), file["segments"]
        starts = [segment[:2] for segment in segments]
        text = Path(path).read_text(errors="replace").split("\n")
        for number, line in enumerate(text, 1):
            if (path, number) in lines and _is_one_statement(line.strip(), text[number - 2].strip()):
                start = [number, len(line) - len(line.lstrip()) + 1]
                segment = segments[bisect.bisect_right(starts, start) - 1]
                compared.append((f"{path}:{number}", lines[path, number], segment[2]))

    differing = [entry for entry in compared if entry[1] != entry[2]]
    (folder / "differences.txt").write_text("".join(f"{place} {our} {their}\n" for place, our, their in differing))
    if differing:
        print(f"the differences are in {folder / 'differences.txt'}", file=sys.stderr)
    return len(calls), len(compared) - len(calls), len(differing)
