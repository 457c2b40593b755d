"""What idle threads and forked workers take, in a program of many files."""

import shutil
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from programs import FOOTPATH, HERE, PLAIN, WORK, Program, Tool, build, progress

FILES = 2000


def _build(tool: Tool) -> Program:
    folder = WORK / "parts" / tool.name
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, FILES):
        text = f"int part{number}(int x) {{ return x > {number} ? x / 3 : x + {number}; }}\n"
        (folder / f"part{number}.c").write_text(text)

    def compile_some(first: int) -> None:
        names = [f"part{number}.c" for number in range(first, FILES, 2)]
        subprocess.run([tool.compilers[0], "-O2", "-c", *names], cwd=folder, check=True)

    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_some, (1, 2)))
    program = Program("idlers", [HERE / "idlers.c"], ["-pthread"], [])
    build(replace(program, sources=[*program.sources, *folder.glob("*.o")]), tool)
    return program


def _run(program: Program, tool: Tool, kind: str, count: int) -> tuple[float, float, int]:
    """Returns the seconds to start them all, and then the KiB of address space and of disk."""
    folder = tool.folder(program)
    shutil.rmtree(folder / "footpath.data", ignore_errors=True)
    seconds, addresses = subprocess.check_output([f"./{program.name}", kind, str(count)], cwd=folder).split()
    disk = sum(path.stat().st_blocks for path in folder.glob("footpath.data/slots/*")) // 2
    return float(seconds), float(addresses), disk


def measure_resources(rounds: int) -> None:
    progress(f"building a program of {FILES} files")
    program, _ = _build(PLAIN), _build(FOOTPATH)
    few, many = ([_run(program, tool, "threads", count) for tool in (PLAIN, FOOTPATH)] for count in (100, 10000))
    addresses = (many[1][1] - few[1][1] - many[0][1] + few[0][1]) / 9900
    print(f"| an idle thread in a program of {FILES:,} files: address space over plain | {addresses:.0f} KiB |")
    print(f"| its disk | {(many[1][2] - few[1][2]) / 9900:.0f} KiB |")
    print(f"| starting 10,000 threads, over plain | {many[1][0] / many[0][0]:.1f}× |")
    for tool in PLAIN, FOOTPATH:
        ratios = (_run(program, tool, "forks", 1000)[0] / _run(program, tool, "forks", 100)[0] for _ in range(rounds))
        print(f"| forking 1,000 workers that stay, over 100: {tool.name} | {statistics.median(ratios):.1f}× |")
