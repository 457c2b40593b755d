"""Each command's time and memory at a usual size, and at ten times that, for each thing that can grow."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import shapes
from programs import BIN, FOOTPATH, WORK, Program, Usage, measure, progress, record

OF_COUNTS = [
    "report", "report --correlated", "cover", "cover --json", "cover --complete", "html -o out", "export lcov -o out",
    "export cobertura -o out", "export pprof -o out", "export llvm -o out", "merge -o out", "runs",
]
OF_TRACES = ["report", "trace", "trace --json", "trace --last 10", "trace --perfetto out", "check 'step*'", "sequences",
             "simulate"]
MODES = "paths", "edges", "targeted", "optimize", "trace", "memory"
PEERS = {"clang-19 -O2 -c main.c": "plain clang", "clang-19 -O2 -c main.c --coverage": "clang for gcov"}
GUIDED = "targeted", "optimize"


@dataclass(frozen=True)
class Growth:
    title: str
    usual: int
    prepare: Callable[[Path, int], None]
    commands: Sequence[str]  # Without the word footpath, unless they start with a program's name.


def _shell(folder: Path, script: str) -> None:
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _built(source: Callable[[int], str], script: str) -> Callable[[Path, int], None]:
    def prepare(folder: Path, size: int) -> None:
        (folder / "main.c").write_text(source(size))
        _shell(folder, script.replace("SIZE", str(size)))

    return prepare


def _run_of(flags: str, arguments: str) -> Callable[[Path, int], None]:
    return _built(lambda _: shapes.WORKLOAD, f"footpath-cc -O2 -pthread {flags} -o app main.c; ./app {arguments} || :")


def _copies_of(sqlite: Program) -> Callable[[Path, int], None]:
    """Each copy of the data is moved to a folder of its own, and so has functions of its own."""

    def prepare(folder: Path, size: int) -> None:
        data = shlex.quote(str(FOOTPATH.folder(record(sqlite)) / "footpath.data"))
        for number in range(size):
            moved = shlex.quote(f"{WORK / 'sources'}=/copies/{number}")
            _shell(folder, f"footpath merge -o {number}.footpath --remap {moved} {data}")
        _shell(folder, "footpath merge -o footpath.data *.footpath")

    return prepare


def _shape(title: str, usual: int, source: Callable[[int], str]) -> list[Growth]:
    guide = " --footpath-profile=footpath.data"
    compilers = [f"footpath-cc -O2 -c main.c --footpath-mode={mode}{guide * (mode in GUIDED)}" for mode in MODES]
    questions = ["report", "show subject", "cover", "cover --complete", "html -o out", "complexity app",
                 "diff --label a --label b", "locate", "branches -o out.data --source emulate ./plain"]
    prepare = _built(source, """footpath-cc -o app main.c; clang-19 -g -o plain main.c
                                footpath run --label a ./app; footpath run --label b ./app x || :""")
    peers = ([peer] for peer in PEERS)
    return [Growth(title, usual, prepare, commands) for commands in (questions, compilers, *peers)]


def _growths(sqlite: Program) -> list[Growth]:
    tests = """footpath-cc -O2 -pthread -o app main.c
               for n in $(seq SIZE); do footpath run --label $((n % 2))-$n ./app test $n || :; done"""
    trace = "--footpath-mode=trace"
    return [
        Growth("copy of SQLite", 1, _copies_of(sqlite), [*OF_COUNTS, "diff footpath.data footpath.data"]),
        Growth("labelled runs", 300, _built(lambda _: shapes.WORKLOAD, tests),
               ["report", "runs", "locate", "diff --label 0-* --label 1-*", "merge -o out", "html -o out", "where"]),
        Growth("traced steps", 100000, _run_of(trace, "steps SIZE"), OF_TRACES),
        Growth("traced threads", 200, _run_of(trace, "threads SIZE"), OF_TRACES),
        Growth("traced forks", 100, _run_of(trace, "forks SIZE"), OF_TRACES),
        Growth("traced frames", 10000, _run_of(trace, "frames SIZE"), [*OF_TRACES, "where"]),
        Growth("frames at a crash", 10000, _run_of("", "frames SIZE"),
               ["where", "where --json", "report", "html -o out"]),
        Growth("calls in the memory mode", 20000, _run_of("--footpath-mode=memory", "cells SIZE"),
               ["speculate", "speculate --threshold 10", "speculate --threshold 10 --cores 4"]),
        Growth("frames in the memory mode", 5000, _run_of("--footpath-mode=memory", "frames SIZE"),
               ["speculate --threshold 10"]),
        Growth("emulated steps", 300000, _built(lambda _: shapes.WORKLOAD, "clang-19 -g -O2 -o app main.c"),
               ["branches --source emulate ./app steps SIZE",
                "inspect --source emulate --at main.c:13 ./app steps SIZE"]),
        Growth("functions to solve", 20, _built(shapes.functions, "footpath-cc -o app main.c"),
               ["solve app --jobs 1 --tests tests.c", "speculate predict app"]),
        *_shape("functions in a file", 300, shapes.functions),
        *(growth for title, shape in shapes.OF_ONE_FUNCTION.items() for growth in _shape(title, *shape)),
    ]


def _measure(growth: Growth, size: int) -> list[Usage]:
    progress(f"{size:,} {growth.title}")
    folder = WORK / "growth" / f"{growth.title.replace(' ', '-')}-{size}"
    if not folder.exists():
        folder.mkdir(parents=True)
        growth.prepare(folder, size)
    lines = (shlex.split(line.replace("SIZE", str(size))) for line in growth.commands)
    return [measure(words if "-c" in words else ["footpath", *words], folder, Path(os.devnull)) for words in lines]


def _name_of(command: str) -> str:
    mode = re.search(r"--footpath-mode=(\w+)", command)
    words = re.split(" -o | footpath| --source| app| subject", command)[0]
    return f"compiling, {mode[1]}" if mode else PEERS.get(command, f"`{words}`")


def measure_growth(sqlite: Program) -> None:
    """Each row has the worst of its commands. All of them go to standard error."""
    os.environ["PATH"] = f"{BIN}:{os.environ['PATH']}"
    shutil.rmtree(WORK / "growth", ignore_errors=True)
    print("\n| ten times | commands | time grows most for | by | to | memory, at most by | to |")
    print("|---|---:|---|---:|---:|---:|---:|")
    for growth in _growths(sqlite):
        rows = [
            (large.processor_seconds / usual.processor_seconds, large.processor_seconds,
             large.kilobytes / usual.kilobytes, large.kilobytes, command)
            for command, usual, large in zip(growth.commands, *(_measure(growth, n * growth.usual) for n in (1, 10)))
        ]
        for time, seconds, memory, kilobytes, command in rows:
            progress(f"{time:6.1f}× to {seconds:6.2f} s, {memory:4.1f}× to {kilobytes / 1000:4.0f} MB: {command}")
        time, seconds, _, _, command = max(rows)
        memory, kilobytes = max(row[2:4] for row in rows)
        print(f"| {growth.usual:,} {growth.title} | {len(rows)} | {_name_of(command)} | {time:.1f}× | {seconds:.2f} s |"
              f" {memory:.1f}× | {kilobytes / 1000:.0f} MB |", flush=True)
