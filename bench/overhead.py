"""What each mode costs, beside the peers."""

import math
import os
import statistics
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from programs import CLANG, FOOTPATH, PLAIN, SOURCE_COVERAGE, WORK, WRAPPERS, Program, Tool, Usage
from programs import ask, build, progress, run

Figures = dict[tuple[str, str], float]  # By tool and program.
Result = TypeVar("Result")

TRAINER = Tool("trainer", "", WRAPPERS, ["--footpath-mode=edges"])
EDGES = replace(TRAINER, name="footpath-edges", title="footpath, edges")
TECHNIQUES = "cold", "routines", "loops", "placement"


def _targeted(name: str, title: str, *flags: str) -> Tool:
    guide = WORK / TRAINER.name / "{program}" / "footpath.data"
    return Tool(name, title, WRAPPERS, ["--footpath-mode=targeted", f"--footpath-profile={guide}", *flags])


TARGETED = _targeted("targeted", "**footpath, targeted**")
PARTLY_TARGETED = [
    *(_targeted(f"no-{name}", f"targeted, without `{name}`", f"--footpath-without={name}") for name in TECHNIQUES),
    _targeted("no-technique", "targeted, without all four", f"--footpath-without={','.join(TECHNIQUES)}"),
]
PARTLY_DEFAULT = [
    Tool(f"no-{name}", f"default, without `{name}`", WRAPPERS, [f"--footpath-without={name}"])
    for name in ("registers", "shared-counts", "late-frames", "fault-table")
]
ABLATIONS = [*PARTLY_DEFAULT, *PARTLY_TARGETED]
PEERS = [
    Tool("edges", "clang `-fprofile-generate`", CLANG, ["-fprofile-generate"]),
    Tool("atomic", "the same, atomic", CLANG, ["-fprofile-generate", "-fprofile-update=atomic"]),
    SOURCE_COVERAGE,
]


def train(program: Program, tool: Tool = TRAINER) -> None:
    build(program, tool)
    run(replace(program, runs=program.training), tool)


def print_table(title: str, figures: Figures, tools: Sequence[Tool], names: Sequence[str]) -> None:
    print(f"\n| {title} | {' | '.join(names)} | geometric mean |\n|---{'|---:' * (len(names) + 1)}|")
    for tool in tools:
        if tool.name != tool.baseline:
            ratios = [figures[tool.name, name] / figures[tool.baseline, name] for name in names]
            known = [ratio for ratio in ratios if not math.isnan(ratio)]
            ratios.append(statistics.geometric_mean(known) if known else math.nan)
            cells = ("wrong" if math.isnan(ratio) else f"{ratio:.2f}" for ratio in ratios)
            print(f"| {tool.title} | {' | '.join(cells)} |")


def loaded_bytes(program: Path) -> int:
    return int(subprocess.check_output(["size", program], text=True).splitlines()[1].split()[0])


def on_one_core(jobs: Sequence[Callable[[], Result]], pick: Callable[[set[int]], int] = max) -> list[Result]:
    """The jobs take turns every few milliseconds, so a slow spell of the machine falls on all of them alike."""
    core = {pick(os.sched_getaffinity(0))}
    with ThreadPoolExecutor(len(jobs) or 1, initializer=os.sched_setaffinity, initargs=(0, core)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def run_together(program: Program, tools: Sequence[Tool]) -> dict[str, Usage]:
    """A build that prints something else than the first does has no time. If footpath made it, that is the end."""
    results = on_one_core([partial(run, program, tool) for tool in tools])
    usages = {}
    for tool, (usage, output) in zip(tools, results):
        is_right = output == results[0][1]
        if not is_right and "footpath" in Path(tool.compilers[0]).name:
            raise SystemExit(f"bench: {tool.folder(program)} does not print the same as {tools[0].folder(program)}")
        usages[tool.name] = usage if is_right else replace(usage, processor_seconds=math.nan)
    return usages


def _build_all(program: Program, tools: Sequence[Tool]) -> dict[str, Usage]:
    """Builds whose times are compared share a core. To save time, those that are not timed have another."""
    apart = [tool for tool in tools if tool in ABLATIONS]
    together = [tool for tool in tools if tool not in apart]

    def build_group(group: Sequence[Tool], pick: Callable[[set[int]], int]) -> list[Usage]:
        return on_one_core([partial(build, program, tool) for tool in group], pick)

    with ThreadPoolExecutor() as pool:
        others = pool.submit(build_group, apart, min)
        usages = build_group(together, max) + others.result()
    return {tool.name: usage for tool, usage in zip(together + apart, usages)}


def _print_accuracy(chosen: Sequence[Program]) -> None:
    rows: dict[str, list[str]] = {"accuracy": [], "counts that are estimates": [], "counts that are cold": []}
    for program in chosen:
        folder = TARGETED.folder(program)
        accuracy = ask(folder, "diff", "--accuracy", FOOTPATH.folder(program) / "footpath.data", "footpath.data")
        totals = ask(folder, "report", "--top=1")["totals"]
        for row, share in zip(rows.values(), (accuracy["accuracy"], totals["estimated_share"], totals["cold_share"])):
            row.append(f"{share:.2%}")
    print(f"\n| targeted | {' | '.join(program.name for program in chosen)} |\n|---{'|---:' * len(chosen)}|")
    for title, row in rows.items():
        print(f"| {title} | {' | '.join(row)} |")


def compare_tools(chosen: Sequence[Program], rounds: int, with_peers: bool) -> None:
    peers = PEERS if with_peers else []
    tools = [PLAIN, FOOTPATH, TARGETED, EDGES, *peers, *(ABLATIONS if with_peers else [])]
    tables: dict[str, Figures] = {"run time": {}, "compile time": {}, "code size": {}, "peak memory": {}}
    for program in chosen:
        progress(f"building {program.name}")
        train(program)
        built = _build_all(program, tools)
        for tool in tools:
            tables["compile time"][tool.name, program.name] = built[tool.name].processor_seconds
            tables["code size"][tool.name, program.name] = loaded_bytes(tool.folder(program) / program.name)
        progress(f"running {program.name}")
        results = [run_together(program, tools) for _ in range(rounds)]
        for tool in tools:
            tables["run time"][tool.name, program.name] = statistics.median(
                usages[tool.name].processor_seconds / usages[tool.baseline].processor_seconds for usages in results
            )
            tables["peak memory"][tool.name, program.name] = max(usages[tool.name].kilobytes for usages in results)
        so_far = (f"{tool.name} {tables['run time'][tool.name, program.name]:.2f}" for tool in tools)
        progress(f"run time of {program.name}: {', '.join(so_far)}")
    for title, figures in tables.items():
        listed = [tool for tool in tools if title in ("run time", "code size") or tool not in ABLATIONS]
        print_table(title, figures, listed, [program.name for program in chosen])
    _print_accuracy(chosen)
