"""Several versions of clang beside each other, and the wrong one."""

import re
import shutil

import pytest
import random_programs
from conftest import BIN, ROOT

VERSIONS = sorted(path.name.rpartition("-")[2] for path in BIN.glob("footpath-cc-*"))
needs_two = pytest.mark.skipif(len(VERSIONS) < 2, reason="there is one clang; scripts/build all adds another")

SWITCHES = """
#include <stdlib.h>
static int weigh(int kind) { switch (kind) { case 3: return 1; case 70: return 2; default: return 0; } }
static void done(int *unused) {}
int pick(int kind) {
    for (int i = 0; i < 2; i++) {
        __attribute__((cleanup(done))) int guard = i;
        if (kind == 1) continue;
        if (kind == 2) break;
        if (kind == 4) return 7;
    }
    return weigh(kind) == 2 ? 1 : 0;
}
int main(void) { for (int kind = 1; kind < 5; kind++) pick(kind); }
"""


# Each of these is printed, or named, in another way by some clang.
CLASSES = """
namespace n {
struct S { int x; };
template <class T> struct Box {};
template <class T> struct Maker { operator Box<T>() { return {}; } };
template <class T> int unused(T t) { return [&] { return t ? 1 : 0; }(); }
enum class Colour { red, green };
}
using namespace n;
int local(int k) { struct L { int y; } l{k}; return l.y ? 1 : 0; }
int member(int k) { int S::*m = &S::x; S s{k}; return s.*m ? 1 : 0; }
int used_enum(Colour c) { using enum Colour; return c == red ? 1 : 0; }
template <class... T> int second(T... all) { return all...[1] ? 1 : 0; }
int main() { return local(0) + member(0) + used_enum(Colour::green) + second(1, 0); }
"""


def cover_with(here, version, *arguments):
    shutil.rmtree(here.data, ignore_errors=True)
    here.run(f"footpath-cc-{version}", "-w", "-o", "prog", *arguments)
    here.run("./prog")
    return here.json("cover", "--all")


@pytest.mark.parametrize("version", VERSIONS)
def test_each_wrapper_runs_its_own_clang(here, version):
    for language in "cc", "c++":
        assert here.run(f"footpath-{language}-{version}", "-dumpversion").stdout.startswith(f"{version}.")


@needs_two
@pytest.mark.parametrize("source", [SWITCHES, random_programs.program(1), random_programs.program(2)], ids=range(3))
def test_every_clang_gives_the_same_coverage(here, level, source):
    here.write("main.c", source)
    first, *others = (cover_with(here, version, level, "main.c") for version in VERSIONS)
    assert first["totals"]["paths"]["covered"] > 3 and all(other == first for other in others)


@needs_two
def test_objects_of_two_clangs_link_run_and_are_solved_together(here):
    here.write("old.c", "int new(int); int main(int n, char **v) { return n > 5 && n < 3 ? 1 : new(n); }")
    here.write("new.c", "int new(int n) { switch (n) { case 41: return 1; default: return 0; } }")
    here.run(f"footpath-cc-{VERSIONS[-1]}", "-c", "new.c")
    here.run(f"footpath-cc-{VERSIONS[0]}", "old.c", "new.o", "-o", "prog")
    here.run("./prog")
    solved = here.json("solve", "prog")
    assert solved["totals"] == {"ran": 2, "feasible": 4, "infeasible": 1, "unknown": 0}
    (new,) = (function for function in solved["functions"] if function["name"] == "new")
    assert {"n": 41} in [path.get("inputs") for path in new["paths"]]


@needs_two
def test_counts_of_one_source_from_two_clangs_add_up(here):
    here.write("main.c", SWITCHES)
    for version in VERSIONS:
        here.run(f"footpath-cc-{version}", "-w", "main.c", "-o", f"prog-{version}")
        here.run(f"./prog-{version}")
    assert here.functions()["pick"]["calls"] == 4 * len(VERSIONS)


def test_every_clang_and_every_build_gives_a_cxx_function_one_identity(here):
    here.write("main.cpp", CLASSES)
    covers = []
    for number, version in enumerate(VERSIONS * 2):
        here.run(f"footpath-c++-{version}", "-std=c++26", "main.cpp", "-o", f"prog-{number}")
        here.run(f"./prog-{number}")
        covers.append(here.json("cover"))
    assert [function["calls"] for function in here.functions().values()] == [len(covers)] * 5
    assert all(cover["totals"] == covers[0]["totals"] for cover in covers)
    assert {function["name"] for function in covers[-1]["functions"] if not function["calls"]} == {
        "n::Maker::operator Box<T>()", "n::unused(T)", "n::unused(T)::'lambda'::operator()() const"}


@pytest.mark.parametrize("version", VERSIONS)
def test_an_embedded_file_is_part_of_the_code(here, version):
    here.write("main.c", 'int main(int n, char **v) {\n    static const char text[] = {\n#embed "text"\n};\n'
                         "    return text[n] - 'b';\n}")
    for text in "abc", "abd":
        here.write("text", text)
        here.run(f"footpath-cc-{version}", "-std=c23", "main.c", "-o", "prog")
        here.run("./prog")
    assert [function["calls"] for function in here.json("report")["functions"]] in ([1], [1, 1])


needs_22 = pytest.mark.skipif("22" not in VERSIONS, reason="footpath was not built for clang 22")


@needs_22
def test_a_named_loop_is_left_by_its_name(here, level):
    here.write("main.c", """static inline int unused(int n) {
            outer: for (;;) for (;;) if (n) break outer;
            return 1; //=0
        }
        int main(void) {
            int sum = 0;
            rows: for (int i = 0; i < 4; i++) { //=3
                choice: switch (i) {
                case 0: for (;;) continue rows; //=1
                case 1: while (1) break choice; //=1
                default: do break rows; while (1); //=1
                }
                sum++; //=1
            }
            return sum - 1; //=1
        }""")
    here.run("footpath-cc-22", "-std=c2y", level, "main.c", "-o", "prog")
    here.run("./prog")
    here.assert_marked_counts()


@needs_22
def test_variables_that_are_kept_for_a_debugger_are_not_thereby_used(here):
    here.write("main.c", SWITCHES)
    assert cover_with(here, "22", "-Og", "main.c") == cover_with(here, "22", "-O0", "main.c")


def with_other_clang(here, script):
    """A copy of a wrapper that has ./clang where the path of its clang was."""
    wrapper = (BIN / f"footpath-cc-{VERSIONS[0]}").read_bytes()
    cache = (ROOT / "build/CMakeCache.txt").read_bytes()
    path = re.search(rb"FOOTPATH_CLANG_%b:FILEPATH=(.*)" % VERSIONS[0].encode(), cache)[1]
    # Other strings may share its end.
    here.write("cc", wrapper.replace(path + b"\0", b"./clang\0" + path[8:] + b"\0")).chmod(0o755)
    if script:
        here.write("clang", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return here.run("./cc", "-c", here.write("main.c", "int n;"), status=None)


@pytest.mark.parametrize("script, cause", [(None, "No such file"), ("echo 14.0.6", "is version 14"),
                                           ("exit 1", "does not give its version")])
def test_a_missing_or_wrong_clang_names_the_package(here, script, cause):
    done = with_other_clang(here, script)
    assert done.returncode == 127 and cause in done.stderr
    assert f"Install the package clang-{VERSIONS[0]}." in done.stderr


def test_the_right_clang_may_be_behind_a_script(here):
    done = with_other_clang(here, f'[ "$1" = -dumpversion ] && echo {VERSIONS[0]}.1.0 || echo compiled')
    assert (done.returncode, done.stdout, done.stderr) == (0, "compiled\n", "")


@needs_two
def test_solve_says_when_the_bitcode_is_from_a_later_llvm(here):
    here.run("cmake", "--install", ROOT / "build", "--prefix", "older")
    for version in VERSIONS[1:]:
        shutil.rmtree(here.path / f"older/lib/footpath/llvm-{version}")
    here.run(f"footpath-cc-{VERSIONS[-1]}", "-c", here.write("main.c", "int f(int n) { return n ? 1 : 2; }"))
    said = here.run("older/bin/footpath", "solve", "main.o", status=2).stderr
    assert f"main.o has bitcode from LLVM {VERSIONS[-1]}, and this footpath reads that of LLVM {VERSIONS[0]} " in said
