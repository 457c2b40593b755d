"""`branches` on commands, under emulation."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import random_programs
from conftest import ROOT
from stepping import Stepped

CONTROL = r"""
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
static volatile int sink;
static jmp_buf away;
__attribute__((noinline)) static int classify(int n) {
    switch (n % 8) {
    case 0: sink += 3; break;
    case 1: sink *= 5; break;
    case 2: sink -= n;
    case 3: sink ^= 9; break;
    case 4: return sink / 7;
    case 5: sink <<= 1; break;
    case 9: sink = 0; break;
    }
    return n;
}
__attribute__((noinline)) int fib(int n) {
    if (n < 2)
        return sink & 1;
    return fib(n - 1) * 3 + fib(n - 2) * 5;
}
static int order(const void *a, const void *b) {
    if (*(int *)a < *(int *)b)
        return -1;
    return *(int *)a > *(int *)b;
}
static void on_signal(int number) {
    if (number == SIGUSR2)
        longjmp(away, 1);
    sink++;
}
__attribute__((noinline)) void never(void) {
    sink = 77;
}
int main(int argc, char **argv) {
    int values[] = {5, 3, 9, 1, 7};
    char text[64], *at = text;
    unsigned long count = sizeof text;
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(count) : "a"(0) : "memory");
    for (int i = 0; i < 29 + argc; i++)
        if (i % 3 && classify(i) > 4)
            sink++;
    qsort(values, 5, sizeof *values, order);
    signal(SIGUSR1, on_signal);
    signal(SIGUSR2, on_signal);
    raise(SIGUSR1);
    if (!setjmp(away))
        raise(SIGUSR2);
    if (argc > 5)
        never();
    fib(6 + argc);
    return 0;
}
"""

FAMILY = r"""
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile int sink;
__attribute__((noinline)) static void *work(void *turns) {
    for (long i = 0; i < (long)turns; i++)
        if (i % 5 == 1)
            sink = 1;
    return 0;
}
int main(void) {
    pthread_t threads[3];
    work((void *)7);
    if (!fork()) {
        work((void *)40);
        _exit(0);
    }
    for (long i = 0; i < 3; i++)
        pthread_create(&threads[i], 0, work, (void *)(100 + 50 * i));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], 0);
    wait(0);
    return 0;
}
"""

THROWS = r"""
static volatile int sink;
struct Guard {
    ~Guard() {
        sink = sink + 1;
    }
};
__attribute__((noinline)) static void risky(int n) {
    Guard guard;
    if (n == 2)
        throw n;
    sink = n;
}
int main(int argc, char **) {
    for (int i = 0; i < 3 + argc; i++) {
        try {
            risky(i);
        } catch (int) {
            sink = 9;
        }
    }
    return 0;
}
"""

HOT = r"""
static volatile int sink;
int main(void) {
    for (int i = 0; i < 300000; i++) {
        if (i % 100 == 7)
            sink = 1;
        else
            sink = 2;
    }
    return 0;
}
"""


def build(here, source, compiler="gcc", *flags, name="main.c", output="prog"):
    here.write(name, source)
    here.run(compiler, "-g", "-w", "-o", output, name, "-pthread", "-Wl,-z,now", *flags)


def emulate(here, *arguments):
    return here.json("branches", "--source", "emulate", *arguments)


def coverage(here, name="main.c", *data):
    return here.lcov(*data)[str(here.path / name)]


def ran(counts):
    return {key for key, count in counts.items() if count}


def outcomes(file):
    return {line: sorted(filter(None, counts)) for line, counts in file["branches"].items() if any(counts)}


def assert_agrees(here, name, *functions):
    stepped = Stepped(here)
    result = emulate(here, "--", "./prog")
    file = coverage(here, name)
    assert not result["lower_bound"] and result["rejected"] == 0
    assert outcomes(file) == stepped.outcomes()
    assert stepped.lines() <= ran(file["lines"]) and ran(file["lines"]) & set(stepped.line.values()) == stepped.lines()
    assert [file["functions"][each] for each in functions] == [stepped.calls(each) for each in functions]


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_it_agrees_with_single_stepping(here, compiler, level):
    build(here, CONTROL, compiler, level)
    assert_agrees(here, "main.c", "classify", "fib", "order", "on_signal", "never", "main")


@pytest.mark.parametrize("compiler, flags", [("gcc", ["-O2"]), ("clang-19", ["-O0", "-no-pie", "-fno-pic"])])
def test_threads_and_forks_agree_with_single_stepping(here, compiler, flags):
    build(here, FAMILY, compiler, *flags)
    assert_agrees(here, "main.c", "work", "main")


@pytest.mark.parametrize("compiler, flag", [("g++", "-O2"), ("clang++-19", "-O0")])
def test_exceptions_agree_with_single_stepping(here, compiler, flag):
    build(here, THROWS, compiler, flag, name="main.cpp")
    assert_agrees(here, "main.cpp", "main")


def test_lines_of_real_code_are_those_that_probes_find(here):
    here.write("main.c", """#define STB_SPRINTF_IMPLEMENTATION
        #include "stb_sprintf.h"
        char b[99];
        int main(void) { return !stbsp_snprintf(b, 99, "%5.2f %s %-8x %'d %g", 2.5, "a", 9, 12345, 1e9); }""")
    shutil.copy("/usr/include/stb/stb_sprintf.h", here.path)
    here.run("footpath-cc", "-o", "probed", "main.c")
    here.run("./probed", env={"FOOTPATH_DATA": "probes"})
    here.run("clang-19", "-g", "-o", "prog", "main.c")
    emulate(here, "./prog")
    machine, probes = coverage(here, "stb_sprintf.h"), coverage(here, "stb_sprintf.h", "probes")
    text = (here.path / "stb_sprintf.h").read_text().splitlines()
    # The only instruction of `for (;;)` is the jump back, which a loop of one turn never runs.
    both = {line for line in machine["lines"].keys() & probes["lines"].keys() if "for (;;)" not in text[line - 1]}
    assert len(both) > 700 and ran(machine["lines"]) & both == ran(probes["lines"]) & both
    assert machine["functions"] == probes["functions"]


@pytest.mark.parametrize("seed", range(4))
def test_samples_never_claim_what_did_not_run(here, seed):
    build(here, random_programs.program(seed), ["gcc", "clang-19"][seed % 2], ["-O0", "-O2"][seed // 2])
    emulate(here, "-o", "exact", "./prog")
    exact = coverage(here, "main.c", "exact")
    for depth, period in (4, 211), (16, 5), (32, 997):
        result = emulate(here, "-o", f"d{depth}", f"--depth={depth}", f"--period={period}", "./prog")
        sampled = coverage(here, "main.c", f"d{depth}")
        assert result["lower_bound"] and result["rejected"] == 0 and ran(sampled["lines"])
        assert depth * (result["samples"] - 4) <= result["records"] <= depth * result["samples"]
        assert all(count <= exact["lines"][line] for line, count in sampled["lines"].items())
        for line, counts in sampled["branches"].items():
            most = exact["branches"].get(line, [0] * len(counts))
            assert all(count <= limit for count, limit in zip(counts, most, strict=True))


def test_sampled_coverage_says_that_it_is_a_lower_bound(here):
    build(here, HOT)
    summary = here.footpath("branches", "--source=emulate", "--period=10007", "./prog").stderr
    assert "lower bound" in summary and "Dominators" not in summary
    done = here.footpath("cover")
    assert "at least" in done.stdout and "lower bound" in done.stderr
    assert here.json("cover")["totals"]["lines"]["covered_is_lower_bound"]
    assert coverage(here)["functions"]["main"] == 1, "no sample holds its entry, which dominates the loop"


def test_hot_paths_are_in_source_terms(here):
    build(here, HOT)
    for options in [], ["--period=101"]:
        first, second = emulate(here, *options, "./prog")["hot_paths"][:2]
        assert first["function"] == "main" and first["share"] > 0.95 and 0.002 < second["share"] < 0.03
        assert [{step["line"] for step in path["steps"]} & {6, 8} for path in (first, second)] == [{8}, {6}]
    assert "sink = 2;" in here.footpath("branches", "--source=emulate", "./prog").stderr


def test_runs_add_up_and_the_other_commands_read_them(here):
    build(here, HOT)
    assert "using --source" in here.footpath("branches", "-o", "any", "./prog").stderr
    emulate(here, "./prog")
    emulate(here, "./prog")
    (here.path / "prog").unlink()
    assert coverage(here)["lines"][6] == 6000
    assert here.footpath("cover", "--fail-under", "branches=100").stderr == ""
    here.footpath("merge", "-o", "all.fp", "footpath.data")
    assert here.lcov("all.fp") == here.lcov()
    here.footpath("html", "-o", "page.html")
    here.footpath("export", "cobertura", "-o", "cover.xml")
    assert "footpath branches" in here.footpath("report", status=2).stderr
    assert "footpath inspect" in here.footpath("where", status=2).stderr


def test_the_program_sees_no_difference(here):
    build(here, r"""#include <stdio.h>
        #include <fcntl.h>
        int main(int argc, char **argv, char **environment) {
            for (char **word = argv; *word; word++) puts(*word);
            for (char **word = environment; *word; word++) puts(*word);
            printf("%d %d\n", getchar(), open("/dev/null", O_RDONLY));
            return 3;
        }""")
    here.write("odd, dir é/script", f"#!{here.path}/prog  one two \n").chmod(0o755)
    for command in ["./prog", "-x", "a b", ""], ["./odd, dir é/script", "z"], ["env", "-i", "A=1", "B=,", "./prog"]:
        plain = here.run(*command, status=3, input=b"q")
        emulated = here.footpath("branches", "--source=emulate", "--", *command, input=b"q")
        assert [line for line in emulated.stdout.split("\n") if not line.startswith("LD_")] == [
            line for line in plain.stdout.split("\n") if not line.startswith("LD_")]
        assert "exited with status 3" in emulated.stderr
    assert coverage(here)["functions"]["main"] == 3


def test_libraries_and_the_programs_that_a_command_starts_are_followed(here):
    build(here, "int one(int n) {\n return n > 1 ? 4 : 5;\n}", "gcc", "-shared", "-fPIC", name="a.c", output="a.so")
    build(here, "int one(int n) {\n\n return n;\n}", "clang-19", "-shared", "-fPIC", name="b.c", output="b.so")
    build(here, r"""#include <dlfcn.h>
        int main(int argc, char **argv) {
            for (int i = 1; i < argc; i++) {
                void *library = dlopen(argv[i], RTLD_NOW);
                ((int (*)(int))dlsym(library, "one"))(i);
                dlclose(library);
            }
        }""")
    result = emulate(here, "sh", "-c", "./prog ./a.so ./b.so ./a.so && exec ./prog ./b.so ./a.so")
    assert {Path(each["path"]).name for each in result["modules"] if each["kept"]} == {"prog", "a.so", "b.so"}
    assert [coverage(here, name)["functions"]["one"] for name in ("a.c", "b.c")] == [3, 2]
    assert not result["lower_bound"]
    emulate(here, "-o", "only", "--module", "b.so", "./prog", "./a.so", "./b.so")
    assert list(here.lcov("only")) == [str(here.path / "b.c")]


@pytest.mark.parametrize("ending, signal", [("*(volatile int *)0 = 1", 11), ("abort()", 6), ("raise(SIGKILL)", 9)])
def test_counts_survive_a_death(here, ending, signal):
    build(here, HOT.replace("return 0", ending).replace("static", "#include <signal.h>\n#include <stdlib.h>\nstatic"))
    result = emulate(here, "./prog")
    assert result["signal"] == signal and result["cut_short"] == (signal == 11)
    assert [coverage(here)["lines"][line] for line in (8, 10, 12)] == [3000, 297000, 1]


def test_signals_at_any_moment_cost_no_count(here):
    build(here, r"""#include <signal.h>
        #include <sys/time.h>
        static volatile int ticks, sink;
        static void tick(int number) { ticks++; }
        static void leaf(void) {}
        static void (*volatile pointer)(void) = leaf;
        int main(void) {
            signal(SIGALRM, tick);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, 0);
            for (int i = 0; i < 3000000; i++)
                switch (i % 5) {
                case 0: sink = 1; break;    //=600000
                case 1: pointer(); break;   //=600000
                case 2: sink = 3; break;    //=600000
                case 3: sink = 4; break;    //=600000
                case 4: sink = 5; break;    //=600000
                }
            setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
            return ticks < 5;
        }""", "clang-19")
    assert emulate(here, "./prog")["exit_status"] == 0
    here.assert_marked_counts()
    assert coverage(here)["branches"][11].count(600000) == 5


def test_handlers_get_an_aligned_stack_and_may_nest_jump_out_or_repair_a_fault(here):
    build(here, r"""#include <setjmp.h>
        #include <signal.h>
        #include <stdio.h>
        #include <sys/mman.h>
        static sigjmp_buf out;
        static char *page;
        static void inner(int number) { siglongjmp(out, 1); }
        static void repair(int number, siginfo_t *information, void *context) {
            printf("%.1f %d\n", number / 2.0, information->si_addr == page);
            if (!sigsetjmp(out, 1))
                raise(SIGUSR1);
            mprotect(page, 4096, PROT_WRITE);  //=3
        }
        static void poke(void) {
            *page = 1;  //=3
        }  //=3
        int main(void) {
            page = mmap(0, 4096, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            signal(SIGUSR1, inner);
            sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = repair, .sa_flags = SA_SIGINFO}, 0);
            for (int i = 0; i < 3; i++) {
                poke();
                mprotect(page, 4096, 0);  //=3
            }
        }""")
    for options in ["--period=7", "-o", "sampled"], []:
        assert here.footpath("branches", "--source=emulate", *options, "./prog").stdout == "5.5 1\n" * 3
    here.assert_marked_counts()
    assert here.footpath("cover").stderr == ""


def test_a_program_run_from_a_descriptor_still_runs(here):
    build(here, r"""#include <fcntl.h>
        #include <stdio.h>
        int main(int argc, char **argv) {
            char path[40];
            sprintf(path, "/proc/self/fd/%d", open("/bin/echo", O_RDONLY | O_CLOEXEC));
            execl(path, "echo", "hello", NULL);
        }""")
    done = here.footpath("branches", "--source=emulate", "./prog")
    assert done.stdout == "hello\n" and "could not follow 1 program" in done.stderr


def test_the_program_goes_on_when_footpath_is_killed(here):
    build(here, r"""#include <pthread.h>
        #include <stdio.h>
        static void *work(void *unused) { return unused; }
        int main(void) {
            puts("ready"), fflush(stdout), getchar();
            pthread_t thread;
            for (int i = 0; i < 9; i++)
                pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
            printf("%.1f", sqrt(getchar() + 5));
        }""", "gcc", "-lm")
    child = here.start("footpath", "branches", "--source=emulate", "./prog", stdin=subprocess.PIPE,
                       stdout=subprocess.PIPE)
    assert child.stdout.readline() == b"ready\n"
    child.kill()
    child.wait()
    assert child.communicate(b"\n", timeout=60)[0] == b"2.0"


def test_inlined_library_code_counts_for_the_line_that_called_it(here):
    build(here, """#include <vector>
        __attribute__((noinline)) void add(std::vector<int> &all, int n) {
            all.push_back(n);
        }
        int main(int argc, char **) {
            std::vector<int> all;
            for (int i = 0; i < 4 + argc; i++)
                add(all, i);
        }""", "clang++-19", "-O2", name="main.cpp")
    emulate(here, "./prog")
    file = coverage(here, "main.cpp")
    assert file["lines"][3] >= 5 and 3 not in file["branches"]


def test_a_jump_to_a_line_of_an_inlined_header_names_it(here):
    here.write("step.h", """void note(int);
        static inline __attribute__((always_inline)) void step(int n) {
            if (n > 1)
                note(n);
        }""")
    build(here, '#include "step.h"\nvoid note(int n) {}\nint main(int n, char **v) { step(n); }')
    emulate(here, "./prog")
    assert "to step.h:4" in here.footpath("show", "main", "--svg=-").stdout
    assert re.search(r"in step.h\n +1 +3 +if .*\n +0 +4 +note", here.footpath("show", "main").stdout)


def test_lines_of_dropped_code_are_not_given_to_other_code(here):
    build(here, "volatile int sink;\nvoid unused(void) {\n" + "sink += 3;\n" * 900 + "}\nint main(void) { sink = 1; }",
          "gcc", "-ffunction-sections", "-Wl,--gc-sections")
    assert "--gc-sections" in here.footpath("branches", "--source=emulate", "./prog").stderr
    assert here.json("cover")["totals"]["lines"]["total"] == 0


def test_a_module_pattern_that_matches_nothing_is_named(here):
    build(here, HOT)
    assert "--module matches no" in here.footpath("branches", "--source=emulate", "--module=x", "./prog").stderr


def test_separate_debug_files_and_none_at_all(here):
    build(here, CONTROL, "gcc", "-O2")
    emulate(here, "-o", "whole", "./prog")
    here.run("objcopy", "--only-keep-debug", "prog", "prog.debug")
    here.run("objcopy", "--strip-all", "--add-gnu-debuglink=prog.debug", "prog", "linked")
    emulate(here, "./linked")
    assert here.lcov() == here.lcov("whole")

    (here.path / "prog.debug").unlink()
    whole = here.json("cover", "whole")["totals"]["branches"]
    for option, name in ("--strip-debug", "classify"), ("--strip-all", "0x"):
        here.run("objcopy", option, "prog", "bare")
        assert "no source lines" in here.footpath("branches", "--source=emulate", "-o", name, "./bare").stderr
        result = here.json("cover", name)
        assert any(function["name"].startswith(name) for function in result["functions"])
        assert result["totals"]["lines"]["total"] == 0 and result["totals"]["branches"]["covered"] >= whole["covered"]
        assert "no source lines" in here.footpath("export", "lcov", "-o", "-", name).stderr
        here.footpath("html", "-o", "page.html", name)


def test_a_program_that_outlives_the_command_goes_on(here):
    build(here, r"""#include <stdio.h>
        #include <unistd.h>
        int main(void) {
            int started[2];
            pipe(started);
            if (fork()) return read(started[0], &(char){0}, 1) != 1;
            write(started[1], "", 1);
            getchar();
            execlp("echo", "echo", "still here", NULL);
        }""")
    child = here.start("footpath", "branches", "--source=emulate", "./prog",
                       stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert child.wait() == 0
    output, errors = child.communicate(b"\n")
    assert output == b"still here\n" and b"left 1 thread running" in errors and b"lower bound" in errors


def test_many_threads_and_processes_reuse_the_shared_memory(here):
    build(here, r"""#include <pthread.h>
        static void *work(void *unused) {
            return unused;  //=9000
        }
        int main(void) {
            pthread_t thread;
            for (int i = 0; i < 9000; i++)
                pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
        }""")
    assert emulate(here, "./prog")["lost"] == 0
    here.assert_marked_counts()


@pytest.mark.parametrize("arguments, words", [
    ([], "give a command"),
    (["--from", "x", "./prog"], "give a command"),
    (["./absent"], "cannot run ./absent: No such file"),
    (["./main.c"], "cannot run ./main.c: Permission denied"),
    (["--source=emulate", "./text"], "neither an x86-64 program nor a script"),
    (["--source=pt", "./prog"], "lbr, bts"),
    (["--source=bts", "--period=9", "./prog"], "takes no --period"),
    (["--source=lbr", "--period=9", "./prog"], "at least 1000"),
    (["--period=0", "./prog"], "--period 0: give"),
    (["--depth=8", "./prog"], "--period too"),
    (["--depth=9999", "--period=9", "./prog"], "--depth 9999: give"),
    (["-o", "main.c/data", "./prog"], "cannot keep data"),
])
def test_bad_usage_is_named_before_anything_runs(here, arguments, words):
    build(here, '#include <stdio.h>\nint main(void) { puts("ran"); }')
    here.write("text", "echo ran\n").chmod(0o755)
    done = here.footpath("branches", *arguments, status=2)
    assert words in done.stderr and done.stdout == ""


def test_a_missing_source_names_the_way_out(here):
    build(here, HOT)
    done = here.run(ROOT / "build/bin/footpath", "branches", "--source=emulate", "./prog", env={"PATH": "/"}, status=2)
    assert "qemu-user" in done.stderr
    for source in "lbr", "bts":
        done = here.footpath("branches", "--json", "--source", source, "./prog", status=None)
        if done.returncode:
            assert done.returncode == 2 and source.upper() in done.stderr and "--source emulate" in done.stderr
        else:
            assert json.loads(done.stdout)["source"] == source


def test_a_function_without_source_lines_can_be_shown(here):
    here.write("bare.c", "int main(int n, char **v) { return n > 1; }")
    here.run("clang-19", "bare.c", "-o", "bare")
    here.footpath("branches", "--source", "emulate", "--", "./bare")
    assert "1 call" in here.footpath("show", "main").stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_lines_of_optimised_code_are_marked_as_estimates(here, compiler, level):
    here.write("main.c", "int main(int n, char **v) { return n > 1; }")
    here.run(compiler, "-g", level, "-o", "prog", "main.c")
    for command in ["branches", "--source=emulate", "./prog"], ["inspect", "--at=main.c:1", "./prog"], ["cover"]:
        assert ("Build with -O0" in here.footpath(*command).stderr) == (level == "-O2")
