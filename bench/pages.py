"""The page beside those of genhtml and llvm-cov, and whether its figures are those of the commands."""

import json
import os
import re
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Any

from checkouts import YAML_CPP
from everyday import many_functions
from programs import BIN, FOOTPATH, HERE, SOURCE_COVERAGE, Command, Program, ask, build, measure, record, run

KINDS = "definitions", "lines", "branches", "mcdc", "paths", "def_use"


def _opened(page: Path, rounds: int, *file: str) -> list[float]:
    command: Command = ["node", HERE / "open_page.js", page, *file]
    times = [subprocess.check_output(command, text=True).split() for _ in range(rounds)]
    return [statistics.median(map(float, column)) for column in zip(*times)]


def _written(command: Command, folder: Path, output: Path) -> str:
    shutil.rmtree(output, ignore_errors=True)
    usage = measure(command, folder, Path(os.devnull))
    size = sum(path.stat().st_size for path in (output.rglob("*") if output.is_dir() else [output]))
    return f"{size / 1e6:.1f} MB | {usage.seconds:.1f} s | {usage.kilobytes / 1000:.0f} MB"


def _compare(program: Program, file: str, rounds: int) -> None:
    ours, theirs = FOOTPATH.folder(record(program)), SOURCE_COVERAGE.folder(program)
    written = _written([BIN / "footpath", "html", "-o", "page.html"], ours, ours / "page.html")
    first, shown, frame = _opened(ours / "page.html", rounds, file)
    print(f"| {program.name} | **footpath** | {written} | {first:.2f} s | {shown:.2f} s | {frame:.0f} ms |")
    measure([BIN / "footpath", "export", "lcov", "-o", "all.info"], ours, Path(os.devnull))
    build(program, SOURCE_COVERAGE, "-O0")
    run(program, SOURCE_COVERAGE)
    subprocess.run(["llvm-profdata-19", "merge", "-o", "merged", *theirs.glob("*.profraw")], cwd=theirs, check=True)
    show = ["show", "-format=html", "-show-branches=count", "-instr-profile=merged", "-o", "html", program.name]
    peers: dict[str, tuple[Command, Path]] = {
        "genhtml": (["genhtml", "-q", "--branch-coverage", "-o", "html", "all.info"], ours),
        "llvm-cov": (["llvm-cov-19", *show], theirs),
    }
    for name, (command, folder) in peers.items():
        written = _written(command, folder, folder / "html")
        listing = max((folder / "html").rglob(f"{file}*html"), key=lambda path: path.stat().st_size)
        first, shown = _opened(folder / "html/index.html", rounds)[0], _opened(listing, 1)[0]
        print(f"| {program.name} | {name} | {written} | {first:.2f} s | {shown:.2f} s | |", flush=True)


def _ratios(measured: dict[str, Any], kinds: tuple[str, ...] = KINDS) -> list[str]:
    return [f"{measured[kind]['covered']:,} of {int(measured[kind]['total']):,}" for kind in kinds]


def _check_figures() -> None:
    folder = YAML_CPP.recorded()
    only = "--include", "./src", "--include", "./include"
    subprocess.run([BIN / "footpath", "html", "-o", "page.html", *only], cwd=folder, check=True)
    page = json.loads(subprocess.check_output(["node", HERE / "read_page.js", folder / "page.html"]))
    cover = ask(folder, "cover", *only)
    files = {os.path.relpath(file["file"], folder): file for file in cover["files"]}
    pairs: list[tuple[Any, Any]] = list(zip(page["totals"], _ratios(cover["totals"])))
    for file, listing in zip(page["files"], page["listings"]):
        pairs += zip(file["ratios"], _ratios(files[file["name"]]))
        text = subprocess.check_output([BIN / "footpath", "show", f"./{file['name']}"], cwd=folder, text=True)
        rows = re.findall(r"^([ \d,]{13}) +(\d+) [ !]|^ {21}! +\^", text, re.M)
        pairs += zip(listing["counts"], [re.sub(r"\D", "", count) for count, line in rows if line])
        pairs.append((len(listing["remarks"]), sum(not line for _, line in rows)))
    shown = sorted((one["calls"], one["ratios"][1:]) for one in page["functions"])
    listed = sorted((f"{one['calls']:,}", _ratios(one, KINDS[1:])) for one in cover["functions"])
    pairs += [(len(shown), len(listed)), *zip(shown, listed)]
    wrong = [pair for pair in pairs if str(pair[0]).replace("at least ", "") != str(pair[1])]
    print(f"\nOf {len(pairs):,} figures on yaml-cpp's page, {len(wrong)} differ from `cover` or `show`.", *wrong[:5])


def measure_pages(sqlite: Program, rounds: int) -> None:
    print(
        "\n| program | page | size | time to write | memory | first view | then its largest file | slowest frame |\n"
        "|---|---|" + "---:|" * 6
    )
    _compare(sqlite, "sqlite3.c", rounds)
    _compare(many_functions(), "99.c", rounds)
    _check_figures()
