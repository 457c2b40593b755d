"""How true sampled time is, and what sampling costs."""

import json
import re
import shutil
import statistics
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from overhead import run_together
from programs import BIN, CLANG, FOOTPATH, HERE, WRAPPERS, Program, Tool, ask, build, measure, progress, run

SAMPLED = Tool("sampled", "", WRAPPERS, launcher=[BIN / "footpath", "run", "--time", "--"])
SAMPLING_ITSELF = Tool("sampling-itself", "", WRAPPERS, ["--footpath-cost=time"])
PERF = Tool("perf", "", CLANG, ["-g", "-no-pie"])
FEWEST_SAMPLES = 3000
LIBRARIES = "(libraries and the kernel)"


def compare_phases() -> None:
    program = Program("phases", [HERE / "phases.c"], ["-pthread"], [[]])
    build(program, SAMPLED)
    run(program, SAMPLED)
    folder = SAMPLED.folder(program)
    clocked = {name: int(time) for name, time in map(str.split, (folder / "out0").read_text().splitlines())}
    calls = ask(folder, "calls")
    functions = {function["name"]: function for function in calls["functions"]}
    callers = {caller["name"]: caller["total_ns"] for caller in functions["spin"]["callers"]}
    (step,) = ask(folder, "report", "--function", "step")["functions"]

    def follows(path: Any) -> bool:
        return any((choice["text"], choice["outcome"]) == ("follows", "true") for choice in path["decisions"])

    rows = {
        "many_short_calls": ("a function, below a caller with many short calls", callers["many_short_calls"]),
        "few_long_calls": ("the same, below one with few long calls", callers["few_long_calls"]),
        "on_a_thread": ("the same, on another thread", callers["on_a_thread"]),
        "missing_the_cache": (
            "the path of an inlined function that misses the cache",
            sum(path["time_ns"] for path in step["paths"] if follows(path)),
        ),
        "staying_in_it": ("its other paths", sum(path["time_ns"] for path in step["paths"] if not follows(path))),
        "in_libc": ("`memset`", functions["memset"]["self_ns"]),
    }
    print("\n| share of the time | by the program's clock | sampled |\n|---|---:|---:|")
    for phase, (title, time) in rows.items():
        print(f"| {title} | {clocked[phase] / sum(clocked.values()):.1%} | {time / calls['total_ns']:.1%} |")


def _short(name: str) -> str:
    return re.sub(r"[<(].*", "", name.replace("(anonymous namespace)::", "")).split("::")[-1]


def _shares_by_perf(program: Program, rounds: int, probed: set[str]) -> dict[str, float]:
    """A sample goes to the innermost function that has probes in the other build, inlined or not."""
    folder, samples = PERF.folder(program), Counter[str]()
    for number, arguments in [*enumerate(program.runs)] * rounds:
        record = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "999", f"./{program.name}", *arguments]
        measure(record, folder, folder / f"out{number}")
        for line in subprocess.check_output(["perf", "script", "-F", "ip,dso"], cwd=folder, text=True).splitlines():
            address, file = line.split(maxsplit=1)
            samples[f"0x{address}" if Path(file.strip("()")).name == program.name else "0x0"] += 1
    symbolize = ["llvm-symbolizer-19", "--output-style=JSON", "--functions=short", f"--obj={folder / program.name}"]
    answers = subprocess.check_output(symbolize, input="\n".join(samples), text=True).splitlines()
    shares: dict[str, float] = {}
    for count, answer in zip(samples.values(), answers):
        names = (_short(frame["FunctionName"]) for frame in json.loads(answer)["Symbol"])
        name = next((name for name in names if name in probed), LIBRARIES)
        shares[name] = shares.get(name, 0) + count / samples.total()
    return shares


def _shares_by_footpath(folder: Path, is_corrected: bool) -> dict[str, float]:
    calls = ask(folder, "calls")
    shares: dict[str, float] = {}
    for function in calls["functions"]:
        name = LIBRARIES if function["library"] else _short(function["name"])
        own = function["self_ns"] - is_corrected * function["probes_ns"]
        shares[name] = shares.get(name, 0) + own / (calls["total_ns"] - is_corrected * calls["probes_ns"])
    return shares


def compare_with_perf(chosen: Sequence[Program], rounds: int) -> None:
    print(
        "\n| program | hottest function | perf | as run | less probes | largest difference, as run | less probes"
        " | time that agrees, as run | less probes |\n|---|---" + "|---:" * 7 + "|"
    )
    for program in chosen:
        progress(f"sampling {program.name}")
        build(program, SAMPLED)
        build(program, PERF)
        runs = 0
        while runs < rounds or ask(SAMPLED.folder(program), "calls")["samples"] < FEWEST_SAMPLES:
            run(program, SAMPLED)
            runs += 1
        ours = [_shares_by_footpath(SAMPLED.folder(program), is_corrected) for is_corrected in (False, True)]
        theirs = _shares_by_perf(program, runs, set(ours[0]))
        hottest = max(theirs.keys() - {LIBRARIES}, key=theirs.__getitem__)
        cells = [
            *(f"{shares.get(hottest, 0):.1%}" for shares in (theirs, *ours)),
            *(f"{100 * max(abs(own.get(name, 0) - theirs.get(name, 0)) for name in own | theirs):.1f}" for own in ours),
            *(f"{sum(min(share, own.get(name, 0)) for name, share in theirs.items()):.0%}" for own in ours),
        ]
        print(f"| {program.name} | `{hottest}` | {' | '.join(cells)} |", flush=True)


def measure_cost(chosen: Sequence[Program], rounds: int) -> None:
    rows: dict[str, list[float]] = {
        "the program under `run --time`": [],
        "with `footpath run` itself": [],
        "`--footpath-cost=time`": [],
        "its paths' times, over its run time": [],
    }
    for program in chosen:
        progress(f"timing the sampling of {program.name}")
        for tool in FOOTPATH, SAMPLING_ITSELF:
            build(program, tool)
        alone = replace(SAMPLED, name="sampled-alone", launcher=["env", "FOOTPATH_SAMPLE=1"])
        whole = replace(SAMPLED, launcher=[BIN / "footpath", "run", "--fresh", "--time", "--"])
        for tool in alone, whole:
            shutil.rmtree(tool.folder(program), ignore_errors=True)
            shutil.copytree(FOOTPATH.folder(program), tool.folder(program))
        results = [run_together(program, [FOOTPATH, alone, whole, SAMPLING_ITSELF]) for _ in range(2 * rounds + 1)]
        ratios = [
            statistics.median(
                used[tool.name].processor_seconds / used[FOOTPATH.name].processor_seconds for used in results
            )
            for tool in (alone, whole, SAMPLING_ITSELF)
        ]
        shutil.rmtree(SAMPLING_ITSELF.folder(program) / "footpath.data")
        seconds = run(program, SAMPLING_ITSELF)[0].seconds
        functions = ask(SAMPLING_ITSELF.folder(program), "report")["functions"]
        ratios.append(sum(path["time_ns"] for function in functions for path in function["paths"]) / 1e9 / seconds)
        for row, ratio in zip(rows.values(), ratios):
            row.append(ratio)
    names = " | ".join(program.name for program in chosen)
    print(f"\n| over the same build unsampled | {names} |\n|---{'|---:' * len(chosen)}|")
    for title, row in rows.items():
        print(f"| {title} | {' | '.join(f'{ratio:.3f}' for ratio in row)} |")
