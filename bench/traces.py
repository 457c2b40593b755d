"""What a whole program path costs to record, to keep and to read."""

import json
import shutil
import statistics
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from overhead import TRAINER, Figures, print_table, run_together, train
from programs import BIN, FOOTPATH, PLAIN, WORK, WRAPPERS, Program, Tool, ask, build, measure, progress


def _tracer(name: str, title: str, *flags: str) -> Tool:
    return Tool(name, title, WRAPPERS, ["--footpath-mode=trace", *flags])


GUIDE = WORK / TRAINER.name / "{program}" / "footpath.data"
TRACE = _tracer("trace", "**trace**")
PATH_IDS = _tracer("trace-paths", "logging path ids", "--footpath-log=paths")
OTHERS = [
    _tracer("trace-guided", "guided by a profile", f"--footpath-profile={GUIDE}"),
    PATH_IDS,
    _tracer("trace-flight", "as a flight recorder", "--footpath-flight-recorder"),
]

Facts = dict[str, float]


def _path_counts(program: Program, tool: Tool) -> dict[tuple[str, str, str], int]:
    functions = ask(tool.folder(program), "report")["functions"]
    return {(it["file"], it["name"], path["id"]): path["count"] for it in functions for path in it["paths"]}


def _facts(program: Program, tool: Tool) -> Facts:
    folder = tool.folder(program)
    usage = measure([BIN / "footpath", "trace", "--summary", "--json"], folder, folder / "summary.json")
    facts: Facts = json.loads((folder / "summary.json").read_text())
    exact, derived = _path_counts(program, FOOTPATH), _path_counts(program, tool)
    differing = sum(exact.get(path) != derived.get(path) for path in exact.keys() | derived.keys())
    facts |= {"seconds": usage.processor_seconds, "kilobytes": usage.kilobytes}
    return facts | {"paths": len(exact), "differ": differing}


def _time(program: Program, tools: Sequence[Tool], rounds: int) -> Figures:
    results = []
    for _ in range(rounds):
        for tool in tools:
            shutil.rmtree(tool.folder(program) / "footpath.data", ignore_errors=True)
        results.append(run_together(program, tools))
    return {
        (tool.name, program.name): statistics.median(
            usages[tool.name].processor_seconds / usages[PLAIN.name].processor_seconds for usages in results
        )
        for tool in tools
    }


def _print_facts(tool: Tool, facts: dict[str, Facts]) -> None:
    total = {key: sum(each[key] for each in facts.values()) for key in next(iter(facts.values()))}

    def row(title: str, value: Callable[[Facts], float], form: str, overall: float | None = None) -> None:
        values = [*map(value, facts.values()), value(total) if overall is None else overall]
        print(f"| {title} | {' | '.join(format(each, form) for each in values)} |")

    def bits(each: Facts) -> float:
        return 8 * each["bytes"] / each["decisions"]

    print(f"\n| {tool.title} | {' | '.join(facts)} | all |\n|---{'|---:' * (len(facts) + 1)}|")
    if total["edges"]:
        row("branch edges with a probe", lambda each: each["probed_branch_edges"] / each["branch_edges"], ".1%")
        row("all edges with a probe", lambda each: each["probed_edges"] / each["edges"], ".1%")
    row("decisions, in millions", lambda each: each["decisions"] / 1e6, ",.0f")
    row("bits on disk for each", bits, ".3f", statistics.mean(map(bits, facts.values())))
    row("regenerated in a second, in millions", lambda each: each["decisions"] / each["seconds"] / 1e6, ".0f")
    most_memory = max(each["kilobytes"] for each in facts.values())
    row("memory for that, in MB", lambda each: each["kilobytes"] / 1e3, ".0f", most_memory / 1e3)
    row("paths that ran", lambda each: each["paths"], ",")
    row("whose counts differ from the default mode's", lambda each: each["differ"], ",")


def measure_traces(chosen: Sequence[Program], rounds: int, with_others: bool) -> None:
    tracers = [TRACE, *(OTHERS if with_others else [])]
    whole = [tool for tool in tracers if tool in (TRACE, PATH_IDS)]
    tools = [PLAIN, FOOTPATH, *tracers]
    times: Figures = {}
    facts: dict[str, dict[str, Facts]] = {tool.name: {} for tool in whole}
    for program in chosen:
        progress(f"tracing {program.name}")
        if with_others:
            train(program)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(build, [program] * len(tools), tools))
        times |= _time(program, tools, rounds)
        progress(", ".join(f"{tool.name} {times[tool.name, program.name]:.2f}" for tool in tools))
        for tool in whole:
            facts[tool.name][program.name] = _facts(program, tool)
    print_table("run time", times, [PLAIN, *tracers], [program.name for program in chosen])
    for tool in whole:
        _print_facts(tool, facts[tool.name])
