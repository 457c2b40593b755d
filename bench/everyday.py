"""What footpath costs in ordinary use: reading data, threads, short runs and rebuilds."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from overhead import PEERS
from programs import BIN, FOOTPATH, HERE, PLAIN, WORK, Program, build, measure, record, run


def measure_reading(program: Program) -> None:
    folder = FOOTPATH.folder(program)
    for line in "report", "report --json", "export lcov -o all.info", "cover", "cover --json":
        arguments = line.split()
        usage = measure([BIN / "footpath", *arguments], folder, Path(os.devnull))
        command = " ".join(arguments[:2])
        print(f"| `{command}` on {program.name} | {usage.seconds:.2f} s, {usage.kilobytes / 1000:.0f} MB |")


def many_functions(files: int = 100, each: int = 500) -> Program:
    """Each function has a loop and an expression of three conditions, and is called with four arguments."""
    folder = WORK / "many-functions"
    folder.mkdir(exist_ok=True)
    body = (
        "(int n) {\nint sum = 0;\nfor (int i = 0; i < n % 3; i++)\nsum += i;\n"
        "if (n > 1 && (n & 1 || sum))\nsum++;\nreturn sum;\n}\n"
    )
    for file in range(files):
        names = [f"f{file}_{number}" for number in range(each - 1)]
        calls = "".join(f"{name}(n);\n" for name in names)
        functions = "".join(f"int {name}{body}" for name in names)
        (folder / f"{file}.c").write_text(f"{functions}void g{file}(int n) {{\n{calls}}}\n")
    calls = "".join(f"void g{file}(int);\ng{file}(n);\n" for file in range(files))
    (folder / "main.c").write_text(f"int main(void) {{\nfor (int n = 0; n < 4; n++) {{\n{calls}}}\n}}\n")
    return Program("functions", sorted(folder.glob("*.c")), ["-O0"], [[]])


def measure_many_functions() -> None:
    program = record(many_functions())
    for line in "cover", "cover --missing", "cover --json", "cover --against footpath.data":
        usage = measure([BIN / "footpath", *line.split()], FOOTPATH.folder(program), Path(os.devnull))
        print(f"| `{line}` on 50,000 functions | {usage.seconds:.2f} s, {usage.kilobytes / 1000:.0f} MB |")


def measure_threads(rounds: int) -> None:
    """These need two cores, so the builds run one after the other."""
    program = Program("threads", [HERE / "threads.c"], ["-pthread"], [])
    build(program, PLAIN)
    variants = [replace(program, runs=[arguments]) for arguments in (["1"], ["2"], ["4"], ["1", "apart"])]
    for tool, title in (FOOTPATH, "run time of one hot function"), (PEERS[0], f"the same with {PEERS[0].title}"):
        build(program, tool)
        ratios = (
            statistics.median(run(variant, tool)[0].seconds / run(variant, PLAIN)[0].seconds for _ in range(3 * rounds))
            for variant in variants
        )
        print(f"| {title}: 1, 2 and 4 threads, 2 processes | {', '.join(f'{ratio:.2f}' for ratio in ratios)} |")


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
        subprocess.run([*FOOTPATH.command(lua), "-w", "-o", "lua", *sources, *lua.flags], cwd=folder, check=True)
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
