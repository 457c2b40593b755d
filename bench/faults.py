"""How often `locate` finds faults that mutation has put in six libraries, and what it costs on many runs."""

import json
import math
import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from debian import source_of
from mutants import Mutant, mutants_of
from programs import BIN, HERE, WORK, Command, ask, measure, progress
from short_runs import yaml_flags

TESTS, FAULTS_EACH, SEED = 200, 60, 1
STB = Path("/usr/include/stb")
RANKS = "paths", "branches", "lines"


@dataclass(frozen=True)
class Library:
    name: str
    source: Path
    driver: Path
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Trial:
    needs_combination: bool
    places: dict[str, float]  # By rank: that of the first suspect to name the fault's line, in the middle of its ties.
    place_by_score: float  # That for paths, if all suspects with one score are taken to tie.
    lines_named: dict[str, int]  # By the first five.


def libraries() -> list[Library]:
    cjson, lz4, mujs = (source_of(name, WORK / "sources") for name in ("cjson", "lz4", "mujs"))
    implementation = "-DSTB_SPRINTF_IMPLEMENTATION", "-xc"
    headers = WORK / "include"
    headers.mkdir(exist_ok=True)
    (headers / "stb_sprintf.h").write_text("int stbsp_snprintf(char *, int, const char *, ...);\n")
    return [
        Library("cJSON", cjson / "cJSON.c", HERE / "json_case.c"),
        Library("lz4", lz4 / "lib" / "lz4.c", HERE / "lz4_case.c"),
        Library("regexp", mujs / "regexp.c", HERE / "regexp_case.c", [str(mujs / "utf.c")]),
        Library("sprintf", STB / "stb_sprintf.h", HERE / "sprintf_case.c", [f"-I{headers}", *implementation]),
    ]


def held_out_libraries() -> list[Library]:
    """`locate` is not tuned on these."""
    zlib, yaml = (source_of(name, WORK / "sources") for name in ("zlib", "libyaml"))
    zlib_parts = [str(zlib / f"{part}.c") for part in "adler32 crc32 deflate inffast inftrees trees zutil".split()]
    yaml_parts = [str(yaml / "src" / f"{part}.c") for part in ("api", "reader")]
    return [
        Library("inflate", zlib / "inflate.c", HERE / "inflate_case.c", zlib_parts),
        Library("yaml", yaml / "src/scanner.c", HERE / "yaml_case.c", [*yaml_parts, *yaml_flags(yaml)]),
    ]


def _build(library: Library, text: str, folder: Path) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / library.source.name).write_text(text)
    others = f"--footpath-exclude={HERE}/*", f"--footpath-exclude={library.source.parent}/*"
    flags = "-w", *library.flags, f"-I{library.source.parent}", *others, "-o", "case"
    command: Command = [BIN / "footpath-cc", *flags, library.source.name, library.driver, "-lm"]
    return not subprocess.run(command, cwd=folder, capture_output=True).returncode


def _passes(folder: Path, command: Command) -> bool:
    """With addresses fixed, a mutant that reads stray memory fails the same tests each time."""
    return not subprocess.run(["setarch", "-R", *command], cwd=folder, capture_output=True).returncode


def _tests(library: Library, folder: Path, count: int) -> list[list[str]]:
    if not _build(library, library.source.read_text(), folder):
        raise SystemExit(f"bench: {library.name} does not build")
    commands = (["./case", str(seed)] for seed in range(count))
    return [[*command, subprocess.check_output(command, cwd=folder, text=True).strip()] for command in commands]


def _record(library: Library, mutant: Mutant, tests: Sequence[Command], folder: Path) -> bool:
    """Returns false unless the mutant builds, and passes some tests and fails others."""
    if not _build(library, mutant.apply(library.source.read_text()), folder):
        return False
    labels = ["pass" if _passes(folder, test) else "fail" for test in tests]
    if len(set(labels)) < 2:
        return False
    shutil.rmtree(folder / "footpath.data")
    passed = [_passes(folder, [BIN / "footpath", "run", "--label", label, *test]) for label, test in zip(labels, tests)]
    return passed == [label == "pass" for label in labels]


def _needs_combination(folder: Path, line: int) -> bool:
    """In the fault's function some path ran only in failing runs, and no single outcome or stop did."""
    functions = ask(folder, "report")["functions"]
    _, name = max((function["line"], function["name"]) for function in functions if function["line"] <= line)
    findings = ask(folder, "diff", "--label=pass", "--label=fail", "--noise", "--function", name)["findings"]
    lengths = [len(only["events"]) for finding in findings for only in finding["only"] if only["side"] == "second"]
    return min(lengths, default=0) > 1


def _place(suspects: Sequence[Any], line: int, tie: str) -> float:
    level = next((one[tie] for one in suspects if line in one["lines"]), None)
    places = [place for place, one in enumerate(suspects, 1) if one[tie] == level]
    return statistics.mean(places) if places else math.inf


def _judge(folder: Path, line: int) -> Trial:
    """A mutant that writes over its own counters has its data refused, and counts as not found."""
    if subprocess.run([BIN / "footpath", "report"], cwd=folder, capture_output=True).returncode:
        return Trial(False, dict.fromkeys(RANKS, math.inf), math.inf, dict.fromkeys(RANKS, 0))
    suspects = {rank: ask(folder, "locate", "--rank", rank)["suspects"] for rank in RANKS}
    return Trial(
        _needs_combination(folder, line),
        {rank: _place(suspects[rank], line, "rank") for rank in RANKS},
        _place(suspects["paths"], line, "group"),
        {rank: len({line for one in suspects[rank][:5] for line in one["lines"]}) for rank in RANKS},
    )


def _recorded_faults(library: Library, count: int) -> Iterator[tuple[Path, Mutant]]:
    home = WORK / "faults" / library.name
    shutil.rmtree(home, ignore_errors=True)
    tests = _tests(library, home / "original", count)
    lcov = subprocess.check_output([BIN / "footpath", "export", "lcov", "-o", "-"], cwd=home / "original", text=True)
    lines = {int(line) for line in re.findall(r"^DA:(\d+),[1-9]", lcov, re.M)}
    for number, mutant in enumerate(mutants_of(library.source.read_text(), lines, SEED)):
        folder = home / f"{number}-line-{mutant.line}"
        if _record(library, mutant, tests, folder):
            yield folder, mutant
        else:
            shutil.rmtree(folder)


def _trials(library: Library) -> list[Trial]:
    progress(f"seeding faults in {library.name}")
    return [_judge(folder, mutant.line) for folder, mutant in islice(_recorded_faults(library, TESTS), FAULTS_EACH)]


def _shares(places: Sequence[float]) -> str:
    return ", ".join(f"{statistics.mean(place <= top for place in places):.0%}" for top in (1, 5)) if places else "-"


def print_trials(groups: dict[str, list[Trial]]) -> None:
    every = [trial for trials in groups.values() for trial in trials]
    rows = {**groups, "all": every, "those that need a combination": [one for one in every if one.needs_combination]}
    columns = *RANKS, "paths, by score alone"
    print(f"\n| in the top 1, and the top 5 | faults | {' | '.join(columns)} |\n|---{'|---:' * (len(columns) + 1)}|")
    for title, trials in rows.items():
        cells = [_shares([trial.places[rank] for trial in trials]) for rank in RANKS]
        print(f"| {title} | {len(trials)} | {' | '.join(cells)} | {_shares([one.place_by_score for one in trials])} |")
    named = (f"{statistics.mean(trial.lines_named[rank] for trial in every):.0f}" for rank in RANKS)
    print(f"| mean lines that the top 5 name | | {' | '.join(named)} | |")


def locate_faults() -> None:
    with ThreadPoolExecutor() as pool:
        for chosen in libraries(), held_out_libraries():
            print_trials(dict(zip((library.name for library in chosen), pool.map(_trials, chosen))))


def measure_many_runs(count: int = 1000) -> None:
    library = libraries()[0]
    folder, _ = next(_recorded_faults(library, count))
    usage = measure([BIN / "footpath", "locate", "--json"], folder, folder / "suspects.json")
    result = json.loads((folder / "suspects.json").read_text())
    stored = sum(os.path.getsize(path) for path in (folder / "footpath.data").rglob("*") if path.is_file())
    cost = f"{usage.seconds:.2f} s, {usage.kilobytes / 1000:.0f} MB; {stored / count:,.0f} bytes a run on disk"
    print(f"| `locate` over {result['failed'] + result['passed']:,} runs of {library.name} | {cost} |")
