"""The source tree's dependencies point one way, and each thing that varies has one place."""

import collections
import graphlib
import re

import pytest
from conftest import ROOT

ARCHITECTURE = (ROOT / "docs/internals/architecture.md").read_text()
ROWS = re.findall(r"^\| `(src/\w+|runtime)` \|.*\| (.*) \|$", ARCHITECTURE, re.M)
SOURCES = {str(path.relative_to(ROOT)): path.read_text() for folder in ("src", "runtime")
           for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp", ".hpp", ".def")}


def includes(name):
    """The project's own files that one includes."""
    for header in re.findall(r'#include "(.*)"', SOURCES[name]):
        yield from (path for path in (f"src/{header}", f"runtime/{header}") if path in SOURCES)


def files_with(pattern):
    comment = re.compile(r"/\*.*?\*/|//[^\n]*", re.S)
    return {name for name, text in SOURCES.items() if re.search(pattern, comment.sub("", text))}


def assert_no_cycle(group_of):
    uses = collections.defaultdict(set)
    for name in SOURCES:
        for user, used in ((group_of(name), group_of(header)) for header in includes(name)):
            if user and used and user != used:
                uses[user].add(used)
    assert len(uses) > 2
    graphlib.TopologicalSorter(uses).prepare()


def test_each_folder_includes_only_what_the_manual_allows():
    assert {f"src/{path.name}" for path in (ROOT / "src").iterdir() if path.is_dir()} | {"runtime"} == dict(ROWS).keys()
    for folder, uses in ROWS:
        allowed = (f"{folder}/", *(f"src/{name}" for name in uses.replace("`", "").split(", ")))
        for name in SOURCES:
            assert not name.startswith(allowed[0]) or all(each.startswith(allowed) for each in includes(name)), name


def test_files_form_no_cycle():
    """A source and its header count as one."""
    assert_no_cycle(lambda name: name.rpartition(".")[0])


@pytest.mark.parametrize("folder", ["cli", "format", "llvm", "model", "render"])
def test_the_subfolders_of_a_folder_form_no_cycle(folder):
    assert_no_cycle(lambda name: (found := re.match(rf"src/{folder}/(\w+)/", name)) and found[1])


def test_no_folder_is_too_large_to_take_in():
    modules = collections.Counter(name.rpartition("/")[0] for name in {name.rpartition(".")[0] for name in SOURCES})
    assert {folder: count for folder, count in modules.items() if count > 26} == {}


def test_only_a_processors_folders_hold_assembly():
    """An `__asm__("name")` after a declarator only names a symbol."""
    statement = r"([;{}]|\A|#include .*)\s*(__asm__|asm)\b|\b(__asm__|asm)\s+(volatile|goto)"
    registers = r'%%?[re](ax|bx|cx|dx|si|di|sp|bp|ip)\b|%%?fs:|\b[xyz]mm\d|\bREG_R\w+'
    registers += r'|"(mov|add|inc|lea)[bwlq] |\bx(16|30)\b'
    found = files_with(rf"{statement}|{registers}|__builtin_ia32|intrin\.h")
    assert found and {name for name in found if not re.search("/(x86_64|aarch64)/", name)} == set()


def test_only_one_header_and_one_shim_test_llvms_version():
    found = files_with(r"(LLVM|CLANG)_VERSION_|__clang_major__|LLVMGetVersion|__has_include\([<\"](llvm|clang)")
    assert found == {"src/llvm/shim/compat.h", "src/llvm/shim/version.cpp"}


def test_only_the_writers_the_runtime_and_the_decoder_know_how_frames_are_kept():
    writers = "src/llvm/frames/", "src/gcc/probes/lower.c", "src/gcc/tables/faults.c", "src/mapping/fault_record.c"
    places = "src/abi/", "runtime/", "src/format/map/frames.", *writers
    found = files_with(r"\bCell\b|\bCELL_[A-Z]")
    assert found and {name for name in found if not name.startswith(places)} == set()


def test_code_asks_what_a_mode_holds_and_not_which_it_is():
    """A mode's own code may name it, and so may what gives a default or says which mode an option or a count is of."""
    own = {"src/mapping/outline.c", "src/analysis/branches/machine_map.c", "src/llvm/modes/trace.c"}
    others = {"src/model/map/map.c", "src/format/map/scheme_records.c", "src/mapping/settings.c",
              "src/model/project/project.c"}
    assert files_with(r"\bMODE_(?!COUNT)[A-Z]") == own | others


def test_each_type_name_has_one_meaning():
    places = collections.defaultdict(set)
    for name, text in SOURCES.items():
        for found in re.findall(r"^(?:\} (\w+);|(?:struct|class) (\w+)\s[{:]|typedef .*\{.*\} (\w+);)", text, re.M):
            places["".join(found)].add(name)
    assert len(places) > 100 and {name: files for name, files in places.items() if len(files) > 1} == {}


def test_reading_a_profile_loads_no_compiler(here):
    libraries = here.run("ldd", ROOT / "build/bin/footpath").stdout
    assert "libglib" in libraries and "LLVM" not in libraries and "z3" not in libraries


def test_no_two_folders_define_one_name(here):
    """The linker would take either, without a word."""
    listing = here.run("nm", "--defined-only", *(ROOT / "build/src").glob("lib*.a")).stdout
    names = collections.Counter(re.findall(r" [TDRB] (\w+)", listing))
    assert len(names) > 100 and {name for name, count in names.items() if count > 1} == set()
