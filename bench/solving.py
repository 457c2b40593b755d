"""What `solve` makes of real code: cJSON with its own tests, and the paths that the benchmark's programs ran."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from debian import source_of
from programs import BIN, FOOTPATH, WORK, Program, ask, measure


def audit(program: Program) -> None:
    result = ask(FOOTPATH.folder(program), "solve", program.name, "--audit")
    share = f"{result['refuted']} of {result['examined']:,}; on {result['cut_short']:,} more it met a limit"
    print(f"| paths that ran in {program.name} and can be proved impossible | {share} |")


def _tested_cjson() -> Path:
    folder = WORK / "cjson"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source_of("cjson", WORK / "sources"), folder)
    for command in (
        ["cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_C_COMPILER={BIN / 'footpath-cc'}"],
        ["cmake", "--build", "build"],
        [str(BIN / "footpath"), "run", "--", "ctest", "--test-dir", "build"],
    ):
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return folder


def _path_coverage(folder: Path, *options: str) -> str:
    paths = ask(folder, "cover", "--include", "cJSON.c", *options)["totals"]["paths"]
    return f"{paths['covered']:,} of {int(paths['total']):,}; {paths['percent']:.1f}%"


def solve_cjson() -> None:
    folder = _tested_cjson()
    before = _path_coverage(folder)
    arguments = "solve build/libcjson.so --tests more.c --jobs=2 --json".split()
    seconds = measure([BIN / "footpath", *arguments], folder, folder / "solved.json").seconds
    result = json.loads((folder / "solved.json").read_text())
    found, impossible = result["totals"]["feasible"] - result["totals"]["ran"], result["totals"]["infeasible"]
    missed = found + impossible + result["totals"]["unknown"]
    measure([BIN / "footpath-cc", "-std=c89", "-w", "-fsanitize=address", "more.c", "-lm"], folder, Path(os.devnull))
    measure(["./a.out"], folder, Path(os.devnull))
    ran = ask(folder, "solve", "build/libcjson.so")["totals"]["ran"] - result["totals"]["ran"]
    print(f"| `solve` on cJSON, two jobs | {seconds:.0f} s |")
    verdicts = f"{impossible:,} impossible, {found:,} feasible: {(found + impossible) / missed:.0%}"
    print(f"| the {missed:,} paths that its tests miss | {verdicts} |")
    tests = f"{result['tests'][0]['tests']}, which take {ran} new paths"
    print(f"| tests written, and clean under AddressSanitizer | {tests} |")
    print(f"| `cJSON.c`'s paths, and the mean score, before | {before} |")
    print(f"| after those tests | {_path_coverage(folder)} |")
    print(f"| the same, with `--use-verdicts` | {_path_coverage(folder, '--use-verdicts')} |")
