"""The benchmark's programs, the tools that build them, and how to build and run one with another."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from debian import source_of

HERE = Path(__file__).resolve().parent
BIN = HERE.parent / "build" / "bin"
WORK = HERE.parent / "build" / "bench"

Command = Sequence[str | Path]
_recorded: set[str] = set()


@dataclass(frozen=True)
class Program:
    name: str
    sources: Sequence[Path]
    flags: Sequence[str]
    runs: Sequence[Command]  # Each run's arguments. What run N prints is in the file outN.
    training: Sequence[Command] = ()  # The same, on other inputs, for builds that a profile guides.


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    compilers: tuple[str | Path, str | Path]  # For C and for C++.
    flags: Sequence[str] = ()  # In these, {program} stands for the program's name.
    baseline: str = "plain"
    launcher: Command = ()  # What the program is run under.

    def folder(self, program: Program) -> Path:
        return WORK / self.name / program.name

    def command(self, program: Program) -> Command:
        is_cxx = any(source.suffix == ".cpp" for source in program.sources)
        return [self.compilers[is_cxx], *(flag.replace("{program}", program.name) for flag in self.flags)]


CLANG = "clang-19", "clang++-19"
WRAPPERS = BIN / "footpath-cc", BIN / "footpath-c++"
PLAIN = Tool("plain", "clang", CLANG)
FOOTPATH = Tool("footpath", "**footpath**", WRAPPERS)
SOURCE_COVERAGE = Tool("source", "clang source coverage", CLANG, ["-fprofile-instr-generate", "-fcoverage-mapping"])


@dataclass(frozen=True)
class Usage:
    seconds: float
    processor_seconds: float
    kilobytes: int


def measure(command: Command, cwd: Path, output: Path) -> Usage:
    """Runs a command under time(1), whose own footprint is small enough not to hide the command's."""
    report = cwd / "usage.txt"
    with output.open("wb") as stdout:
        start = time.perf_counter()
        child = subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", report, *command], cwd=cwd, stdout=stdout)
        _, child.returncode, used = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if child.returncode:
        raise SystemExit(f"bench: {command[0]} failed in {cwd}")
    return Usage(seconds, used.ru_utime + used.ru_stime, int(report.read_text()))


def build(program: Program, tool: Tool, level: str = "-O2") -> Usage:
    folder = tool.folder(program)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    command = [*tool.command(program), level, "-w", "-o", program.name, *program.sources, *program.flags]
    return measure(command, folder, Path(os.devnull))


def run(program: Program, tool: Tool) -> tuple[Usage, str]:
    """Returns what the runs cost together, and a digest of what they printed."""
    folder = tool.folder(program)
    usages, digest = [], hashlib.sha256()
    for number, arguments in enumerate(program.runs):
        output = folder / f"out{number}"
        usages.append(measure([*tool.launcher, f"./{program.name}", *arguments], folder, output))
        digest.update(_without_timings(program, output.read_bytes()))
    total = Usage(
        sum(usage.seconds for usage in usages),
        sum(usage.processor_seconds for usage in usages),
        max(usage.kilobytes for usage in usages),
    )
    return total, digest.hexdigest()


def record(program: Program) -> Program:
    """Leaves a build in the default mode, and its data, in FOOTPATH's folder. This is done once in a run."""
    if program.name not in _recorded:
        progress(f"recording {program.name}")
        build(program, FOOTPATH)
        run(program, FOOTPATH)
        _recorded.add(program.name)
    return program


def ask(folder: Path, *arguments: str | Path) -> Any:
    done = subprocess.run([BIN / "footpath", *arguments, "--json"], cwd=folder, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _without_timings(program: Program, report: bytes) -> bytes:
    before_time = {"sqlite": b"...", "tinyxml2": b"time="}.get(program.name)
    return b"\n".join(line.split(before_time)[0] for line in report.splitlines()) if before_time else report


def _amalgamation(sqlite: Path) -> Path:
    folder = sqlite / "amalgamation"
    if not (folder / "sqlite3.c").exists():
        folder.mkdir(exist_ok=True)
        subprocess.run(["../configure"], cwd=folder, capture_output=True, check=True)
        subprocess.run(["make", "sqlite3.c"], cwd=folder, capture_output=True, check=True)
    return folder


def _corpus(name: str, folder: Path, patterns: Sequence[str]) -> Path:
    """Up to 8 MB of files, for the compressors."""
    corpus = WORK / name
    if not corpus.exists():
        files = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
        corpus.write_bytes(b"".join(path.read_bytes() for path in files)[: 8 << 20])
    return corpus


def _compressors(sqlite: Path, box2d: Path) -> list[Program]:
    bzip2, lz4 = (source_of(name, WORK / "sources") for name in ("bzip2", "lz4"))
    corpus = _corpus("corpus", sqlite, ["src/*.c", "ext/**/*.c", "test/*.test"])
    lesson = _corpus("lesson", box2d, ["docs/**/*", "src/**/*", "testbed/**/*"])
    bzip2_parts = "blocksort huffman crctable randtable compress decompress bzlib bzip2".split()
    return [
        Program(
            "bzip2",
            [bzip2 / f"{part}.c" for part in bzip2_parts],
            [],
            [["-c", corpus], ["-dc", "out0"]],
            [["-c", lesson], ["-dc", "out0"]],
        ),
        Program(
            "lz4",
            sorted([*(lz4 / "lib").glob("*.c"), *(lz4 / "programs").glob("*.c")]),
            [f"-I{lz4 / 'lib'}"],
            [["-qc9", corpus], ["-qc1", "-m", *[corpus] * 4], ["-qdcm", *["out1"] * 3]],
            [["-qc9", lesson], ["-qc1", lesson], ["-qdc", "out0"]],
        ),
    ]


def _parser() -> Program:
    library = source_of("expat", WORK / "sources") / "expat" / "lib"
    settings = WORK / "include" / "expat_config.h"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text("#define BYTEORDER 1234\n#define XML_DEV_URANDOM\n#define XML_GE 1\n#define XML_DTD 1\n")
    sources = [HERE / "markup.c", *(library / f"xml{part}.c" for part in ("parse", "role", "tok"))]
    return Program("expat", sources, [f"-I{library}", f"-I{settings.parent}"], [["20000", "80"]], [["3000", "5"]])


def _others() -> list[Program]:
    """The probes are not tuned on these."""
    mujs, json = (source_of(name, WORK / "sources") for name in ("mujs", "nlohmann-json3"))
    return [
        _parser(),
        Program(
            "mujs",
            [mujs / "one.c", mujs / "main.c"],
            ["-lm"],
            [[HERE / "mixed.js", "25"]],
            [[HERE / "mixed.js", "2"]],
        ),
        Program("json", [HERE / "documents.cpp"], [f"-I{json / 'include'}"], [["4000", "25"]], [["500", "4"]]),
    ]


def programs() -> list[Program]:
    lua, sqlite, box2d, fft = (source_of(name, WORK / "sources") for name in ("lua5.4", "sqlite3", "box2d", "kissfft"))
    amalgamation = _amalgamation(sqlite)
    return [
        Program(
            "lua",
            sorted(path for path in (lua / "src").glob("*.c") if path.name != "luac.c"),
            ["-DLUA_USE_LINUX", "-Dluai_makeseed(L)=0", f"-I{_lua_headers()}", "-lm", "-ldl"],
            [[HERE / "mixed.lua", "2"]],
            [[HERE / "training.lua"]],
        ),
        *_compressors(sqlite, box2d),
        Program(
            "sqlite",
            [amalgamation / "sqlite3.c", sqlite / "test" / "speedtest1.c"],
            [f"-I{amalgamation}", "-lm"],
            [["--memdb", "--size", "30", "--verify"]],
            [["--memdb", "--size", "5", "--pagesize", "2048"], ["--memdb", "--size", "5", "--testset", "orm"]],
        ),
        Program(
            "box2d",
            [HERE / "physics.cpp", *sorted((box2d / "src").rglob("*.cpp"))],
            ["-DNDEBUG", f"-I{box2d / 'include'}", f"-I{box2d / 'src'}"],
            [["pyramid", "1200"]],
            [["mixer", "600"]],
        ),
        Program(
            "kissfft",
            [HERE / "spectrum.c", fft / "kiss_fft.c"],
            [f"-I{fft}", "-lm"],
            [["3000", "4096", "3600", "1001"]],
            [["300", "512", "1350", "154"]],
        ),
        Program("loops", [HERE / "loops.c"], [], [["1"]], [["2"]]),
        *_others(),
    ]


def _lua_headers() -> Path:
    """Debian's luaconf.h includes a header that its packaging generates."""
    folder = WORK / "include"
    folder.mkdir(exist_ok=True)
    (folder / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"\n')
    return folder
