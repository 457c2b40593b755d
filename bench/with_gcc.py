"""What footpath costs with GCC, and whether it finds the same as with clang."""

import shlex
import statistics
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from overhead import Figures, on_one_core, print_table, run_together, train
from programs import BIN, FOOTPATH, WORK, Program, Tool, ask, build, progress, record, run

GCC = "gcc", "g++"
WRAPPERS = BIN / "footpath-gcc", BIN / "footpath-g++"
NEWEST = BIN.parent / "gcc-newest" / "bin"
OURS = Tool("footpath-gcc", "**footpath**", WRAPPERS, baseline="gcc")
EDGES = replace(OURS, name="edges-gcc", title="footpath, edges", flags=["--footpath-mode=edges"])
TRAINER = replace(EDGES, name="trainer-gcc")
DEBIAN_TOOLS = [
    Tool("gcc", "gcc", GCC, baseline="gcc"),
    OURS,
    replace(
        OURS,
        name="targeted-gcc",
        title="footpath, targeted",
        flags=["--footpath-mode=targeted", f"--footpath-profile={WORK / TRAINER.name}/{{program}}/footpath.data"],
    ),
    EDGES,
    Tool("gcov", "`--coverage`", GCC, ["--coverage"], "gcc"),
]


def _with_newest(wrapper: Path) -> Path:
    script = WORK / f"{wrapper.name}-newest"
    script.write_text(
        f'#!/bin/sh\nFOOTPATH_GCC={shlex.quote(str(NEWEST / "gcc"))} exec {shlex.quote(str(wrapper))} "$@"\n'
    )
    script.chmod(0o755)
    return script


def _newest_tools() -> list[Tool]:
    if not NEWEST.exists():
        progress("leaving out the newest GCC: scripts/build all installs it, if micromamba is there")
        return []
    version = subprocess.check_output([NEWEST / "gcc", "-dumpversion"], text=True).split(".")[0].strip()
    plain = Tool("gcc-new", "", (NEWEST / "gcc", NEWEST / "g++"), ["-static-libstdc++"], "gcc-new")
    # It skips functions with more paths than this. With its own limit, SQLite does not compile in a quarter of an hour.
    paths = "-fpath-coverage", "-fpath-coverage-limit=2000"
    return [
        plain,
        replace(
            plain,
            name="footpath-new",
            title=f"**footpath**, GCC {version}",
            compilers=(_with_newest(WRAPPERS[0]), _with_newest(WRAPPERS[1])),
        ),
        replace(plain, name="gcov-new", title=f"`--coverage`, GCC {version}", flags=[*plain.flags, "--coverage"]),
        replace(plain, name="gcc-paths", title=f"`-fpath-coverage`, GCC {version}", flags=[*plain.flags, *paths]),
    ]


def measure_gcc(chosen: Sequence[Program], rounds: int, with_peers: bool) -> None:
    groups = [DEBIAN_TOOLS, _newest_tools()] if with_peers else [[*DEBIAN_TOOLS[:2], DEBIAN_TOOLS[-1]]]
    tables: dict[str, Figures] = {"run time over plain GCC": {}, "compile time": {}}

    def measure(program: Program, tools: Sequence[Tool], core: int) -> None:
        def pick(cores: set[int]) -> int:
            return sorted(cores)[core % len(cores)]

        for tool, usage in zip(tools, on_one_core([partial(build, program, tool) for tool in tools], pick)):
            tables["compile time"][tool.name, program.name] = usage.processor_seconds

    for program in chosen:
        progress(f"building {program.name} with GCC")
        if with_peers:
            train(program, TRAINER)
        with ThreadPoolExecutor() as pool:
            list(pool.map(partial(measure, program), groups, range(len(groups))))
        for tools in filter(None, groups):
            results = [run_together(program, tools) for _ in range(rounds)]
            for tool in tools:
                tables["run time over plain GCC"][tool.name, program.name] = statistics.median(
                    usages[tool.name].processor_seconds / usages[tool.baseline].processor_seconds for usages in results
                )
    for title, figures in tables.items():
        print_table(title, figures, [tool for tools in groups for tool in tools], [program.name for program in chosen])


def _findings(folder: Path) -> list[dict[Any, Any]]:
    """The count of each line, the counts of each line's branches, and those of each function's paths."""
    lines: dict[tuple[str, str], str] = {}
    branches: dict[tuple[str, str], list[str]] = {}
    file = ""
    for entry in subprocess.check_output([BIN / "footpath", "export", "lcov", "-o", "-"], cwd=folder, text=True).split(
        "\n"
    ):
        kind, _, value = entry.partition(":")
        fields = value.split(",")
        file = value if kind == "SF" else file
        if kind == "DA":
            lines[file, fields[0]] = fields[1]
        elif kind == "BRDA":
            branches[file, fields[0]] = sorted([*branches.get((file, fields[0]), []), fields[-1]])
    paths = {
        (function["file"], function["line"], function["name"]): sorted(path["count"] for path in function["paths"])
        for function in ask(folder, "report", "--all")["functions"]
        if function["paths"]
    }
    return [lines, branches, paths]


def differences(first: Path, second: Path) -> str:
    """Cells of a table: for each kind of finding, how many places there are, and at how many the two folders differ."""
    cells = []
    for left, right in zip(_findings(first), _findings(second)):
        places = left.keys() | right.keys()
        cells += [len(places), sum(left.get(place) != right.get(place) for place in places)]
    return " | ".join(f"{cell:,}" for cell in cells)


def compare_with_clang(chosen: Sequence[Program]) -> None:
    print("\n| GCC against clang | lines | differ | lines with branches | differ | functions that ran | paths differ |")
    print("|---" + "|---:" * 6 + "|")
    for program in chosen:
        record(program)
        build(program, OURS)
        run(program, OURS)
        print(f"| {program.name} | {differences(FOOTPATH.folder(program), OURS.folder(program))} |")
