"""Builds real projects with footpath and with clang's source coverage, runs their own tests, and compares the reports.

Exits with 1 if a function, line, branch or condition differs for a cause that the manual does not give, or genhtml
complains.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from conditions import MCDC_FLAGS, Verdict, compare_conditions, read_our_ratios  # noqa: E402
from debian import source_of  # noqa: E402
from differences import Cause, Comparison, Difference  # noqa: E402
from projects import PROJECTS, Project, build_and_test  # noqa: E402
from reports import OurFile, PeerFile, read_ours, read_peers  # noqa: E402

BUILD = Path(__file__).resolve().parents[2] / "build"
WORK = BUILD / "agree"
# With its counters in the file, as footpath's are, it too counts static destructors and processes that abort.
PEER_FLAGS = "-w -gline-tables-only -fprofile-instr-generate -fcoverage-mapping -mllvm -runtime-counter-relocation"


def compare(ours: dict[Path, OurFile], peers: dict[Path, PeerFile]) -> list[Difference]:
    unrun = {symbol for file in ours.values() for each in file.functions if not each.has_run for symbol in each.symbols}
    found: list[Difference] = []
    for path, peer in sorted(peers.items()):
        comparison = Comparison(path, ours.get(path, OurFile()), peer)
        found += [*comparison.functions(unrun), *comparison.lines(), *comparison.branches()]
    return found


def complaints_of(genhtml: str, folder: Path) -> str:
    """The export is made as a user who has this genhtml would make it."""
    path = {"PATH": f"{Path(genhtml).parent.resolve()}:{os.environ['PATH']}"} if "/" in genhtml else {}
    export: list[str | Path] = [BUILD / "bin/footpath", "export", "lcov", "-o", "genhtml.info"]
    subprocess.run(export, cwd=folder, env=os.environ | path, capture_output=True, check=True)
    command = [genhtml, "--quiet", "--branch-coverage", "-o", "html", "genhtml.info"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stderr or (f"it exited with {done.returncode}" if done.returncode else "")


def check(project: Project, options: argparse.Namespace) -> bool:
    source = source_of(project.package, BUILD / "bench" / "sources").resolve()
    mine, theirs = WORK / project.name / "footpath", WORK / project.name / "llvm-cov"
    if not (options.keep and theirs.exists()):
        variables = {"LLVM_PROFILE_FILE": f"{theirs}/raw/%p-%m%c.profraw"}
        build_and_test(project, source, theirs, ("clang-19", "clang++-19"), PEER_FLAGS, variables)
    if not (options.keep and mine.exists()):
        compilers = BUILD / "bin/footpath-cc", BUILD / "bin/footpath-c++"
        build_and_test(project, source, mine, compilers, "-w", {"FOOTPATH_DATA": f"{mine}/footpath.data"})
    peers = {path: file for path, file in read_peers(theirs).items() if path.is_relative_to(source) and file.lines}
    if not peers:
        raise SystemExit(f"agree: llvm-cov reports no file under {source}, so there is nothing to compare")
    differences = compare(read_ours(BUILD / "bin/footpath", mine), peers)

    listing = WORK / project.name / "differences.txt"
    listing.write_text("".join(f"{d.path}:{d.line}: {d.kind}: {d.what}: {d.cause.value}\n" for d in differences))
    compared = [sum(len(getattr(file, kind)) for file in peers.values()) for kind in ("functions", "lines", "branches")]
    causes = Counter(difference.cause for difference in differences)
    cells = (f"{number:,}" for number in (*compared, *(causes[cause] for cause in Cause)))
    print(f"| {project.name} | {' | '.join(cells)} |")
    if causes[Cause.UNEXPLAINED]:
        print(f"agree: see the unexplained differences in {listing}", file=sys.stderr)
    complaints = [f"agree: {name} says: {text}" for name in options.genhtml if (text := complaints_of(name, mine))]
    print(*complaints, sep="\n", end="", file=sys.stderr)
    return not causes[Cause.UNEXPLAINED] and not complaints


def check_mcdc(project: Project, options: argparse.Namespace) -> bool:
    source = source_of(project.package, BUILD / "bench" / "sources").resolve()
    mine, theirs = WORK / project.name / "footpath", WORK / project.name / "llvm-cov-mcdc"
    if not (options.keep and theirs.exists()):
        variables = {"LLVM_PROFILE_FILE": f"{theirs}/raw/%p-%m.profraw"}
        build_and_test(project, source, theirs, ("clang-19", "clang++-19"), MCDC_FLAGS, variables)
    rows = compare_conditions(read_our_ratios(BUILD / "bin/footpath", mine), theirs, source)
    listing = WORK / project.name / "conditions.txt"
    listing.write_text("".join(f"{path}: {symbol}: {ours} against {peers}: {verdict.value}\n"
                               for (path, symbol), ours, peers, verdict in rows if verdict != Verdict.EQUAL))
    verdicts = Counter(row[3] for row in rows)
    equal = [ours for _, ours, _, verdict in rows if verdict == Verdict.EQUAL]
    print(f"| {project.name} | {' | '.join(f'{verdicts[verdict]:,}' for verdict in Verdict)} | "
          f"{sum(shown for shown, _ in equal):,} of {sum(total for _, total in equal):,} |", flush=True)
    if verdicts[Verdict.UNEXPLAINED]:
        print(f"agree: see the unexplained differences in {listing}", file=sys.stderr)
    return bool(equal) and not verdicts[Verdict.UNEXPLAINED]


def main() -> int:
    known = {project.name: project for project in PROJECTS}
    parser = argparse.ArgumentParser(prog="scripts/agree", description=__doc__)
    parser.add_argument("projects", nargs="*", help=f"{', '.join(known)} (default: all)")
    parser.add_argument("--genhtml", action="append", default=["genhtml"], metavar="PROGRAM",
                        help="also give the export to this genhtml, such as that of a checkout of lcov 2; may repeat")
    parser.add_argument("--keep", action="store_true", help="use the builds and the data that are there")
    options = parser.parse_args()
    if unknown := set(options.projects) - set(known):
        parser.error(f"there is no project {unknown.pop()}")
    print(f"| project | functions | lines | branches | {' | '.join(cause.value for cause in Cause)} |")
    print("|---|" + "---:|" * (3 + len(Cause)), flush=True)
    results = [check(known[name], options) for name in options.projects or known]
    verdicts = " | ".join(verdict.value for verdict in Verdict)
    print(f"\n| MC/DC, by function | {verdicts} | conditions shown, where equal |")
    print("|---|" + "---:|" * (1 + len(Verdict)), flush=True)
    results += [check_mcdc(known[name], options) for name in options.projects or known]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
