"""Whether `tests --diff` chooses every test that a change breaks, and what recording each test apart costs."""

import difflib
import random
import re
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from checkouts import JANSSON, YAML_CPP, Checkout
from mutants import NOT_CODE, Mutant, mutants_of
from programs import BIN, ask, progress

# How many of each kind. The others are rarer in a project, so any that it lacks are made up with code.
KINDS = {"macro": 12, "type": 8, "global": 10, "build file": 4, "code": 66}
FLAGS = "-DNDEBUG", "-funsigned-char", "-fshort-enums", "-ffast-math"
MEMBER = re.compile(r"^\s+(?:std::)?(size_t|int|unsigned|uint32_t|double) \w+;", re.M)
MACRO_VALUE = re.compile(r"^#\s*define \w+(?:\([^)]*\))? .*?(?<![\w.])(\d+)(?![\w.])", re.M)
GLOBAL = re.compile(r"^(?:static |const )[^(){};]*=[^;]*;", re.M)
VALUE = re.compile(r"(?<![\w.\\])\d+(?![\w.])|(?<=[\"' ]0x)[0-9a-fA-F]+|(?<=\")[a-zA-Z]")


@dataclass(frozen=True)
class Change:
    kind: str
    file: str
    mutant: Mutant


def _changes_in(file: str, text: str) -> Iterator[Change]:
    for mutant in mutants_of(text, range(len(text)), 1):
        yield Change("code", file, mutant)
    for found in MACRO_VALUE.finditer(text):
        yield Change("macro", file, Mutant(0, *found.span(1), str(int(found[1]) + 1)))
    for found in MEMBER.finditer(NOT_CODE.sub(lambda found: " " * len(found[0]), text)):
        yield Change(
            "type", file, Mutant(0, found.start() + len(found[0]) - len(found[0].lstrip()), found.end(1), "char")
        )
    for definition in GLOBAL.finditer(text):
        for found in list(VALUE.finditer(text, text.index("=", definition.start()), definition.end()))[:8]:
            yield Change("global", file, Mutant(0, *found.span(), "2" if found[0] == "1" else "1"))


def _seeded_changes(checkout: Checkout, folder: Path) -> list[Change]:
    sources = [path for path in sorted(folder.glob(checkout.code)) if path.suffix in (".c", ".cpp", ".h")]
    changes = [change for path in sources for change in _changes_in(str(path.relative_to(folder)), path.read_text())]
    for flag in FLAGS:
        line = f"cmake_language(DEFER CALL target_compile_options {checkout.package} PRIVATE {flag})\n"
        changes.append(Change("build file", "CMakeLists.txt", Mutant(0, 0, 0, line)))
    random.Random(1).shuffle(changes)
    return sorted(changes, key=lambda change: list(KINDS).index(change.kind))


def _passes(checkout: Checkout, folder: Path, labels: Sequence[str]) -> bool:
    if not labels:
        return True
    if checkout.suite[0] == "ctest":
        selection = ["--timeout", "5", "--stop-on-failure", "-I", ",".join(["0", "0", "0", *_numbers(folder, labels)])]
    else:
        (folder / "flags").write_text(f"--gtest_fail_fast\n--gtest_filter={':'.join(labels)}\n")
        selection = ["--gtest_flagfile=flags"]
    done = subprocess.run(
        ["timeout", "20", *checkout.suite, *selection],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    return not done.returncode


def _numbers(folder: Path, labels: Sequence[str]) -> list[str]:
    listed = subprocess.run(["ctest", "--test-dir", "build", "-N"], cwd=folder, capture_output=True, text=True).stdout
    numbers = {name: number for number, name in re.findall(r"#(\d+): (\S+)", listed)}
    return [numbers[label] for label in labels]


def _labels(answer: dict[str, list[dict[str, str]]]) -> list[str]:
    return [test["label"] for test in answer["tests"] if test["runner"]]


def _try_changes(checkout: Checkout, recorded: Path, plain: Path) -> str:
    everything = [run["label"] for run in ask(recorded, "runs", "--all")["runs"] if run["label"]]
    shares: dict[str, list[float]] = {kind: [] for kind in KINDS}
    broken = missed = 0
    for change in _seeded_changes(checkout, plain):
        done = sum(len(own) for own in shares.values())
        if done == 100 or (change.kind != "code" and len(shares[change.kind]) == KINDS[change.kind]):
            continue
        old = (plain / change.file).read_text()
        new = change.mutant.apply(old)
        (plain / change.file).write_text(new)
        if not subprocess.run(["ninja", "-C", "build"], cwd=plain, capture_output=True).returncode:
            diff = difflib.unified_diff(
                old.splitlines(True), new.splitlines(True), f"a/{change.file}", f"b/{change.file}"
            )
            (recorded / "change.diff").write_text("".join(diff))
            chosen = _labels(ask(recorded, "tests", "--diff", "change.diff"))
            shares[change.kind].append(len(chosen) / len(everything))
            broken += not _passes(checkout, plain, chosen)
            if not _passes(checkout, plain, sorted(set(everything) - set(chosen))):
                progress(f"a failing test was left out:\n{(recorded / 'change.diff').read_text()}")
                missed += 1
        (plain / change.file).write_text(old)
    kinds = "; ".join(f"{kind} {statistics.mean(own):.0%} ({len(own)})" for kind, own in shares.items() if own)
    mean = statistics.mean(share for own in shares.values() for share in own)
    return f"{len(everything):,} | {broken} | {missed} | {mean:.0%} | {kinds}"


def _seconds(command: Sequence[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def _cost(checkout: Checkout, recorded: Path, plain: Path, rounds: int) -> str:
    times = []
    for _ in range(rounds):
        shutil.rmtree(recorded / "footpath.data")
        whole = _seconds([str(BIN / "footpath"), "run", "--", *checkout.suite], recorded)
        shutil.rmtree(recorded / "footpath.data")
        apart = _seconds([str(BIN / "footpath"), "run", "--each-test", "--", *checkout.suite], recorded)
        times.append((_seconds(checkout.suite, plain), whole, apart))
    bare, whole, apart = (statistics.median(column) for column in zip(*times))
    return f"{bare:.2f} s | {apart / whole:.2f} | {apart / bare:.2f}"


def measure_selection(rounds: int) -> None:
    print(
        "\n| project | its suite | each test apart, over one run | over no probes | tests | changes that break some "
        "| that break one left out | tests chosen | by kind of change |\n|---|" + "---:|" * 7 + "---|"
    )
    for checkout in JANSSON, YAML_CPP:
        recorded, plain = checkout.recorded(), checkout.build(with_probes=False)
        cost = _cost(checkout, recorded, plain, rounds)
        progress(cost)
        print(f"| {checkout.package} | {cost} | {_try_changes(checkout, recorded, plain)} |", flush=True)
