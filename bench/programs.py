"""The benchmark's programs, the tools that build them, and how to build and run one with another."""

import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from debian import source_of

HERE = Path(__file__).resolve().parent
BIN = HERE.parent / "build" / "bin"
WORK = HERE.parent / "build" / "bench"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    compiler: Command
    baseline: str = "plain"

    def folder(self, program: "Program") -> Path:
        return WORK / self.name / program.name


TOOLS = [
    Tool("plain", "clang", ["clang-19"]),
    Tool("footpath", "**footpath**", [BIN / "footpath-cc"]),
    Tool("edges", "clang `-fprofile-generate`", ["clang-19", "-fprofile-generate"]),
    Tool("atomic", "the same, atomic", ["clang-19", "-fprofile-generate", "-fprofile-update=atomic"]),
    Tool("source", "clang source coverage", ["clang-19", "-fprofile-instr-generate", "-fcoverage-mapping"]),
    Tool("gcc", "gcc", ["gcc"], baseline="gcc"),
    Tool("gcov", "gcov, over plain gcc", ["gcc", "--coverage"], baseline="gcc"),
]


@dataclass(frozen=True)
class Program:
    name: str
    sources: Sequence[Path]
    flags: Sequence[str]
    runs: Sequence[Command]  # Each run's arguments. What run N prints is in the file outN.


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
    command = [*tool.compiler, level, "-w", "-o", program.name, *program.sources, *program.flags]
    return measure(command, folder, Path(os.devnull))


def run(program: Program, tool: Tool) -> tuple[Usage, str]:
    """Returns what the runs cost together, and a digest of what they printed."""
    folder = tool.folder(program)
    usages, digest = [], hashlib.sha256()
    for number, arguments in enumerate(program.runs):
        output = folder / f"out{number}"
        usages.append(measure([f"./{program.name}", *arguments], folder, output))
        digest.update(_without_timings(output.read_bytes()) if program.name == "sqlite" else output.read_bytes())
    total = Usage(
        sum(usage.seconds for usage in usages),
        sum(usage.processor_seconds for usage in usages),
        max(usage.kilobytes for usage in usages),
    )
    return total, digest.hexdigest()


def _without_timings(report: bytes) -> bytes:
    return b"\n".join(line.split(b"...")[0] for line in report.splitlines())


def _amalgamation(sqlite: Path) -> Path:
    folder = sqlite / "amalgamation"
    if not (folder / "sqlite3.c").exists():
        folder.mkdir(exist_ok=True)
        subprocess.run(["../configure"], cwd=folder, capture_output=True, check=True)
        subprocess.run(["make", "sqlite3.c"], cwd=folder, capture_output=True, check=True)
    return folder


def _corpus(sqlite: Path) -> Path:
    """8 MB of C and Tcl, for the compressors."""
    corpus = WORK / "corpus"
    if not corpus.exists():
        files = sorted(path for pattern in ("src/*.c", "ext/**/*.c", "test/*.test") for path in sqlite.glob(pattern))
        corpus.write_bytes(b"".join(path.read_bytes() for path in files)[: 8 << 20])
    return corpus


def programs() -> list[Program]:
    lua, bzip2, lz4, sqlite = (source_of(name, WORK / "sources") for name in ("lua5.4", "bzip2", "lz4", "sqlite3"))
    amalgamation, corpus = _amalgamation(sqlite), _corpus(sqlite)
    bzip2_parts = "blocksort huffman crctable randtable compress decompress bzlib bzip2".split()
    return [
        Program(
            "lua",
            sorted(path for path in (lua / "src").glob("*.c") if path.name != "luac.c"),
            ["-DLUA_USE_LINUX", f"-I{_lua_headers()}", "-lm", "-ldl"],
            [[HERE / "mixed.lua", "2"]],
        ),
        Program("bzip2", [bzip2 / f"{part}.c" for part in bzip2_parts], [], [["-c", corpus], ["-dc", "out0"]]),
        Program(
            "lz4",
            sorted([*(lz4 / "lib").glob("*.c"), *(lz4 / "programs").glob("*.c")]),
            [f"-I{lz4 / 'lib'}"],
            [["-qc9", corpus], ["-qc1", "-m", *[corpus] * 4], ["-qdcm", *["out1"] * 3]],
        ),
        Program(
            "sqlite",
            [amalgamation / "sqlite3.c", sqlite / "test" / "speedtest1.c"],
            [f"-I{amalgamation}", "-lm"],
            [["--memdb", "--size", "30", "--verify"]],
        ),
        Program("loops", [HERE / "loops.c"], [], [[]]),
    ]


def _lua_headers() -> Path:
    """Debian's luaconf.h includes a header that its packaging generates."""
    folder = WORK / "include"
    folder.mkdir(exist_ok=True)
    (folder / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"\n')
    return folder
