"""What `solve` makes of real code: cJSON with its own tests, and the paths that the benchmark's programs ran."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from checkouts import CJSON, LIBYAML, TINYXML2, Checkout
from mutants import mutants_of
from programs import BIN, FOOTPATH, Program, ask, measure, progress

MUTANTS = 60


def audit(program: Program) -> None:
    result = ask(FOOTPATH.folder(program), "solve", program.name, "--audit")
    share = f"{result['refuted']} of {result['examined']:,}; on {result['cut_short']:,} more it met a limit"
    print(f"| paths that ran in {program.name} and can be proved impossible | {share} |")


def _lines_run(folder: Path) -> set[tuple[str, int]]:
    export = [str(BIN / "footpath"), "export", "lcov", "-o", "-"]
    records = subprocess.run(export, cwd=folder, capture_output=True, text=True, check=True).stdout.split("SF:")[1:]
    return {(one.split("\n")[0], int(line)) for one in records for line in re.findall(r"^DA:(\d+),[1-9]", one, re.M)}


def _passes(folder: Path, file: str, *flags: str, compiler: str = "") -> bool:
    """Builds a file of tests with the command in its first comment, and runs it."""
    wrapper, *command = shlex.split(re.findall(r"Build it alone: (.*)", (folder / file).read_text())[0])
    compiler = compiler + "++" * wrapper.endswith("++") + "-19" if compiler else str(BIN / wrapper)
    command = [compiler, *(file if word == "THIS_FILE" else word for word in command), *flags, "-o", "generated"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return not subprocess.run(["timeout", "5", "./generated"], cwd=folder, capture_output=True).returncode


def _mutants_killed(folder: Path, tests: list[dict[str, str]], new_lines: set[tuple[str, int]]) -> str:
    """Each source has its share of the mutants, on the lines that only the new tests run."""
    killed = tried = 0
    for written in tests:
        source = Path(written["source"])
        text = source.read_text()
        lines = {line for file, line in new_lines if file == str(source)}
        left = round(MUTANTS * len(lines) / len(new_lines))
        files = [written["file"], *(other["file"] for other in tests if other is not written)]
        files = [file for file in files if source.name in (folder / file).read_text()]
        for mutant in mutants_of(text, lines, 1):
            if not left:
                break
            source.write_text(mutant.apply(text))
            try:
                killed += not all(_passes(folder, file, "-w", compiler="clang") for file in files)
                tried, left = tried + 1, left - 1
            except subprocess.CalledProcessError:
                pass
        source.write_text(text)
    return f"{killed} of {tried}"


def _solve(checkout: Checkout) -> str:
    folder = checkout.recorded()
    before, lines_before = ask(folder, "cover", "--include", checkout.code)["totals"]["branches"], _lines_run(folder)
    first = "more.cpp" if checkout is TINYXML2 else "more.c"
    command = [str(BIN / "footpath"), "solve", f"build/{checkout.library}", "--tests", first, "--jobs=2", "--json"]
    seconds = measure(command, folder, folder / "solved.json").seconds
    result = json.loads((folder / "solved.json").read_text())
    own = next(one for one in json.loads((folder / "build/compile_commands.json").read_text()))["command"]
    warnings = ["-Wall", "-Wextra", *re.findall(r"(?<= )-(?:W|pedantic)\S*", own), "-Werror"]
    for written in result["tests"]:
        if not _passes(folder, written["file"], *warnings):
            raise SystemExit(f"bench: a test in {folder / written['file']} fails")
    after = ask(folder, "cover", "--include", checkout.code)["totals"]["branches"]
    audited = ask(folder, "solve", f"build/{checkout.library}", "--audit")
    totals, total = result["totals"], before["total"]
    tried = totals["feasible"] - totals["ran"] + totals["infeasible"] + totals["unknown"]
    progress(f"seeding mutants in {checkout.package}")
    cells = (
        f"{seconds:.0f} s",
        f"{tried:,}",
        f"{totals['unknown'] / tried:.0%}",
        f"{audited['refuted']} of {audited['examined']:,}",
        f"{sum(written['tests'] for written in result['tests'])}",
        f"{before['covered'] / total:.1%}",
        f"{after['covered'] / total:.1%}",
        _mutants_killed(folder, result["tests"], _lines_run(folder) - lines_before),
    )
    return " | ".join(cells)


def solve_projects() -> None:
    print(
        "\n| project | time, two jobs | paths tried | unknown | wrongly proved | tests written | branches before "
        "| after | mutants killed |\n|---|" + "---:|" * 8
    )
    for checkout in CJSON, LIBYAML, TINYXML2:
        print(f"| {checkout.package} | {_solve(checkout)} |", flush=True)
