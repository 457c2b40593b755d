"""Compares footpath's counts with those of clang's source coverage, from one process that has both."""

import bisect
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from programs import BIN, Program, Tool, build, run

# In one process, since a program's paths can depend on addresses and on the time.
BOTH = Tool("both", "", [BIN / "footpath-cc", "-fprofile-instr-generate=%m.profraw", "-fcoverage-mapping"])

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


def _is_one_statement(line: str) -> bool:
    return line.endswith(";") and line.count(";") == 1 and not set(line) & set("{}:") and line[0] not in "&|("


def _starts_with_keyword(line: str) -> bool:
    return line.replace("(", " ").split()[0] in ("if", "else", "for", "while", "do")


def compare_with_source_coverage(program: Program) -> tuple[int, int, int]:
    """Returns how many functions and lines of one statement were compared, and how many of them differ."""
    build(program, BOTH, "-O0")
    run(replace(program, runs=program.runs[:2]), BOTH)
    folder = BOTH.folder(program)
    subprocess.run(["llvm-profdata-19", "merge", "-o", "merged", *folder.glob("*.profraw")], cwd=folder, check=True)
    export = ["llvm-cov-19", "export", "-skip-expansions", "-instr-profile=merged", program.name]
    theirs = json.loads(subprocess.check_output(export, cwd=folder))["data"][0]
    functions, lines = _our_counts(folder)

    calls: dict[tuple[str, str], int] = {}
    for function in theirs["functions"]:
        key = str(Path(function["filenames"][0]).resolve()), function["name"].rpartition(":")[2]
        calls[key] = calls.get(key, 0) + function["count"]
    compared = [(f"{key}", functions.get(key, 0), count) for key, count in calls.items()]

    for file in theirs["files"]:
        path, segments = str(Path(file["filename"]).resolve()), file["segments"]
        for number, line in enumerate(Path(path).read_text(errors="replace").splitlines(), 1):
            if (path, number) in lines and _is_one_statement(line.strip()) and not _starts_with_keyword(line):
                start = [number, len(line) - len(line.lstrip()) + 1]
                segment = segments[bisect.bisect_right(segments, start, key=lambda segment: segment[:2]) - 1]
                compared.append((f"{path}:{number}", lines[path, number], segment[2]))

    differing = [entry for entry in compared if entry[1] != entry[2]]
    (folder / "differences.txt").write_text("".join(f"{place} {ours} {clangs}\n" for place, ours, clangs in differing))
    if differing:
        print(f"the differences are in {folder / 'differences.txt'}", file=sys.stderr)
    return len(calls), len(compared) - len(calls), len(differing)
