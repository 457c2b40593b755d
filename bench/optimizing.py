"""What --footpath-mode=optimize gains, beside clang's own profile-guided build. Training uses other inputs."""

import json
import shutil
import statistics
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from debian import source_of
from overhead import TARGETED, TRAINER, Figures, loaded_bytes, print_table, run_together, train
from programs import CLANG, HERE, PLAIN, WORK, WRAPPERS, Command, Program, Tool, ask, progress, run
from short_runs import for_cjson, for_jansson, held_out_programs, library_programs, records

BOLT = "/usr/lib/llvm-19/bin/llvm-bolt"
TRANSFORMS = "contexts,superblocks,hyperblocks,separation,constants,dead-code"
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
    _optimized("untransformed", "without the path transforms", PATH_TRAINER, f"--footpath-without={TRANSFORMS}"),
]
BOLTED = replace(GUIDED, name="bolted", title="clang's, then BOLT")
NOISE = replace(GUIDED, name="again", title="noise: clang's, in other orders")
BESIDE_PROGRAMS = [BOLTED, NOISE]
OTHER_GUIDES = [
    _optimized("weights", "nor the layout", PATH_TRAINER, f"--footpath-without={TRANSFORMS},layout"),
    _optimized("no-callees", "trained without `--footpath-callees`", PLAIN_TRAINER),
    _optimized("from-edges", "from an edge profile", TRAINER),
    _optimized("staged", "from edges, then targeted", TARGETED),
    Tool(
        "exported",
        "clang, from `export llvm`",
        CLANG,
        [f"-fprofile-sample-use={_file_of(PATH_TRAINER, 'samples.txt')}"],
        GUIDED.name,
    ),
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


def _with_inputs(inputs: dict[str, tuple[Sequence[Command], Sequence[Command]]]) -> list[Program]:
    """Each name has its runs, and then its training."""
    known = {program.name: program for program in (*library_programs(), *held_out_programs())}
    return [replace(known[name], runs=runs, training=training) for name, (runs, training) in inputs.items()]


def _libraries() -> list[Program]:
    corpus, lesson, large, small = WORK / "corpus", WORK / "lesson", records(60000, seed=2), records(3000, seed=3)
    part, sample = WORK / "corpus-part", WORK / "lesson-part"
    part.write_bytes(corpus.read_bytes()[: 1 << 19])
    sample.write_bytes(lesson.read_bytes()[-131072:])
    return _with_inputs(
        {
            "zlib": ([["-c", corpus], ["-c", "-d", "out0"]] * 2, [["-c", lesson], ["-c", "-d", "out0"]]),
            "brotli": ([["-c", "-q", "9", corpus], ["-dc", "out0"]], [["-c", "-q", "9", lesson], ["-dc", "out0"]]),
            "zopfli": ([["--i3", "-c", part]], [["--i3", "-c", sample]]),
            "gsm": ([["-lc", corpus]] * 2, [["-lc", lesson]]),
            "libyaml": ([[large]] * 2, [[small]]),
            "jsoncpp": ([["--json-writer", "StyledWriter", large]], [["--json-writer", "StyledWriter", small]]),
            "yajl": ([[large]] * 4, [[small]]),
        }
    )


def _as_xml(document: Path) -> Path:
    root = ElementTree.Element("records")
    for item in json.loads(document.read_text()):
        element = ElementTree.SubElement(root, "record", id=str(item["id"]), name=item["name"])
        for size in item["sizes"]:
            ElementTree.SubElement(element, "size").text = str(size)
    ElementTree.ElementTree(root).write(document.with_suffix(".xml"))
    return document.with_suffix(".xml")


def _held_out() -> list[Program]:
    """Nothing in the optimiser was tuned on these."""
    sqlite, yaml = (source_of(name, WORK / "sources") for name in ("sqlite3", "yaml-cpp"))
    large, small = records(40000, seed=4), records(3000, seed=5)
    lemon = "-q", "-d.", f"-T{sqlite}/tool/lempar.c"
    parser = [*sorted((yaml / "src").glob("*.cpp")), yaml / "util/parse.cpp"]
    return [
        *_with_inputs(
            {
                "lemon": ([[*lemon, sqlite / "src/parse.y"]] * 12, [[*lemon, sqlite / "ext/fts5/fts5parse.y"]]),
                "jansson": ([[for_jansson(large)]] * 2, [[for_jansson(small)]]),
                "cjson": ([[for_cjson(large), "yes"]] * 4, [[for_cjson(small), "yes"]]),
                "tinyxml2": ([[_as_xml(large)]] * 20, [[_as_xml(small)]]),
            }
        ),
        Program("yaml-cpp", parser, [f"-I{yaml / 'include'}"], [[records(12000, seed=6)]], [[records(1000, seed=7)]]),
    ]


def _compile(program: Program, tool: Tool) -> None:
    folder = tool.folder(program)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, source in enumerate(program.sources):
        flags = "-O2", "-w", "-ffunction-sections", "-c", "-o", f"{number}.o"
        subprocess.run([*tool.command(program), *flags, source, *program.flags], cwd=folder, check=True)


def _link(program: Program, tool: Tool, seed: int) -> None:
    """Where functions lie can move a program's time by a sixth, so each round has them in another order."""
    objects = sorted((GUIDED if tool in BESIDE_PROGRAMS else tool).folder(program).glob("*.o"))
    order = f"-Wl,-z,keep-text-section-prefix,--shuffle-sections=.text*={2 * seed + (tool == NOISE)}"
    tool.folder(program).mkdir(parents=True, exist_ok=True)
    flags = "-w", "-fuse-ld=lld", "-Wl,--emit-relocs", order, "-o", tool.folder(program) / program.name
    subprocess.run([*PLAIN.command(program), *flags, *objects, "-lm"], check=True)
    if tool == BOLTED:
        _apply_bolt(program)


def _apply_bolt(program: Program) -> None:
    """BOLT counts branches by its own probes, since few virtual machines can record them."""
    binary = BOLTED.folder(program) / program.name
    linked, counts = binary.rename(binary.with_name("linked")), binary.with_name("counts")
    for old in binary.parent.glob("counts.*"):
        old.unlink()
    probes = "-instrument", f"-instrumentation-file={counts}", "-instrumentation-file-append-pid"
    bolt: Command = BOLT, linked, "-skip-funcs=luaV_execute.*"  # It cannot move a computed goto in a PIE.
    subprocess.run([*bolt, *probes, "-o", binary], check=True, capture_output=True)
    run(replace(program, runs=program.training), BOLTED)
    merge = Path(BOLT).with_name("merge-fdata")
    counts.write_bytes(subprocess.check_output([merge, *counts.parent.glob("counts.*")], stderr=subprocess.DEVNULL))
    layout = "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions", "-split-all-cold", "-icf=1"
    subprocess.run([*bolt, f"-data={counts}", *layout, "-o", binary], check=True, capture_output=True)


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
        trainings = [_train_clang, _train_paths, *([_train_in_stages] if OTHER_GUIDES[0] in tools else [])]
        with ThreadPoolExecutor(2) as pool:
            for job in [pool.submit(training, program) for training in trainings]:
                job.result()
            list(pool.map(partial(_compile, program), [tool for tool in tools if tool not in BESIDE_PROGRAMS]))
            results = []
            for seed in range(1, rounds + 1):
                list(pool.map(partial(_link, program, seed=seed), tools))
                results.append(run_together(program, tools))
        for tool in tools:
            sizes[tool.name, program.name] = loaded_bytes(tool.folder(program) / program.name)
            times[tool.name, program.name] = statistics.geometric_mean(
                usages[tool.name].processor_seconds / usages[GUIDED.name].processor_seconds for usages in results
            )
        progress(", ".join(f"{tool.name} {times[tool.name, program.name]:.3f}" for tool in tools))
    return times, sizes


def measure_programs(chosen: Sequence[Program], rounds: int, with_peers: bool) -> None:
    tools = [*TOOLS, *BESIDE_PROGRAMS, *(OTHER_GUIDES if with_peers else [])]
    for group in [*chosen, *_codecs()], _libraries(), _held_out():
        for title, figures in zip(("run time", "code size"), _compare(group, tools, rounds)):
            print_table(f"{title}, over `-fprofile-use`", figures, tools, [program.name for program in group])


def measure_kernels(rounds: int) -> None:
    for names in KERNELS, ("sieve",):
        times, _ = _compare([_kernel(name) for name in names], TOOLS, rounds)
        print_table("run time, over `-fprofile-use`", times, TOOLS, names)
