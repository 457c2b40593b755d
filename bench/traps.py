"""What `branches --source traps` costs, and whether it finds what emulation does."""

import shlex
import shutil
import statistics
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from debian import source_of
from machine import QUIET, copy_build, covered_in
from overhead import Figures, print_table
from programs import BIN, CLANG, WORK, Program, Tool, build, measure, progress, run

LEAST_SECONDS = 3


def _under(plain: Tool, source: str) -> Tool:
    launcher = [*QUIET, BIN / "footpath", "branches", f"--source={source}", "--"]
    return replace(plain, name=f"{plain.name}-{source}", title=f"{source}, {plain.title}", launcher=launcher)


BUILDS = [
    Tool("binary-clang", "clang", CLANG, ["-g"], "binary-clang"),
    Tool("binary-gcc", "GCC", ("gcc", "g++"), ["-g"], "binary-gcc"),
]


def _timed(plain: Tool) -> list[Tool]:
    """Debian 12 has no kcov, so it is measured only if it is on the PATH."""
    kcov = replace(plain, name=f"{plain.name}-kcov", title=f"kcov, {plain.title}", launcher=[])
    return [_under(plain, "traps"), *([kcov] if shutil.which("kcov") and plain is BUILDS[0] else [])]


def _compare(program: Program, plain: Tool) -> str:
    build(program, plain)
    tools = [_under(plain, source) for source in ("traps", "emulate")]
    short = replace(program, runs=program.training)
    for tool in tools:
        copy_build(program, plain, tool)
    if len({run(short, tool)[1] for tool in (plain, *tools)}) > 1:
        raise SystemExit(f"bench: {program.name} prints something else under footpath branches")
    cells = []
    for kind in "DA", "BRDA":
        ours, theirs = (
            {place for place, ran in covered_in(tool.folder(program), kind).items() if ran} for tool in tools
        )
        (tools[0].folder(program) / f"{kind}.txt").write_text(
            "".join(f"{place} {place in ours}\n" for place in sorted(ours ^ theirs))
        )
        cells += [len(theirs), len(ours ^ theirs)]
    return " | ".join(f"{cell:,}" for cell in cells)


def _seconds(program: Program, tool: Tool, repeats: int) -> float:
    """One command runs them all, as a suite would."""
    start = f"kcov kcov.data ./{program.name}" if "kcov" in tool.name else f"./{program.name}"
    lines = [f"{start} {shlex.join(map(str, words))} >out{number}" for number, words in enumerate(program.runs)]
    folder = tool.folder(program)
    for data in "footpath.data", "kcov.data":
        shutil.rmtree(folder / data, ignore_errors=True)
    return measure([*tool.launcher, "sh", "-ec", "\n".join(lines * repeats)], folder, Path("/dev/null")).seconds


def measure_traps(chosen: Sequence[Program], rounds: int) -> None:
    times: Figures = {}
    rows = []
    for program in chosen:
        progress(f"comparing traps with emulation: {program.name}")
        with ThreadPoolExecutor() as pool:
            rows.append(f"| {program.name} | {' | '.join(pool.map(partial(_compare, program), BUILDS))} |")
        for plain in BUILDS:
            repeats = max(1, round(LEAST_SECONDS / _seconds(program, plain, 1)))
            tools = [plain, *_timed(plain)]
            if len(tools) > 2:
                copy_build(program, plain, tools[2])
            results = [[_seconds(program, tool, repeats) for tool in tools] for _ in range(rounds)]
            for index, tool in enumerate(tools):
                times[tool.name, program.name] = statistics.median(result[index] / result[0] for result in results)
    print(
        "\n| covered under emulation |"
        + "".join(f" lines, {one.title} | differ | outcomes | differ |" for one in BUILDS)
    )
    print("|---" + "|---:" * 8 + "|", *rows, sep="\n")
    print_table(
        "elapsed time",
        times,
        [tool for plain in BUILDS for tool in _timed(plain)],
        [program.name for program in chosen],
    )


def measure_suite(rounds: int) -> None:
    """Jansson's own tests start a process for each of 213 cases."""
    folder = WORK / "traps-suite"
    shutil.rmtree(folder, ignore_errors=True)
    options = "-GNinja", "-DCMAKE_BUILD_TYPE=RelWithDebInfo", "-DJANSSON_BUILD_DOCS=OFF"
    source = source_of("jansson", WORK / "sources")
    subprocess.run(["cmake", "-S", source, "-B", folder, *options], check=True, capture_output=True)
    subprocess.run(["cmake", "--build", folder], check=True, capture_output=True)
    suite = "ctest", "--repeat", "until-fail:5"
    plain, ours = (
        statistics.median(measure([*launcher, *suite], folder, Path("/dev/null")).seconds for _ in range(rounds))
        for launcher in ([], _under(BUILDS[0], "traps").launcher)
    )
    print(f"\nJansson's tests, five times over: {plain:.2f} s, and {ours / plain:.2f} times that with traps.")
