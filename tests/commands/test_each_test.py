"""A run for each test, from every runner. Each function of the library is called by a known test."""

import os
import shlex
import shutil
import signal
from pathlib import Path

import pytest
from conftest import CLANG, ROOT, needs_clang

LIBRARY = """#include <signal.h>
int one(int x) {
    return x + 1;
}
int two(int x) {
    return x + 2;
}
int three(int x) {
    if (x)
        raise(x);
    return 3;
}
"""
ONE, TWO, THREE = 3, 6, 10
DECLARATIONS = 'extern "C" { int one(int), two(int), three(int); }\n'
DRIVER = """#include <stdlib.h>
int one(int), two(int), three(int);
int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : getenv("WHAT");
    return *what == '1' ? one(-1) : *what == '2' ? two(0) : three(atoi(what + 1)); }"""


def results(here):
    runs = [run for run in here.json("runs", "--all")["runs"] if run["label"]]
    assert len({run["label"] for run in runs}) == len(runs)
    return {run["label"]: run["status"] == 0 for run in runs}


def at(here, line, name="lib.c"):
    return {test["label"] for test in here.json("tests", "--at", f"{name}:{line}")["tests"]}


def filter_for(here, runner, line):
    return shlex.split(here.footpath("tests", "--at", f"lib.c:{line}", "--filter", runner).stdout)


def build_with_library(here, source, *flags, name="main.c"):
    here.write("lib.c", LIBRARY)
    here.run("footpath-cc", "-c", "lib.c", *(flag for flag in flags if flag.startswith(("-O", "--footpath"))))
    here.build(source, "lib.o", *flags, name=name)


HARNESS = """#include <footpath.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int one(int), two(int), three(int);
#define TEST(name, ...) do { footpath_test_begin(name); __VA_ARGS__; footpath_test_end(1); } while (0)
"""


@pytest.mark.parametrize("start", [[], ["footpath", "run", "--"], ["footpath", "run", "--each-test", "--"]])
def test_the_header_gives_each_test_its_own_exact_counts(here, level, start):
    build_with_library(here, HARNESS + """int main(void) {
        one(0);
        footpath_test_begin("first");
        for (int i = 0; i < 5; i++) one(i);
        footpath_test_end(two(0) == 2);
        footpath_test_begin("second, with \\"more\\"");
        two(two(0));
        footpath_test_end(0); }""", level)
    here.run("./prog")
    here.footpath("merge", "-o", "before")
    shutil.rmtree(here.data)
    assert here.run(*start, "./prog").stderr == ""
    assert results(here) == {"first": True, 'second, with "more"': False}
    lines = here.lcov("--run", "first")[str(here.path / "lib.c")]["lines"]
    assert (lines[ONE], lines[TWO]) == (5, 1)
    assert here.lcov()[str(here.path / "lib.c")]["lines"][ONE] == 6
    assert at(here, 11, "main.c") == {"first"} and at(here, 9, "main.c") == set()
    assert not any(path["end"] == "unfinished" for path in here.functions()["main"]["paths"])
    here.footpath("merge", "-o", "merged")
    assert here.json("tests", "merged", "--at", f"lib.c:{TWO}")["total"] == 2
    assert here.lcov("merged") == here.lcov("before")


@pytest.mark.parametrize("compiler", [CLANG, "gcc", "footpath-cc"])
def test_the_header_compiles_cleanly_and_to_nothing_without_footpath(here, compiler):
    shutil.copy(ROOT / "include/footpath.h", here.path)
    here.write("main.c", '#include "footpath.h"\nint main(void) { int n = 2; footpath_test_begin("a");\n'
                         "footpath_test_end(--n); return n; }\n")
    here.run(compiler, "-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror", "main.c")
    here.run("./a.out", status=1)
    assert ("footpath" in here.run("nm", "a.out").stdout) == (compiler == "footpath-cc")


@pytest.mark.parametrize("mode", ["paths", "edges"])
def test_threads_and_children_count_for_the_test_that_started_them(here, mode):
    build_with_library(here, HARNESS + """static void *work(void *unused) { one(0); return unused; }
        int main(int argc, char **argv) { pthread_t thread;
            if (argc > 1) return three(0), 0;
            TEST("thread", pthread_create(&thread, 0, work, 0); pthread_join(thread, 0));
            TEST("fork", if (!fork()) _exit(two(0)); wait(0));
            TEST("exec", system("env -i ./prog child"));
            system("./prog child"); }""", f"--footpath-mode={mode}")
    here.footpath("run", "--each-test", "--", "./prog")
    assert [at(here, line) for line in (ONE, TWO, THREE + 1)] == [{"thread"}, {"fork"}, {"exec"}]
    assert here.lcov("--run", "exec")[str(here.path / "lib.c")]["lines"][THREE + 1] == 1


def test_tests_on_several_threads_at_once_are_kept_apart(here):
    build_with_library(here, HARNESS + """static pthread_barrier_t both;
        #define TOGETHER(f) pthread_barrier_wait(&both); for (int i=0; i < 9999; i++) f; pthread_barrier_wait(&both)
        static void *work(void *unused) { TEST("a", TOGETHER(one(0))); return unused; }
        int main(void) { pthread_t thread; pthread_barrier_init(&both, 0, 2); pthread_create(&thread, 0, work, 0);
            TEST("b", TOGETHER(two(0))); pthread_join(thread, 0); }""", "-O2")
    here.footpath("run", "--each-test", "--", "./prog")
    lines = here.lcov("--run", "a")[str(here.path / "lib.c")]["lines"]
    assert (lines[ONE], lines[TWO]) == (9999, 0) and at(here, TWO) == {"b"}


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL])
def test_a_test_that_dies_keeps_its_coverage_and_has_failed(here, level, number):
    build_with_library(here, HARNESS + f"""int main(int argc, char **argv) {{ if (argc > 1) return two(0), 0;
        TEST("lives", one(0)); TEST("dies", one(0); three({number.value})); }}""", level)
    here.run("./prog", "leaves counts in the slot")
    here.run("./prog", status=-number)
    assert results(here) == {"lives": True, "dies": False}
    assert at(here, ONE) == {"lives", "dies"} and at(here, THREE) == {"dies"} and at(here, TWO) == set()
    assert "three" in here.footpath("where", "--run", "dies").stdout


def test_thousands_of_tests_with_hashed_paths_are_exact_before_and_after_folding(here):
    decisions = "".join(f"if (bits >> {bit} & 1) sink++;\n" for bit in range(18))
    here.build(HARNESS + "#include <stdio.h>\nvolatile int sink; void wide(int bits) {\n" + decisions + """}
        int main(void) { char name[9]; for (int i = 0; i < 3000; i++) {
            sprintf(name, "t%d", i); TEST(name, wide(i * 77); wide(i * 77)); } }""", "-O2")
    for options in ["--each-test"], ["--fresh", "--label", "all"]:
        here.footpath("run", *options, "--", "./prog")
        assert at(here, 10 + 17, "main.c") == {f"t{i}" for i in range(3000)}
        assert [path["count"] for path in here.functions("--run", "t2999")["wide"]["paths"]] == [2]
    assert not list((here.data / "slots").iterdir())


GOOGLETEST = "#include <gtest/gtest.h>\n" + DECLARATIONS + """
TEST(Plain, One) { EXPECT_EQ(one(0), 1); }
TEST(Plain, Fails) { EXPECT_EQ(two(0), 0); }
TEST(Plain, DISABLED_Never) { one(0); }
TEST(Plain, Skips) { GTEST_SKIP(); }
TEST(PlainDeathTest, Dies) { EXPECT_DEATH(three(6), ""); }
struct Each : testing::TestWithParam<int> { void TearDown() override { if (GetParam()) two(0); } };
TEST_P(Each, Value) {}
INSTANTIATE_TEST_SUITE_P(Some, Each, testing::Values(0, 1));
"""
GTEST_LIBRARIES = "-lgtest_main", "-lgtest"


def test_googletest_needs_no_edit_and_prints_the_same(here):
    build_with_library(here, GOOGLETEST, *GTEST_LIBRARIES, name="main.cpp")
    plain = here.footpath("run", "--", "./prog", "--gtest_print_time=0", status=1)
    assert results(here) == {}
    recorded = here.footpath("run", "--each-test", "--", "./prog", "--gtest_print_time=0", status=1)
    assert (recorded.stdout, recorded.stderr) == (plain.stdout, plain.stderr)
    assert results(here) == {"Plain.One": True, "Plain.Fails": False, "Plain.Skips": True, "PlainDeathTest.Dies": True,
                             "Some/Each.Value/0": True, "Some/Each.Value/1": True}
    assert at(here, TWO) == {"Plain.Fails", "Some/Each.Value/1"} and at(here, THREE) == {"PlainDeathTest.Dies"}
    assert "2 tests from 2" in here.run("./prog", *filter_for(here, "gtest", TWO), status=1).stdout
    assert here.json("locate")["suspects"][0]["function"] == "two"


@needs_clang
def test_a_file_that_only_includes_googletest_links_without_it_and_a_precompiled_one_is_heard(here):
    here.write("all.h", "#include <gtest/gtest.h>\n")
    here.run("footpath-c++", "-x", "c++-header", "all.h", "-o", "all.pch")
    here.build("int main() {}", "-include-pch", "all.pch", name="main.cpp")
    here.build("TEST(A, B) {}", "-include-pch", "all.pch", *GTEST_LIBRARIES, name="main.cpp")
    here.footpath("run", "--each-test", "--", "./prog")
    assert results(here) == {"A.B": True}


CATCH_TESTS = DECLARATIONS + """
TEST_CASE("one, [really]", "[tag]") { SECTION("a") { CHECK(one(0) == 1); } SECTION("b") { two(0); } }
TEST_CASE("fails") { REQUIRE(two(0) == 0); }
TEST_CASE("is meant to fail", "[!shouldfail]") { CHECK(three(0) == 0); }
TEST_CASE("hidden", "[.]") { CHECK(false); }
"""
CATCH_3 = Path(os.environ.get("CATCH2_PREFIX", ROOT / "build/catch2"))


@pytest.mark.parametrize("version", [2, 3])
def test_catch2_needs_no_edit(here, version):
    if version == 3 and not CATCH_3.exists():
        pytest.skip("needs Catch2 3 in build/catch2")
    header, flags = ("catch.hpp", ["-lCatch2WithMain"]) if version == 2 else ("catch_test_macros.hpp", [
        f"-isystem{CATCH_3}/include", f"{CATCH_3}/lib/libCatch2Main.so", f"{CATCH_3}/lib/libCatch2.so",
        f"{CATCH_3}/lib/libstdc++.so.6", f"-Wl,-rpath,{CATCH_3}/lib"])
    build_with_library(here, f"#include <catch2/{header}>\n" + CATCH_TESTS, *flags, name="main.cpp")
    plain = here.run("./prog", "--rng-seed", "1", status=None)
    recorded = here.footpath("run", "--each-test", "--", "./prog", "--rng-seed", "1", status=plain.returncode)
    assert recorded.stdout == plain.stdout
    assert results(here) == {"one, [really]": True, "fails": False, "is meant to fail": True}
    assert at(here, TWO) == {"one, [really]", "fails"}
    assert "1 assertion in 1 test case" in here.run("./prog", *filter_for(here, "catch2", ONE)).stdout
    assert "test cases: 2 " in here.run("./prog", *filter_for(here, "catch2", TWO), status=None).stdout


def test_ctest_gives_its_own_names_and_verdicts_in_parallel(here):
    here.write("lib.c", LIBRARY)
    here.write("main.c", DRIVER)
    here.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
        project(p C)
        enable_testing()
        add_executable(prog main.c lib.c)
        add_subdirectory(sub)
        add_test(NAME "one (a+b)" COMMAND sh -c "exec ./prog 1")
        foreach(what 1 2)
            add_test(NAME env${what} COMMAND prog)
            set_tests_properties(env${what} PROPERTIES ENVIRONMENT WHAT=${what})
        endforeach()
        add_test(NAME killed COMMAND prog 39)
        add_test(NAME off COMMAND prog 1)
        set_tests_properties(off PROPERTIES DISABLED ON)""")
    here.write("sub/CMakeLists.txt",
               "add_test(NAME meant COMMAND prog 2)\nset_tests_properties(meant PROPERTIES WILL_FAIL ON)")
    here.run("cmake", "-B", "b d", "-GNinja", "-DCMAKE_C_COMPILER=footpath-cc")
    here.run("ninja", "-C", "b d")
    ctest = "ctest", "--test-dir", "b d"
    here.footpath("run", "--each-test", "--", *ctest, "-j4", "--output-junit", "own.xml", status=8)
    assert results(here) == {"one (a+b)": True, "env1": True, "env2": False, "meant": True, "killed": False}
    assert [at(here, line) for line in (ONE, TWO, THREE)] == [{"one (a+b)", "env1"}, {"env2", "meant"}, {"killed"}]
    assert (here.path / "b d/own.xml").exists() and "Total Tests: 2" in here.run(*ctest, "-N", "--rerun-failed").stdout
    assert "0 tests failed out of 2" in here.run(*ctest, *filter_for(here, "ctest", ONE)).stdout


def test_googletest_under_ctest_has_one_run_for_a_test(here):
    build_with_library(here, GOOGLETEST, *GTEST_LIBRARIES, name="main.cpp")
    here.write("CTestTestfile.cmake", "add_test(Plain.One prog --gtest_filter=Plain.One)\n"
                                      "add_test(rest prog --gtest_filter=Some/*)\n")
    here.footpath("run", "--each-test", "--", "ctest")
    assert set(results(here)) == {"Plain.One", "rest", "Some/Each.Value/0", "Some/Each.Value/1"}
    assert at(here, ONE) == {"Plain.One"} and at(here, TWO) == {"Some/Each.Value/1"}
    assert filter_for(here, "ctest", TWO) == ["-R", "^(rest)$"]


def test_meson_gives_its_own_names_and_verdicts(here):
    here.write("lib.c", LIBRARY)
    here.write("main.c", DRIVER)
    here.write("meson.build", """project('p', 'c')
        prog = executable('prog', 'main.c', 'lib.c')
        test('env one', prog, env: ['WHAT=1'], suite: 'quick')
        test('env two', prog, env: ['WHAT=2'])
        test('meant', prog, args: ['2'], should_fail: true)
        test('killed', prog, args: ['39'])
        add_test_setup('wrapped', exe_wrapper: 'env')""")
    here.run("meson", "setup", "build", env={"CC": "footpath-cc"})
    here.footpath("run", "--each-test", "--", "meson", "test", "-C", "build", status=None)
    assert results(here) == {"env one": True, "env two": False, "meant": True, "killed": False}
    assert [at(here, line) for line in (ONE, TWO, THREE)] == [{"env one"}, {"env two", "meant"}, {"killed"}]
    assert (here.path / "build/meson-logs/testlog.junit.xml").exists()
    assert "1/1" in here.run("meson", "test", "-C", "build", *filter_for(here, "meson", ONE)).stdout
    here.footpath("run", "--each-test", "--", "meson", "test", "-C", "build", "--setup", "wrapped", "meant")


def test_automake_gives_its_own_names_and_verdicts(here):
    here.write("lib.c", LIBRARY)
    here.write("configure.ac", "AC_INIT(p, 1)\nAM_INIT_AUTOMAKE(foreign subdir-objects)\nAC_PROG_CC\n"
                               "AC_CONFIG_FILES(Makefile tests/Makefile)\nAC_OUTPUT\n")
    here.write("Makefile.am", "SUBDIRS = tests\n")
    here.write("tests/main.c", DRIVER)
    here.write("tests/Makefile.am", "check_PROGRAMS = prog\nprog_SOURCES = main.c ../lib.c\n"
                                    "TESTS_ENVIRONMENT = WHAT=1\n"
                                    "TESTS = prog two.test meant.sh\nXFAIL_TESTS = meant.sh\n")
    for name, argument in ("two.test", "2"), ("meant.sh", "39"):
        here.write(f"tests/{name}", f"#!/bin/sh\n./prog {argument}\n").chmod(0o755)
    here.run("sh", "-c", "autoreconf -i && mkdir build && cd build && ../configure CC=footpath-cc")
    here.footpath("run", "--each-test", "--", "make", "-j3", "-C", "build", "check", status=2)
    assert results(here) == {"prog": True, "two.test": False, "meant.sh": True}
    assert [at(here, line) for line in (ONE, TWO, THREE)] == [{"prog"}, {"two.test"}, {"meant.sh"}]
    assert "TOTAL: 1" in here.run("make", *filter_for(here, "automake", ONE)).stdout


def test_an_unknown_runner_gets_one_run_and_is_told_of_the_header(here):
    build_with_library(here, DRIVER)
    here.write("Makefile", "check:\n\t./prog 1\n\t@echo $(firstword $(MAKEFILE_LIST))\n")
    done = here.footpath("run", "--each-test", "--", "make", "-s", "check")
    assert "<footpath.h>" in done.stderr and done.stdout == "Makefile\n"
    assert results(here) == {"make": True} and at(here, ONE) == {"make"}
