"""What speculation would gain on real programs, how well squashes are predicted, and what finding out costs."""

import json
import os
import shutil
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from overhead import Figures, print_table, run_together
from short_runs import held_out_programs, training_programs
from programs import BIN, HERE, PLAIN, WORK, WRAPPERS, Program, Tool, ask, build, measure, progress, run

MEMORY = Tool("memory", "**footpath, memory**", WRAPPERS, ["--footpath-mode=memory"])
MODEL = WORK / "default.model"
STRATEGIES = "squash-always", "commit-always", "random", "intelligent", "oracle"


def _record(chosen: Sequence[Program], rounds: int) -> None:
    times: Figures = {}
    for program in chosen:
        progress(f"recording the memory of {program.name}")
        with ThreadPoolExecutor() as pool:
            list(pool.map(build, [program] * 2, [PLAIN, MEMORY]))
        ratios = []
        for _ in range(rounds):
            shutil.rmtree(MEMORY.folder(program) / "footpath.data", ignore_errors=True)
            usages = run_together(program, [PLAIN, MEMORY])
            ratios.append(usages[MEMORY.name].processor_seconds / usages[PLAIN.name].processor_seconds)
        times[PLAIN.name, program.name], times[MEMORY.name, program.name] = 1, statistics.median(ratios)
    print_table("run time", times, [MEMORY], [program.name for program in chosen])


def _time_simulation(chosen: Sequence[Program]) -> None:
    print("\n| program | events | bits an event | events a second | memory | the program's own |")
    print(f"|---{'|---:' * 5}|")
    for program in chosen:
        folder = MEMORY.folder(program)
        usage = measure([BIN / "footpath", "speculate", "--json"], folder, folder / "speculation.json")
        events = json.loads((folder / "speculation.json").read_text())["events"]
        size = sum(path.stat().st_size for path in folder.glob("footpath.data/traces/*"))
        print(f"| {program.name} | {events / 1e6:.0f} M | {8 * size / events:.1f} |",
              f"{events / usage.processor_seconds / 1e6:.0f} M | {usage.kilobytes / 1024:.0f} MB |",
              f"{run(program, PLAIN)[0].kilobytes / 1024:.0f} MB |")


def _print_validation(title: str, chosen: Sequence[Program], results: Sequence[Any]) -> None:
    """By length alone is what is left of `intelligent` without its rules: it spawns at four times a squash's cost."""
    print(f"\n| {title} | spawns | squashed | balanced accuracy | {' | '.join(STRATEGIES[1:])} | by length alone |")
    print(f"|---{'|---:' * 8}|")
    rows = []
    for program, result in zip(chosen, results):
        by_length = ask(MEMORY.folder(program), "speculate", "--threshold=2000")["strategies"][1]
        rows.append([each["speedup"] for each in (*result["strategies"][1:], by_length)])
        spawns, squashes = (result["strategies"][1][key] for key in ("spawns", "squashes"))
        print(f"| {program.name} | {spawns:,} | {squashes / spawns:.0%} | {result['balanced_accuracy']:.0%} |",
              " | ".join(f"{speedup:.2f}" for speedup in rows[-1]), "|")
    means = " | ".join(f"{statistics.geometric_mean(column):.3f}" for column in zip(*rows))
    print(f"| mean | | | {statistics.mean(result['balanced_accuracy'] for result in results):.0%} | {means} |")


def _validate(held_out: Sequence[Program]) -> None:
    def simulate(program: Program) -> Any:
        build(program, MEMORY)
        run(program, MEMORY)
        return ask(MEMORY.folder(program), "speculate", "--model", MODEL)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        _print_validation("left out of training", held_out, list(pool.map(simulate, held_out)))


def _train(chosen: Sequence[Program]) -> None:
    start = time.perf_counter()
    training = ask(WORK, "speculate", "train", "-o", MODEL, *(MEMORY.folder(each) / "footpath.data" for each in chosen))
    print(f"\nLearning {len(training['rules'])} rules, and those that leave each program out, took",
          f"{training['seconds']:.2f} s; with simulation, {time.perf_counter() - start:.0f} s. They are in {MODEL}.")
    _print_validation("with rules from the others", chosen, training["programs"])
    chosen_features = Counter(each["name"] for part in (training, *training["programs"]) for each in part["features"])
    print("\nData sets in which mRMR chooses a feature:",
          ", ".join(f"{name} {count}" for name, count in chosen_features.most_common() if count > 1))


def _follow_advice(rounds: int) -> None:
    program = Program("fractal", [HERE.parent / "examples" / "fractal.c"], ["-pthread"], [[]])
    by_hand = replace(PLAIN, name="by-hand", flags=["-DPARALLEL"])
    for tool in PLAIN, by_hand, MEMORY:
        build(program, tool)
    if len({run(program, tool)[1] for tool in (PLAIN, by_hand, MEMORY)}) > 1:
        raise SystemExit("bench: the builds of fractal print different things")
    advice = ask(MEMORY.folder(program), "speculate", "--threshold=100000", f"--cores={os.cpu_count()}")
    gain = statistics.median(run(program, PLAIN)[0].seconds / run(program, by_hand)[0].seconds for _ in range(rounds))
    site = advice["sites"][0]
    predicted = advice["cycles"] / (advice["cycles"] - site["gain"])
    print(f"\nIn fractal, {site['caller']} → {site['callee']} is predicted to give",
          f"{predicted:.2f}× on {os.cpu_count()} cores, and gives {gain:.2f}×.")


def measure_speculation(known: dict[str, Program], rounds: int) -> None:
    chosen = training_programs(known)
    _record(chosen, rounds)
    _time_simulation(chosen)
    _train(chosen)
    _validate(held_out_programs())
    _follow_advice(5 * rounds)
