"""What `diff` makes of Lua, whose runs differ with their addresses and hash seeds."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from programs import BIN, FOOTPATH, HERE, WORK, Command, Program, ask

REPEATS = 5
HASH_LOOP = "  for (; l > 0; l--)\n    h ^= ((h<<5) + (h>>2) + cast_byte(str[l - 1]));\n"
SLOWER = "  for (volatile size_t i = 0; i < 8 * l; i++) {}\n" + HASH_LOOP


def _build(lua: Program, folder: Path) -> None:
    flags = [flag for flag in lua.flags if "makeseed" not in flag]
    sources = [source.name for source in lua.sources]
    subprocess.run([*FOOTPATH.command(lua), "-O2", "-w", "-o", "lua", *sources, *flags], cwd=folder, check=True)


def _record(folder: Path, label: str, divisor: int, repeats: int = REPEATS) -> None:
    script = f"for i = 1, 100 do math.fmod(i, {divisor} - 2) end"
    command: Command = [BIN / "footpath", "run", "--label", label, "--", "./lua", "-e", script, HERE / "mixed.lua"]
    for _ in range(repeats):
        subprocess.run(command, cwd=folder, capture_output=True, check=True)


def _print_row(title: str, result: Any) -> None:
    first = [f"; the first is in `{finding['function']}`" for finding in result["findings"][:1]]
    print(f"| findings of `diff` on lua: {title} | {result['finding_count']}{''.join(first)} |")


def compare_runs_of_lua(lua: Program) -> None:
    folder = WORK / "differences"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(lua.sources[0].parent, folder)
    _build(lua, folder)
    for label in "one", "two":
        _record(folder, label, 9, repeats=1)
    for label, divisor in ("a", 9), ("b", 9), ("c", 1):
        _record(folder, label, divisor)
    _print_row("one run a side of one script", ask(folder, "diff", "--label=one", "--label=two"))
    _print_row("five runs a side", ask(folder, "diff", "--label=a", "--label=b"))
    _print_row("with another divisor for `math.fmod`", ask(folder, "diff", "--label=a", "--label=c"))
    source = folder / "lstring.c"
    source.write_text(source.read_text().replace(HASH_LOOP, SLOWER))
    _build(lua, folder)
    _record(folder, "slow", 9)
    by_work = ask(folder, "diff", "--label=a", "--label=slow", "--by=work")
    _print_row("`--by work`, with a loop added to `luaS_hash`", by_work)
