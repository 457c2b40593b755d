"""The instructions that probes add on AArch64, counted under QEMU, and whether they find the same as on x86-64."""

import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from overhead import Figures, print_table
from programs import CLANG, FOOTPATH, HERE, WORK, WRAPPERS, Program, Tool, build, progress, run
from with_gcc import differences

TARGET = "--target=aarch64-linux-gnu"
COUNTER = WORK / "instructions.so"
PACKAGES = WORK / "arm64"
PROFILE_LIBRARY = PACKAGES / "usr/lib/llvm-19/lib/clang/19/lib/linux/libclang_rt.profile-aarch64.a"
QEMU = "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-plugin", str(COUNTER)

PLAIN = Tool("arm", "", CLANG, [TARGET], "arm", QEMU)
OURS = replace(PLAIN, name="arm-footpath", title="**footpath**", compilers=WRAPPERS)
EDGES = "-fprofile-generate", "-noprofilelib", f"-Wl,--whole-archive,{PROFILE_LIBRARY},--no-whole-archive"
TOOLS = [
    PLAIN,
    OURS,
    replace(OURS, name="arm-lse", title="footpath, with LSE", flags=[TARGET, "-march=armv8-a+lse"]),
    replace(PLAIN, name="arm-edges", title="clang `-fprofile-generate`", flags=[TARGET, *EDGES]),
]
NATIVE = replace(FOOTPATH, name="arm-peer")


def _instructions(program: Program, tool: Tool) -> tuple[int, str]:
    build(program, tool)
    _, digest = run(program, tool)
    counts = tool.folder(program) / "instructions.txt"
    return sum(map(int, counts.read_text().split())) if tool.launcher else 0, digest


def measure_aarch64(chosen: Sequence[Program]) -> None:
    """It runs the training inputs, which are shorter. A count has no noise."""
    if not PROFILE_LIBRARY.exists():
        subprocess.run([HERE.parent / "scripts/unpack-arm64", PACKAGES, "libclang-rt-19-dev"], check=True)
    subprocess.run(
        [CLANG[0], "-shared", "-fPIC", f"-I{HERE}/../src", HERE / "instructions.c", "-o", COUNTER], check=True
    )
    figures: Figures = {}
    rows = []
    for program in (replace(program, runs=program.training) for program in chosen):
        progress(f"counting the instructions of {program.name}")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(partial(_instructions, program), [*TOOLS, NATIVE]))
        if len({digest for _, digest in results[: len(TOOLS)]}) > 1:
            raise SystemExit(f"bench: {program.name} prints something else with probes")
        figures |= {(tool.name, program.name): count for tool, (count, _) in zip(TOOLS, results)}
        rows.append(f"| {program.name} | {differences(NATIVE.folder(program), OURS.folder(program))} |")
    print_table("instructions over plain", figures, TOOLS, [program.name for program in chosen])
    print("\n| against x86-64 | lines | differ | lines with branches | differ | functions that ran | paths differ |")
    print("|---" + "|---:" * 6 + "|", *rows, sep="\n")
