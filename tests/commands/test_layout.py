"""The source tree's dependencies point one way."""

import re

from conftest import ROOT

MAY_USE = {
    "src/abi": set(),
    "runtime": {"abi", "trace"},
    "src/graph": set(),
    "src/model": {"graph", "abi"},
    "src/format": {"model", "graph", "abi"},
    "src/binary": {"model", "graph"},
    "src/capture": {"binary", "model", "graph"},
    "src/llvm": {"format", "model", "graph", "abi"},
    "src/solve": {"llvm", "format", "model", "graph"},
    "src/analysis": {"model", "graph"},
    "src/render": {"analysis", "model", "graph"},
    "src/cli": {"render", "analysis", "solve", "capture", "binary", "format", "model", "graph", "abi"},
}


def test_each_folder_includes_only_the_folders_below_it():
    assert {f"src/{path.name}" for path in (ROOT / "src").iterdir() if path.is_dir()} | {"runtime"} == set(MAY_USE)
    for folder, allowed in MAY_USE.items():
        for path in (ROOT / folder).rglob("*.[ch]*"):
            used = set(re.findall(r'#include "(\w+)/', path.read_text()))
            assert used <= allowed | {folder.rpartition("/")[2]}, path


def test_the_plugins_stages_include_only_earlier_ones():
    stages = ["shim", "source", "optimize", "probes", "memory", "trace", "lower"]
    assert {path.name for path in (ROOT / "src/llvm").iterdir() if path.is_dir()} == set(stages)
    for index, stage in enumerate(stages):
        for path in (ROOT / "src/llvm" / stage).iterdir():
            assert set(re.findall(r'#include "llvm/(\w+)/', path.read_text())) <= set(stages[:index + 1]), path


def test_reading_a_profile_loads_no_compiler(here):
    libraries = here.run("ldd", ROOT / "build/bin/footpath").stdout
    assert "libglib" in libraries and "LLVM" not in libraries and "z3" not in libraries


def test_no_two_folders_define_one_name(here):
    """The linker would take either, without a word."""
    listing = here.run("nm", "--defined-only", *(ROOT / "build/src").glob("lib*.a")).stdout
    names = re.findall(r" [TDRB] (\w+)", listing)
    assert len(names) > 100 and {name for name in names if names.count(name) > 1} == set()
