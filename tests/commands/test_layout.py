"""The source tree's dependencies point one way."""

import re

from conftest import ROOT

ROWS = re.findall(r"^\| `(src/\w+|runtime)` \|.*\| (.*) \|$", (ROOT / "docs/internals/architecture.md").read_text(), re.M)


def test_each_folder_includes_only_what_the_manual_allows():
    may_use = {folder: set(uses.replace("`", "").split(", ")) for folder, uses in ROWS}
    assert {f"src/{path.name}" for path in (ROOT / "src").iterdir() if path.is_dir()} | {"runtime"} == set(may_use)
    for folder, allowed in may_use.items():
        own = "trace" if folder == "runtime" else folder.removeprefix("src/")
        for path in (ROOT / folder).rglob("*.[ch]*"):
            for header, used in re.findall(r'#include "((\w+)/.*)"', path.read_text()):
                assert used == own or used in allowed or header in allowed, (path, header)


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
