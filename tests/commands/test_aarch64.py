"""Programs for AArch64, under QEMU. tests/aarch64.cmake runs the cases that every processor shares."""

import re
import shutil
import signal

import pytest
from conftest import BIN, ROOT

TARGET = "--target=aarch64-linux-gnu"
QEMU = "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"
WORDS = ROOT / "examples/words.c"
OWN_BUILD = ROOT / "build/aarch64/commands/bin/footpath"
CROSS_GCC = {"FOOTPATH_GCC": "aarch64-linux-gnu-gcc"}
COMPILERS = [["footpath-cc", TARGET], ["footpath-gcc"]]

SIGNALS = """#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
volatile long handled, plain_count;
__attribute__((noinline)) void shared(void) {
  plain_count++;
}
void handle(int number) { handled++; shared(); }
int main(void) {
  long calls = 0;
  signal(SIGALRM, handle);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 400}, {0, 400}}, 0);
  for (; handled < 1500; calls++) shared();
  signal(SIGALRM, SIG_IGN);
  printf("%ld %ld\\n", calls + handled, plain_count);
}"""


def skip_without_plugin(compiler):
    if compiler == ["footpath-gcc"] and not list(BIN.parent.glob("lib/footpath/gcc-aarch64-*")):
        pytest.skip("footpath was not built for the cross GCC")


@pytest.mark.parametrize(
    "compiler, flags",
    [
        *(
            (compiler, [level, architecture])
            for compiler in COMPILERS
            for level, architecture in [
                ("-O0", "-march=armv8-a"),
                ("-O2", "-march=armv8-a"),
                ("-O2", "-march=armv8.1-a"),
            ]
        ),
        (COMPILERS[0], ["-O2", "--footpath-mode=trace"]),
        (COMPILERS[0], ["-O2", "--footpath-mode=edges"]),
    ],
)
def test_no_signal_splits_a_count_though_it_splits_the_programs_own(here, compiler, flags):
    skip_without_plugin(compiler)
    here.write("main.c", SIGNALS)
    here.run(*compiler, *flags, "main.c", "-o", "prog", env=CROSS_GCC)
    calls, plain_count = map(int, here.run(*QEMU, "./prog", env={"QEMU_SINGLESTEP": "1"}).stdout.split())
    assert plain_count < calls == here.lcov()[str(here.path / "main.c")]["lines"][6]
    code = here.run("aarch64-linux-gnu-objdump", "-d", "prog").stdout
    assert ("stadd" in code) == ("-march=armv8.1-a" in flags)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_slow_path_keeps_scalable_vectors(here, compiler):
    """The unit has no constructor yet, so its first probe registers it. QEMU clears registers as the kernel does."""
    skip_without_plugin(compiler)
    here.write(
        "sum.c",
        """#include <arm_sve.h>
        long sum(svbool_t which, svint64_t values) { return svaddv(which, values); }""",
    )
    here.write(
        "main.c",
        """#include <arm_sve.h>
        long sum(svbool_t, svint64_t);
        int main(void) { return sum(svptrue_b64(), svdup_s64(3)) != 3 * svcntd(); }""",
    )
    here.run(*compiler, "-O2", "-march=armv8.2-a+sve", "main.c", "sum.c", "-o", "prog", env=CROSS_GCC)
    here.run(*QEMU, "./prog")
    assert here.functions()["sum"]["calls"] == 1


def test_branch_protection_holds_in_probes_and_in_the_runtime(here):
    here.build(
        "int f(int n) { return n ? 1 + f(n - 1) : 0; }\nint main(void) { return f(5000) != 5000; }",
        TARGET,
        "-mbranch-protection=standard",
        "-c",
        output="main.o",
    )
    assert "BTI, PAC" in here.run("readelf", "-n", "main.o").stdout
    here.run("footpath-cc", TARGET, "main.o", "-o", "prog")
    here.run(*QEMU, "-cpu", "max,pauth-impdef=on", "./prog")
    assert here.functions()["f"]["calls"] == 5001
    runtime = here.run("footpath-cc", TARGET, "--footpath-print-runtime").stdout.strip()
    code = here.run("aarch64-linux-gnu-objdump", "-d", runtime).stdout
    entries = re.findall(r"<(footpath2_\w+|vfork)>:\n.*?\t.*?\t(\w+)", code)
    assert len(entries) > 30 and {first for _, first in entries} <= {"bti", "paciasp"}


@pytest.mark.parametrize("is_static", [False, True])
def test_a_stripped_program_records_on_a_bare_board_and_its_data_adds_to_a_workstations(here, is_static):
    shutil.copytree(BIN.parent / "lib", here.path / "tools/lib", ignore=shutil.ignore_patterns("gcc-*", "*solve"))
    (here.path / "tools/bin").mkdir()
    (here.path / "board").mkdir()
    wrapper = shutil.copy(BIN / "footpath-cc", here.path / "tools/bin")
    here.run(wrapper, TARGET, "-O2", "-s", "-static" if is_static else "-Wl,-rpath,$ORIGIN", WORDS, "-o", "board/words")
    if not is_static:
        shutil.copy(here.run(wrapper, TARGET, "--footpath-print-runtime").stdout.strip(), here.path / "board")
    shutil.rmtree(here.path / "tools")
    here.run(*QEMU, "board/words", WORDS, env={"FOOTPATH_DATA": "board/data"})
    shutil.copytree(here.path / "board/data", here.path / "copied")
    shutil.rmtree(here.path / "board")

    here.run("footpath-cc", "-O2", WORDS, "-o", "words")
    here.run("./words", WORDS)
    here.footpath("merge", "-o", "both", "copied", "footpath.data")

    def counts(data, times=1):
        return {
            (name, path["id"]): times * path["count"]
            for name, function in here.functions("--all", data).items()
            for path in function["paths"]
        }

    assert len(counts("copied")) > 10 and counts("copied") == counts("footpath.data")
    assert counts("both") == counts("copied", 2)


def test_machines_with_other_pages_share_a_folder(here):
    here.build("#include <sys/wait.h>\n#include <unistd.h>\nint main(void) {\n fork(); //=4\n wait(0); //=8\n}", TARGET)
    for size in "4096", "65536", "16384", "4096":
        here.run(*QEMU, "./prog", env={"QEMU_PAGESIZE": size})
    here.assert_marked_counts()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_fault_in_optimised_code_has_its_line_and_its_path(here, compiler):
    skip_without_plugin(compiler)
    here.write(
        "main.c",
        """int *volatile nowhere; volatile int sink;
        __attribute__((noinline)) int leaf(int n) {
          if (n > 1)
            sink = 2; //=1
          sink = *nowhere; //=1
          return sink; //=0
        }
        int main(int count, char **words) { return leaf(count + 1) + 1; }""",
    )
    here.run(*compiler, "-O2", "main.c", "-o", "prog", env=CROSS_GCC)
    here.run(*QEMU, "./prog", status=-signal.SIGSEGV)
    assert re.search(r"died of SIGSEGV.*#0 +leaf +main.c:5.*n > 1 +true.*#1 +main", here.footpath("where").stdout, re.S)
    here.assert_marked_counts()


def test_every_mode_builds_and_gives_the_answers_of_this_processor(here):
    def answer(flags, launcher, *question):
        here.footpath("reset")
        here.run("footpath-cc", "-O2", *flags, WORDS, "-o", "words")
        printed = here.run(*launcher, "./words", WORDS).stdout
        return printed, here.footpath(*question).stdout if question else ""

    lcov = "export", "lcov", "-o", "-"
    wanted = answer([], [], *lcov)
    here.footpath("merge", "-o", "guide")
    for mode in "edges", "trace":
        assert answer([TARGET, f"--footpath-mode={mode}"], QEMU, *lcov) == wanted
    assert answer([TARGET, "--footpath-mode=trace", "--footpath-flight-recorder"], QEMU, *lcov) == wanted
    for mode in "optimize", "targeted":
        assert answer([TARGET, f"--footpath-mode={mode}", "--footpath-profile=guide"], QEMU)[0] == wanted[0]
    assert here.functions()["main"]["calls"] == 1
    assert "Simulated" in answer([TARGET, "--footpath-mode=memory"], QEMU, "speculate", "--all")[1]


def test_time_goes_to_a_leaf_below_its_caller(here):
    here.build(
        """volatile long sink;
        __attribute__((noinline)) void spin(void) { for (long i = 0; i < 3000000; i++) sink += i; }
        __attribute__((noinline)) void outer(void) { spin(); sink++; }
        #include <time.h>
        int main(void) { while (clock() < CLOCKS_PER_SEC / 2) outer(); }""",
        TARGET,
        "-O2",
    )
    here.footpath("run", "--time", "--", *QEMU, "./prog")
    stacks = [line.rsplit(" ", 1) for line in here.footpath("export", "folded", "-o", "-").stdout.splitlines()]
    whole = sum(int(amount) for stack, amount in stacks if stack.startswith("main;outer;spin"))
    assert whole > 0.9 * sum(int(amount) for _, amount in stacks)


def test_cmake_and_configure_build_for_it(here):
    here.write("main.c", "int part(void);\nint main(void) {\n return part(); //=2\n}")
    here.write("part.c", "int part(void) { return 0; }")
    here.write(
        "toolchain.cmake", re.search(r"```cmake\n(.*?)```", (ROOT / "docs/guides/aarch64.md").read_text(), re.S)[1]
    )
    here.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.25)\nproject(p C)\nenable_testing()
        add_library(part SHARED part.c)\nadd_executable(p main.c)\ntarget_link_libraries(p part)
        add_test(NAME p COMMAND p)""",
    )
    here.run("sh", "-ec", "cmake -B build --toolchain $PWD/toolchain.cmake; cmake --build build")
    here.footpath("run", "--", "ctest", "--test-dir", "build")
    here.write("configure.ac", "AC_INIT([p],[1])\nAC_PROG_CC\nAC_CHECK_SIZEOF([long double])\nAC_OUTPUT")
    here.run("sh", "-ec", f"autoreconf -i; ./configure --host=aarch64-linux-gnu CC='footpath-cc {TARGET}' >log")
    assert "cross compiling... yes" in (here.path / "log").read_text()
    here.run("footpath-cc", TARGET, "main.c", "part.c", "-o", "prog")
    here.run(*QEMU, "./prog")
    here.assert_marked_counts()


def test_a_missing_runtime_names_the_command_that_builds_it(here):
    (here.path / "bin").mkdir()
    wrapper = shutil.copy(BIN / "footpath-cc", here.path / "bin")
    said = here.run(wrapper, TARGET, WORDS, status=2).stderr
    assert "runtime for aarch64 is missing" in said and "scripts/build all" in said


def test_solve_says_that_it_cannot_run_another_processors_code(here):
    here.build("int f(int n) { return n > 9 ? 1 : 0; }\nint main(void) { return f(0); }", TARGET)
    here.run(*QEMU, "./prog")
    assert "aarch64" in here.footpath("solve", "prog", "--tests", "out", status=2).stderr
    assert "feasible" in here.footpath("solve", "prog").stdout


@pytest.mark.skipif(not OWN_BUILD.exists(), reason="scripts/test builds it")
def test_footpath_for_aarch64_gives_the_same_answers_and_says_what_it_leaves_out(here):
    packages = ROOT / "build/arm64"
    libraries = f"LD_LIBRARY_PATH={packages}/usr/lib/aarch64-linux-gnu:{packages}/lib/aarch64-linux-gnu"
    emulated = "qemu-aarch64", "-L", packages, "-E", libraries, OWN_BUILD
    modes = ROOT / "tests/samples/format-1/modes"
    here.run("footpath-cc", TARGET, WORDS, "-o", "words")
    here.run(*QEMU, "./words", WORDS)
    for question in (
        ["report", "--json", "--all"],
        ["cover", "--json"],
        ["show", "main"],
        ["calls"],
        ["complexity", "words"],
        ["export", "lcov", "-o", "-"],
        ["html", "-o", "-"],
        ["trace", modes / "trace"],
        ["sequences", modes / "trace"],
        ["simulate", modes / "trace"],
        ["speculate", modes / "memory"],
        ["report", modes / "targeted"],
        ["cover", modes / "edges"],
        ["where", modes / "paths"],
    ):
        assert here.run(*emulated, *question).stdout == here.footpath(*question).stdout != "", question
    assert "only on x86-64" in here.run(*emulated, "branches", "--", "true", status=2).stderr
