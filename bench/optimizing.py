"""What --footpath-mode=optimize gains, beside clang's own profile-guided build. Training uses other inputs."""

import shutil
import statistics
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from overhead import TARGETED, TRAINER, Figures, loaded_bytes, print_table, run_together, train
from programs import CLANG, HERE, PLAIN, WORK, WRAPPERS, Program, Tool, ask, build, progress

TRANSFORMS = "superblocks,hyperblocks,separation,constants,dead-code"
KERNELS = "latch", "settings", "fields", "units", "brackets", "leftovers"

CLANG_TRAINER = Tool("clang-trainer", "", CLANG, ["-fprofile-generate"])
PATH_TRAINER = Tool("path-trainer", "", WRAPPERS, ["--footpath-callees"])
PLAIN_TRAINER = Tool("plain-trainer", "", WRAPPERS)


def _file_of(trainer: Tool, name: str) -> str:
    return str(WORK / trainer.name / "{program}" / name)


def _optimized(name: str, title: str, trainer: Tool, *flags: str) -> Tool:
    guide = f"--footpath-profile={_file_of(trainer, 'footpath.data')}"
    return Tool(name, title, WRAPPERS, ["--footpath-mode=optimize", guide, *flags], "clang-guided")


GUIDED = Tool("clang-guided", "", CLANG, [f"-fprofile-use={_file_of(CLANG_TRAINER, 'all.profdata')}"], "clang-guided")
TOOLS = [
    GUIDED,
    replace(PLAIN, title="clang, with no profile", baseline=GUIDED.name),
    _optimized("optimized", "**footpath**", PATH_TRAINER),
    _optimized("weights", "without the path transforms", PATH_TRAINER, f"--footpath-without={TRANSFORMS}"),
]
OTHER_GUIDES = [
    _optimized("no-callees", "trained without `--footpath-callees`", PLAIN_TRAINER),
    _optimized("from-edges", "from an edge profile", TRAINER),
    _optimized("staged", "from edges, then targeted", TARGETED),
    Tool("exported", "clang, from `export llvm`", CLANG,
         [f"-fprofile-sample-use={_file_of(PATH_TRAINER, 'samples.txt')}"], GUIDED.name),
]


def _kernel(name: str) -> Program:
    return Program(name, [HERE / "correlated.c"], [], [[name, "2", "8000"]], [[name, "1", "100"]])


def _codecs() -> list[Program]:
    shutil.copytree("/usr/include/stb", WORK / "stb", dirs_exist_ok=True)
    flags = f"-I{WORK / 'stb'}", "-lm"
    return [
        Program(name, [HERE / "codec.c"], flags, [[name, "900", "1", rounds]], [[name, "300", "2", "1"]])
        for name, rounds in (("png", "2"), ("jpeg", "12"))
    ]


def _train_clang(program: Program) -> None:
    train(program, CLANG_TRAINER)
    folder = CLANG_TRAINER.folder(program)
    subprocess.run(["llvm-profdata-19", "merge", "-o", folder / "all.profdata", *folder.glob("*.profraw")], check=True)


def _train_paths(program: Program) -> None:
    train(program, PATH_TRAINER)
    ask(PATH_TRAINER.folder(program), "export", "llvm", "-o", "samples.txt")


def _train_in_stages(program: Program) -> None:
    for trainer in PLAIN_TRAINER, TRAINER, TARGETED:
        train(program, trainer)


def _compare(chosen: Sequence[Program], tools: Sequence[Tool], rounds: int) -> tuple[Figures, Figures]:
    times: Figures = {}
    sizes: Figures = {}
    for program in chosen:
        progress(f"optimizing {program.name}")
        trainings = [_train_clang, _train_paths, *([_train_in_stages] if len(tools) > len(TOOLS) else [])]
        with ThreadPoolExecutor(2) as pool:
            for job in [pool.submit(training, program) for training in trainings]:
                job.result()
            list(pool.map(partial(build, program), tools))
        results = [run_together(program, tools) for _ in range(rounds)]
        for tool in tools:
            sizes[tool.name, program.name] = loaded_bytes(tool.folder(program) / program.name)
            times[tool.name, program.name] = statistics.median(
                usages[tool.name].processor_seconds / usages[GUIDED.name].processor_seconds for usages in results
            )
        progress(", ".join(f"{tool.name} {times[tool.name, program.name]:.3f}" for tool in tools))
    return times, sizes


def measure_programs(chosen: Sequence[Program], rounds: int, with_peers: bool) -> None:
    chosen = [*chosen, *_codecs()]
    tools = [*TOOLS, *(OTHER_GUIDES if with_peers else [])]
    for title, figures in zip(("run time", "code size"), _compare(chosen, tools, rounds)):
        print_table(f"{title}, over `-fprofile-use`", figures, tools, [program.name for program in chosen])


def measure_kernels(rounds: int) -> None:
    for names in KERNELS, ("sieve",):
        times, _ = _compare([_kernel(name) for name in names], TOOLS, rounds)
        print_table("run time, over `-fprofile-use`", times, TOOLS, names)
