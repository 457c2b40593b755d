"""Measures footpath beside its peers in one run, and prints the results as Markdown."""

import argparse
import os
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import everyday
import machine
import optimizing
import sampling
from advice import measure_advice
from agreement import compare_with_source_coverage
from crashes import inspect_crashes
from differences import compare_runs_of_lua
from faults import locate_faults, measure_many_runs
from growth import measure_growth
from libraries import compare_linking
from on_aarch64 import measure_aarch64
from overhead import compare_tools
from pages import measure_pages
from programs import WORK, Program, programs, progress, record
from resources import measure_resources
from selection import measure_selection
from solving import audit, solve_projects
from speculation import measure_speculation
from suites import compare_suites
from traces import measure_traces
from traps import measure_suite, measure_traps
from with_gcc import compare_with_clang, measure_gcc

MEASURES = "\n| measure | result |\n|---|---|"


@dataclass(frozen=True)
class Job:
    chosen: Sequence[Program]
    known: dict[str, Program]
    rounds: int
    with_peers: bool


def overhead(job: Job) -> None:
    compare_tools(job.chosen, job.rounds, job.with_peers)


def gcc(job: Job) -> None:
    measure_gcc([program for program in job.chosen if program.name != "loops"], job.rounds, job.with_peers)


def compilers(job: Job) -> None:
    compare_with_clang([program for program in job.chosen if program.name != "loops"])


def aarch64(job: Job) -> None:
    measure_aarch64([program for program in job.chosen if program.name != "loops"])


def libraries(job: Job) -> None:
    compare_linking(job.known["lua"], job.rounds)


def traces(job: Job) -> None:
    measure_traces(job.chosen, job.rounds, job.with_peers)


def optimize(job: Job) -> None:
    real = [program for program in job.chosen if program.name != "loops"]
    optimizing.measure_programs(real, job.rounds, job.with_peers)


def kernels(job: Job) -> None:
    optimizing.measure_kernels(job.rounds)


def speculation(job: Job) -> None:
    measure_speculation(job.known, job.rounds)


def time(job: Job) -> None:
    real = [program for program in job.chosen if program.name != "loops"]
    sampling.compare_phases()
    sampling.compare_with_perf(real, job.rounds)
    sampling.measure_cost(real, job.rounds)


def use(job: Job) -> None:
    sqlite = record(job.known["sqlite"])
    print(MEASURES)
    everyday.measure_reading(sqlite)
    everyday.measure_many_functions()
    everyday.measure_threads(job.rounds)
    everyday.measure_short_lives()
    everyday.measure_an_edit(job.known["lua"])


def page(job: Job) -> None:
    measure_pages(job.known["sqlite"], job.rounds)


def growth(job: Job) -> None:
    measure_growth(job.known["sqlite"])


def solve(job: Job) -> None:
    solve_projects()


def audits(job: Job) -> None:
    print(MEASURES)
    for program in job.chosen:
        audit(record(program))


def selection(job: Job) -> None:
    measure_selection(job.rounds)


def advice(_: Job) -> None:
    measure_advice()


def spectra(job: Job) -> None:
    print(MEASURES)
    compare_runs_of_lua(job.known["lua"])
    measure_many_runs()
    locate_faults()


def emulation(job: Job) -> None:
    machine.measure_emulation(job.chosen, job.rounds)
    machine.compare_with_perf(job.rounds)


def traps(job: Job) -> None:
    measure_traps([program for program in job.chosen if program.name != "loops"], job.rounds)
    measure_suite(job.rounds)


def samples(job: Job) -> None:
    # Lua's branches depend on its addresses, so two of its runs cannot be compared.
    steady = [program for program in job.chosen if program.name in ("bzip2", "lz4", "sqlite")]
    machine.measure_sampling(steady)
    machine.compare_growth(steady)
    machine.compare_with_probes(steady)


def crashes(_: Job) -> None:
    inspect_crashes()


def suites(_: Job) -> None:
    compare_suites()


def resources(job: Job) -> None:
    print(MEASURES)
    measure_resources(job.rounds)


def agreement(job: Job) -> None:
    print("\n| against clang's source coverage | functions | statements | differ |\n|---|---:|---:|---:|")
    for program in job.chosen:
        progress(f"comparing counts: {program.name}")
        print(f"| {program.name} | {' | '.join(f'{count:,}' for count in compare_with_source_coverage(program))} |")


PARTS: dict[str, Callable[[Job], None]] = {
    part.__name__: part
    for part in (overhead, gcc, compilers, libraries, traces, optimize, kernels, speculation, emulation, samples,
                 crashes, time, use, page, resources, suites, growth, solve, audits, selection, advice, spectra,
                 agreement, aarch64, traps)
}


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("programs", nargs="*", help="the programs, as the tables name them (default: all)")
    parser.add_argument("--only", action="append", choices=PARTS, help="print only this part; may repeat")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each build; the median counts (default: 7)")
    parser.add_argument("--no-peers", action="store_true", help="measure only footpath's modes and plain clang")
    options = parser.parse_args()
    os.environ.pop("FOOTPATH_DATA", None)
    WORK.mkdir(parents=True, exist_ok=True)
    known = {program.name: program for program in programs()}
    if unknown := set(options.programs) - set(known):
        parser.error(f"there is no program {unknown.pop()}")
    job = Job([known[name] for name in options.programs or known], known, options.rounds, not options.no_peers)

    print(f"{processor()}, {os.cpu_count()} cores; the median of {options.rounds} runs.")
    for name in options.only or PARTS:
        PARTS[name](job)


if __name__ == "__main__":
    main()
