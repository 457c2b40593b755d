"""Measures footpath beside its peers in one run, and prints the results as Markdown."""

import argparse
import json
import math
import os
import platform
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from agreement import compare_with_source_coverage
from programs import BIN, HERE, TOOLS, WORK, Program, Tool, Usage, build, measure, programs, run
from solving import audit, solve_cjson

PLAIN, FOOTPATH = TOOLS[:2]
Figures = dict[tuple[str, str], float]  # By tool and program.
Result = TypeVar("Result")


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_table(title: str, figures: Figures, tools: Sequence[Tool], names: Sequence[str]) -> None:
    print(f"\n| {title} | {' | '.join(names)} | geometric mean |\n|---{'|---:' * (len(names) + 1)}|")
    for tool in tools:
        if tool.name != tool.baseline:
            ratios = [figures[tool.name, name] / figures[tool.baseline, name] for name in names]
            mean = math.prod(ratios) ** (1 / len(ratios))
            print(f"| {tool.title} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} | {mean:.2f} |")


def loaded_bytes(program: Path) -> int:
    return int(subprocess.check_output(["size", program], text=True).splitlines()[1].split()[0])


def on_one_core(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """The jobs take turns every few milliseconds, so a slow spell of the machine falls on all of them alike."""
    core = {max(os.sched_getaffinity(0))}
    with ThreadPoolExecutor(len(jobs), initializer=os.sched_setaffinity, initargs=(0, core)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def run_together(program: Program, tools: Sequence[Tool]) -> dict[str, Usage]:
    results = on_one_core([partial(run, program, tool) for tool in tools])
    if len({output for _, output in results}) > 1:
        raise SystemExit(f"bench: {program.name} does not print the same under every tool")
    return {tool.name: usage for tool, (usage, _) in zip(tools, results)}


def compare_tools(chosen: Sequence[Program], tools: Sequence[Tool], rounds: int) -> None:
    tables: dict[str, Figures] = {"run time": {}, "compile time": {}, "code size": {}, "peak memory": {}}
    for program in chosen:
        progress(f"building {program.name}")
        for tool, usage in zip(tools, on_one_core([partial(build, program, tool) for tool in tools])):
            tables["compile time"][tool.name, program.name] = usage.processor_seconds
            tables["code size"][tool.name, program.name] = loaded_bytes(tool.folder(program) / program.name)
        progress(f"running {program.name}")
        results = [run_together(program, tools) for _ in range(rounds)]
        for tool in tools:
            tables["run time"][tool.name, program.name] = statistics.median(
                usages[tool.name].processor_seconds / usages[tool.baseline].processor_seconds for usages in results
            )
            tables["peak memory"][tool.name, program.name] = max(usages[tool.name].kilobytes for usages in results)
    for title, figures in tables.items():
        print_table(title, figures, tools, [program.name for program in chosen])


def measure_reading(program: Program) -> None:
    folder = FOOTPATH.folder(program)
    for line in "report", "report --json", "export lcov -o all.info", "cover", "cover --json":
        arguments = line.split()
        usage = measure([BIN / "footpath", *arguments], folder, Path(os.devnull))
        command = " ".join(arguments[:2])
        print(f"| `{command}` on {program.name} | {usage.seconds:.2f} s, {usage.kilobytes / 1000:.0f} MB |")


def measure_growth(sqlite: Program) -> None:
    """Ten copies of the data, each moved to a folder of its own, have ten times the functions and paths."""
    folder = FOOTPATH.folder(sqlite)
    copies = [f"copy{number}.footpath" for number in range(10)]
    for copy in copies:
        moved = f"{WORK / 'sources'}={folder / copy}.sources"
        subprocess.run([BIN / "footpath", "merge", "-o", copy, "--remap", moved], cwd=folder, check=True)
    one, ten = (measure([BIN / "footpath", "cover", *data], folder, Path(os.devnull)) for data in (copies[:1], copies))
    print(
        f"| `cover` on ten times sqlite's functions | {ten.processor_seconds / one.processor_seconds:.1f}× the time,"
        f" {ten.kilobytes / one.kilobytes:.1f}× the memory |"
    )


def measure_threads(rounds: int) -> None:
    """These need two cores, so the builds run one after the other."""
    program = Program("threads", [HERE / "threads.c"], ["-pthread"], [])
    build(program, PLAIN)
    build(program, FOOTPATH)
    ratios = []
    for arguments in ["1"], ["2"], ["1", "apart"]:
        variant = replace(program, runs=[arguments])
        ratio = statistics.median(
            run(variant, FOOTPATH)[0].seconds / run(variant, PLAIN)[0].seconds for _ in range(3 * rounds)
        )
        ratios.append(f"{ratio:.2f}")
    print(f"| run time of one hot function: one thread, two threads, two processes | {', '.join(ratios)} |")


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure_short_lives() -> None:
    program = Program("words", [HERE.parent / "examples" / "words.c"], [], [])
    build(program, PLAIN)
    build(program, FOOTPATH)
    data = FOOTPATH.folder(program) / "footpath.data"
    times: dict[str, list[float]] = {PLAIN.name: [], FOOTPATH.name: []}
    sizes = []
    for number in range(1, 2001):
        for tool in PLAIN, FOOTPATH:
            command, folder = ["./words", os.devnull], tool.folder(program)
            times[tool.name].append(seconds_of(lambda: subprocess.check_output(command, cwd=folder)))
        if number in (10, 2000):
            sizes.append(sum(path.stat().st_size for path in data.rglob("*") if path.is_file()))
    added = statistics.median(times[FOOTPATH.name]) - statistics.median(times[PLAIN.name])
    print(f"| added to a small program's life | {added * 1000:.2f} ms |")
    print(f"| data folder after 10 runs, and after 2,000 | {sizes[0]:,} and {sizes[1]:,} bytes |")


def measure_an_edit(lua: Program) -> None:
    """Changes one function of Lua, and checks what a report then holds."""
    folder = WORK / "edit"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(lua.sources[0].parent, folder)
    calls = []
    for _ in range(2):
        sources = [source.name for source in lua.sources]
        subprocess.run([*FOOTPATH.compiler, "-w", "-o", "lua", *sources, *lua.flags], cwd=folder, check=True)
        subprocess.run(["./lua", "-e", "for i = 1, 100 do math.abs(i) math.floor(i) end"], cwd=folder, check=True)
        report = json.loads(subprocess.check_output([BIN / "footpath", "report", "--json"], cwd=folder))
        calls.append({function["name"]: function["calls"] for function in report["functions"]})
        start = "static int math_abs (lua_State *L) {\n"
        source = folder / "lmathlib.c"
        source.write_text(source.read_text().replace(start, start + "  if (!L) return 0;\n"))
    set_aside = ", ".join(function["name"] for function in report["set_aside"])
    print(
        f"| two runs of 100 calls each, with `math_abs` edited between | `math_abs` {calls[1]['math_abs']},"
        f" `math_floor` {calls[1]['math_floor']}; set aside: `{set_aside}` |"
    )


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("programs", nargs="*", help="lua, bzip2, lz4, sqlite or loops (default: all)")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each build; the median counts (default: 7)")
    parser.add_argument("--no-peers", action="store_true", help="measure only footpath and plain clang")
    options = parser.parse_args()
    os.environ.pop("FOOTPATH_DATA", None)
    WORK.mkdir(parents=True, exist_ok=True)
    known = {program.name: program for program in programs()}
    if unknown := set(options.programs) - set(known):
        parser.error(f"there is no program {unknown.pop()}")
    chosen = [known[name] for name in options.programs or known]

    print(f"{processor()}, {os.cpu_count()} cores; the median of {options.rounds} runs.")
    compare_tools(chosen, TOOLS[:2] if options.no_peers else TOOLS, options.rounds)
    print("\n| measure | result |\n|---|---|")
    measure_reading(next((program for program in chosen if program.name == "sqlite"), chosen[0]))
    if known["sqlite"] in chosen:
        measure_growth(known["sqlite"])
    measure_threads(options.rounds)
    measure_short_lives()
    measure_an_edit(known["lua"])
    solve_cjson()
    audit(chosen)
    print("\n| against clang's source coverage | functions | statements | differ |\n|---|---:|---:|---:|")
    for program in chosen:
        progress(f"comparing counts: {program.name}")
        print(f"| {program.name} | {' | '.join(f'{count:,}' for count in compare_with_source_coverage(program))} |")


if __name__ == "__main__":
    main()
