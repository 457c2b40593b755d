"""How often the paths from `inspect` reach the cause of a crash that mutation has put in cJSON and lz4."""

import json
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from faults import SEED, Library, libraries
from mutants import Mutant, mutants_of
from programs import BIN, WORK, progress

TESTS, CRASHES_EACH, MOST_PIECES = 100, 5, 62


def _build(library: Library, text: str, folder: Path, patience: int) -> bool:
    (folder / library.source.name).write_text(text)
    flags = "-g", "-w", f"-I{library.source.parent}", f"-DPATIENCE_MICROSECONDS={patience}", "-o", "case"
    command = ["gcc", *flags, library.source.name, str(library.driver), "-lm"]
    return not subprocess.run(command, cwd=folder, capture_output=True).returncode


def _crashing_test(folder: Path) -> int | None:
    for seed in range(TESTS):
        status = subprocess.run(["setarch", "-R", "./case", str(seed)], cwd=folder, capture_output=True).returncode
        if status:
            return seed if status == -signal.SIGSEGV else None
    return None


def _inspect(folder: Path, seed: int, *options: str) -> Any:
    command = ["setarch", "-R", str(BIN / "footpath"), "inspect", "--json", *options, "./case", str(seed)]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)


def _distance(steps: Sequence[Any], library: Library, mutant: Mutant) -> int | None:
    """The taken branches in the library's and the driver's code since the mutant's line last ran."""
    taken = 0
    for step in reversed(steps):
        taken += step["event"] not in ("line", "not taken")
        if (Path(step["file"]).name, step["line"]) == (library.source.name, mutant.line):
            return taken
    return None


def _crashes(library: Library) -> Iterator[tuple[str, int | None, bool, bool]]:
    """A deleted statement has no code for a path to reach, and a crash on the faulty line needs no path."""
    folder, source = WORK / "crashes" / library.name, library.source.read_text()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for mutant in mutants_of(source, range(source.count("\n")), SEED):
        if mutant.replacement == "(void)0;" or not _build(library, mutant.apply(source), folder, 50_000):
            continue
        seed = _crashing_test(folder)
        if seed is None:
            continue
        _build(library, mutant.apply(source), folder, 900_000)
        longest = _inspect(folder, seed, f"--pieces={MOST_PIECES}")
        if longest["signal"] != signal.SIGSEGV or longest["death"]["line"] in (0, mutant.line):
            continue
        place = f"{Path(longest['death']['file']).name}:{longest['death']['line']}"
        result = _inspect(folder, seed, f"--at={place}")
        far, concrete, fuzzy = (
            _distance(steps, library, mutant)
            for steps in (longest["fuzzy"][0]["steps"], result["concrete"], result["fuzzy"][0]["steps"])
        )
        yield f"`{library.source.name}:{mutant.line}` | `{place}`", far, concrete is not None, fuzzy is not None


def inspect_crashes() -> None:
    print("\n| cause | crash | branches between | concrete path | fuzzy path |\n|---|---|---:|---|---|")
    for library in libraries():
        progress(f"seeding crashes in {library.name}")
        for places, distance, *reach in islice(_crashes(library), CRASHES_EACH):
            verdicts = " | ".join("reaches it" if each else "no" for each in reach)
            print(f"| {places} | {'over 900' if distance is None else distance} | {verdicts} |", flush=True)
