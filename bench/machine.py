"""What `footpath branches` costs, and how much samples see. All branch records here are emulated, or recorded."""

import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from overhead import Figures, loaded_bytes, print_table
from programs import BIN, CLANG, FOOTPATH, HERE, SOURCE_COVERAGE, WORK, Command, Program, Tool
from programs import ask, build, measure, progress, run

RECORDINGS = HERE.parent.parent / "shared" / "recordings"
DEPTHS, PERIODS = (4, 16, 32), (101, 1009, 10007, 100003, 1000003)
QUIET = "sh", "-c", 'exec "$@" 2>>errors.txt', "sh"

NATIVE = Tool("native", "", CLANG, ["-g"], baseline="native")
QEMU = replace(NATIVE, name="qemu", title="QEMU alone", launcher=["qemu-x86_64"])


def _emulated(name: str, *options: str) -> Tool:
    launcher = [*QUIET, BIN / "footpath", "branches", "--source=emulate", *options, "--"]
    return replace(NATIVE, name=name, title="**branches**", launcher=launcher)


EMULATED = _emulated("emulated")


def copy_build(program: Program, built: Tool, tool: Tool) -> None:
    shutil.rmtree(tool.folder(program), ignore_errors=True)
    tool.folder(program).mkdir(parents=True)
    shutil.copy(built.folder(program) / program.name, tool.folder(program))


def measure_emulation(chosen: Sequence[Program], rounds: int) -> None:
    tools = NATIVE, QEMU, EMULATED
    times: Figures = {}
    for program in chosen:
        progress(f"emulating {program.name}")
        build(program, NATIVE)
        for tool in tools[1:]:
            copy_build(program, NATIVE, tool)
        results = [[run(program, tool) for tool in tools] for _ in range(rounds)]
        if len({digest for result in results for _, digest in result}) > 1:
            raise SystemExit(f"bench: {program.name} prints something else under emulation")
        for index, tool in enumerate(tools):
            ratios = (result[index][0].processor_seconds / result[0][0].processor_seconds for result in results)
            times[tool.name, program.name] = statistics.median(ratios)
    print_table("run time", times, tools, [program.name for program in chosen])


def covered_in(folder: Path, key: str) -> dict[tuple[str, str], bool]:
    """By file, and by line or outcome: whether it ran."""
    text = subprocess.run([BIN / "footpath", "export", "lcov", "-o", "-"], cwd=folder, capture_output=True).stdout
    files = re.findall(r"^SF:(.*?)\n(.*?)^end_of_record", text.decode(), re.M | re.S)
    return {
        (path, place): count not in ("0", "-")
        for path, body in files
        for place, count in re.findall(rf"^{key}:(.*),(.*)$", body, re.M)
    }


def _outcomes(program: Program, tool: Tool) -> tuple[set[tuple[str, str]], int]:
    """Those that ran, and the records that it took."""
    copy_build(program, NATIVE, tool)
    run(replace(program, runs=program.training), tool)
    said = (tool.folder(program) / "errors.txt").read_text()
    records = sum(int(count.replace(",", "")) for count in re.findall(r"Emulated: ([\d,]+)", said))
    return {outcome for outcome, has_run in covered_in(tool.folder(program), "BRDA").items() if has_run}, records


def _plot(rows: Sequence[Sequence[float]]) -> None:
    table = "\n".join(" ".join(map(str, row)) for row in rows)

    def curves(first: int) -> str:
        each = (f"$rows using 1:{first + i} with linespoints title 'depth {n}'" for i, n in enumerate(DEPTHS))
        return "plot " + ", ".join(each)

    script = f"""$rows << END\n{table}\nEND
        set terminal svg size 900,340 background 'white' font 'sans,13'
        set output '{WORK / "sampling.svg"}'
        set multiplot layout 1,2 title 'Emulated sampling, as a share of what every branch gives'
        set logscale x; set grid; set xlabel 'taken branches between samples'; set format y '%g%%'; set format x '10^%T'
        set xrange [50:2e6]; set yrange [0:100]; set ylabel 'branch outcomes covered'; {curves(2)}
        set logscale y; set yrange [*:100]; set ylabel 'records taken'; {curves(2 + len(DEPTHS))}"""
    subprocess.run(["gnuplot"], input=script, text=True, check=True)


def measure_sampling(chosen: Sequence[Program]) -> None:
    settings = [(period, depth) for period in PERIODS for depth in DEPTHS]
    tools = [_emulated(f"sampled-{gap}-{depth}", f"--period={gap}", f"--depth={depth}") for gap, depth in settings]
    shares: dict[tuple[int, int], list[tuple[float, float]]] = {setting: [] for setting in settings}
    claimed = false = 0
    for program in chosen:
        progress(f"sampling {program.name}")
        build(program, NATIVE)
        exact, all_records = _outcomes(program, EMULATED)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for setting, (seen, records) in zip(settings, pool.map(_outcomes, [program] * len(tools), tools)):
                shares[setting].append((100 * len(seen & exact) / len(exact), 100 * records / all_records))
                claimed, false = claimed + len(seen), false + len(seen - exact)
    rows = [
        [period, *(statistics.mean(one[i] for one in shares[period, depth]) for i in (0, 1) for depth in DEPTHS)]
        for period in PERIODS
    ]
    _plot(rows)
    print(f"\n| period | {' | '.join(f'depth {depth}' for depth in DEPTHS)} |\n|---:{'|---:' * len(DEPTHS)}|")
    for period, *row in rows:
        cells = (f"{covered:.1f}%, {taken:.2g}%" for covered, taken in zip(row, row[len(DEPTHS):]))
        print(f"| {period:,} | {' | '.join(cells)} |")
    print(f"\nOf {claimed:,} outcomes that the samples claim, {false} did not run.")


def compare_growth(chosen: Sequence[Program]) -> None:
    tools = [replace(tool, baseline=NATIVE.name) for tool in (NATIVE, EMULATED, FOOTPATH, SOURCE_COVERAGE)]
    sizes: Figures = {}
    for program in chosen:
        for tool in tools:
            build(program, tool)
            sizes[tool.name, program.name] = loaded_bytes(tool.folder(program) / program.name)
    print_table("code size", sizes, tools, [program.name for program in chosen])


def compare_with_probes(chosen: Sequence[Program]) -> None:
    print("\n| at -O0 | lines that both have | covered by probes | differ |\n|---|---:|---:|---:|")
    for program in chosen:
        progress(f"comparing lines: {program.name}")
        tools = replace(FOOTPATH, name="probed"), EMULATED
        for tool in tools:
            build(program, tool, "-O0")
            run(replace(program, runs=program.training), tool)
        probes, machine = (covered_in(tool.folder(program), "DA") for tool in tools)
        both = probes.keys() & machine.keys()
        differing = sorted(f"{':'.join(line)} {machine[line]}\n" for line in both if probes[line] != machine[line])
        (EMULATED.folder(program) / "differences.txt").write_text("".join(differing))
        print(f"| {program.name} | {len(both):,} | {sum(probes[line] for line in both):,} | {len(differing)} |")


def compare_with_perf(rounds: int) -> None:
    print("\n| reading | records | footpath | `perf script -F brstack` | ratio |\n|---|---:|---:|---:|---:|")
    for path in sorted(path for path in RECORDINGS.glob("*") if path.stat().st_size > 1e6):
        commands: list[Command] = [
            [BIN / "footpath", "branches", "--from", path],
            ["perf", "script", "-f", "-F", "brstack", "-i", path],
        ]
        ours, theirs = (
            statistics.median(measure([*QUIET, *command], WORK, Path(os.devnull)).seconds for _ in range(rounds))
            for command in commands
        )
        records = ask(WORK, "branches", "--from", path)["records"]
        print(f"| `{path.name}` | {records:,} | {1e3 * ours:.0f} ms | {1e3 * theirs:.0f} ms | {ours / theirs:.2f} |")
