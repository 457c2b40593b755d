"""`branches --source traps`, against emulation and against the plain program."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
import random_programs
from conftest import ROOT, wait_until
from test_branches import CONTROL


def build(here, source, *flags, compiler="gcc", name="main.c", output="prog"):
    here.write(name, source)
    here.run(compiler, "-w", "-g", name, "-o", output, *flags)


def record(here, *command, source="traps", status=0):
    """The command must do as it does alone."""
    plain = here.run(*command, status=status)
    done = here.footpath("branches", "--json", "--source", source, "-o", source, "--", *command)
    result = json.loads(done.stdout)
    assert (result["exit_status"] if status >= 0 else -result["signal"]) == status, done.stderr
    assert done.stderr.startswith(plain.stdout)
    return result


def covered(here, data):
    lines = here.footpath("export", "lcov", "-o", "-", data).stdout.splitlines()
    return [re.sub(r",[1-9]\d*$", ",1", line) for line in lines if line.startswith(("SF", "DA", "BRDA"))]


def assert_equals_emulation(here, *command):
    result = record(here, *command)
    record(here, *command, source="emulate")
    assert covered(here, "traps") == covered(here, "emulate") and not result["lower_bound"]
    assert any(line.startswith("BRDA") and line.endswith(",0") for line in covered(here, "traps"))


def assert_marks(here, name="main.c"):
    here.assert_marked_counts(name, "traps", is_quiet=False)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-Os -no-pie -fno-pie", "-O2 -static"])
def test_every_kind_of_control_flow_equals_emulation(here, compiler, flags):
    build(here, CONTROL, *flags.split(), compiler=compiler)
    assert_equals_emulation(here, "./prog")


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_equal_emulation(here, seed):
    compiler, name = [("g++", "main.cpp"), ("clang-19", "main.c"), ("gcc", "main.c")][seed % 3]
    build(here, random_programs.program(seed), ["-O0", "-O2", "-Os", "-O3"][seed % 4], compiler=compiler, name=name)
    assert_equals_emulation(here, "./prog")


@pytest.mark.parametrize(
    "compiler, flags", [("gcc", ["-O2"]), ("clang-19", ["-O2"]), ("gcc", ["-O2", "-no-pie", "-fno-pie"])]
)
def test_jumps_that_share_a_table_have_outcomes_of_their_own(here, compiler, flags):
    build(
        here,
        r"""#include <stdio.h>
        volatile long total;
        __attribute__((noinline)) long run(const unsigned char *code) {
            static void *const labels[] = {&&add, &&twice, &&less, &&never, &&stop};
            #define NEXT goto *labels[*code++]
            NEXT;
            add: total += 3; NEXT;
            twice: total *= 2; NEXT;
            less: total -= *code; NEXT;
            never: total = 0; NEXT;
            stop: return total;
        }
        int main(void) { for (int i = 0; i < 9; i++)
          printf("%ld\n", run((unsigned char *)"\0\1\0\2\2\1\4" + i % 2)); }""",
        *flags,
        compiler=compiler,
    )
    assert_equals_emulation(here, "./prog")


def test_threads_forks_exec_dlopen_and_exceptions(here):
    build(
        here,
        """extern "C" int plug(int n) {
          if (n > 5)
            return 1; //=0
          return 2; //=1
        }""",
        "-shared",
        "-fPIC",
        compiler="g++",
        name="plug.cpp",
        output="plug.so",
    )
    build(
        here,
        r"""#include <cstdio>
        #include <cstdlib>
        #include <dlfcn.h>
        #include <sys/wait.h>
        #include <thread>
        #include <unistd.h>
        #include <vector>
        volatile int sink;
        void work(int n) {
          for (int i = 0; i < 100000; i++)
            if (i % 1000 == n || i == 77777)
              sink = 1; //=1
          if (n == 7)
            throw n; //=1
        }
        int main(int count, char **words) {
          if (count > 1)
            return puts("again") < 0; //=1
          std::vector<std::thread> threads;
          for (int n = 0; n < 8; n++)
            threads.emplace_back([n] { try { work(n); } catch (int) {
              sink = 2; //=1
            } });
          for (auto &thread : threads) thread.join();
          for (int i = 0; i < 3; i++) {
            void *library = dlopen("./plug.so", RTLD_NOW);
            sink = ((int (*)(int))dlsym(library, "plug"))(i);
            dlclose(library);
          }
          if (!fork())
            execl("/proc/self/exe", "prog", "again", nullptr); //=1
          wait(nullptr);
          if (system("true"))
            puts("failed"); //=0
        }""",
        compiler="g++",
        name="main.cpp",
    )
    before = (here.path / "prog").read_bytes()
    assert not record(here, "./prog")["lower_bound"]
    assert_marks(here, "main.cpp")
    assert_marks(here, "plug.cpp")
    assert (here.path / "prog").read_bytes() == before


@pytest.mark.parametrize("flags", [[], ["-static"], ["-O2"]])
def test_the_programs_own_handlers_and_masks_are_kept(here, flags):
    build(
        here,
        r"""#define _GNU_SOURCE
        #include <setjmp.h>
        #include <signal.h>
        #include <stdio.h>
        #include <sys/epoll.h>
        #include <unistd.h>
        sigjmp_buf back;
        void show(const char *when) {
          sigset_t mask;
          struct sigaction action;
          sigprocmask(SIG_BLOCK, NULL, &mask);
          sigaction(SIGILL, NULL, &action);
          printf("%s %lx %d\n", when, *(long *)&mask, action.sa_handler == SIG_IGN ? 1 : action.sa_handler ? 2 : 0);
        }
        void on_trap(int number) {
          show("trap"); //=1
        }
        void on_illegal(int number) {
          show("illegal"); //=1
          siglongjmp(back, 1);
        }
        int main(void) {
          sigset_t all;
          sigfillset(&all);
          sigprocmask(SIG_BLOCK, &all, NULL);
          show("blocked");
          signal(SIGTRAP, on_trap);
          signal(SIGILL, on_illegal);
          show("handled");
          sigprocmask(SIG_UNBLOCK, &all, NULL);
          __asm__ volatile("int3");
          raise(SIGTRAP);
          for (volatile int i = 0; i < 3; i++)
            if (!sigsetjmp(back, 1))
              __builtin_trap();
          signal(SIGILL, SIG_IGN);
          show("ignored");
          fflush(stdout);
          if (!fork())
            _exit(usleep(20000));
          printf("%d\n", epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, 200)); //=1
        }""",
        *flags,
    )
    record(here, "./prog")
    assert_marks(here)


def test_a_crash_leaves_the_rest_of_its_block_uncovered(here):
    build(
        here,
        """int *volatile nowhere; volatile int sink;
        int main(void) {
          sink = 1; //=1
          sink = *nowhere; //=1
          sink = 2; //=0
          return 0; //=0
        }""",
    )
    record(here, "./prog", status=-signal.SIGSEGV)
    assert_marks(here)


def test_a_fault_in_code_that_was_moved_has_its_own_address(here):
    build(
        here,
        r"""#define _GNU_SOURCE
        #include <signal.h>
        #include <stdio.h>
        #include <ucontext.h>
        #include <unistd.h>
        volatile int sink;
        __attribute__((noinline)) void test(int first, long *second) {
          if (first > 4 || second[100] == 12345)
            sink = 5;
        }
        void on_fault(int number, siginfo_t *details, void *context) {
          printf("%ld %p\n", ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] - (long)test, details->si_addr);
          fflush(stdout);
          _exit(0);
        }
        int main(void) {
          sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
          test(9, NULL);
          test(0, (long *)(long)sink);
        }""",
        "-Os",
    )
    record(here, "./prog")


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -no-pie -fno-pie", "-O2 -fPIC"])
@pytest.mark.parametrize(
    "reading",
    [
        "for (int i = 0; i < 40; i++) sum = sum * 31 + ((const unsigned char *)checked)[i];",
        "sum = hash((void *)checked, 40);",
        "char copy[40]; memcpy(copy, (void *)checked, count + 39); sum = hash(copy, 40);",
        "extern const char etext[]; sum = hash((void *)checked, etext - (char *)checked);",
        "extern const char etext[], __executable_start[]; sum = hash(__executable_start, etext - __executable_start);",
        "for (int i = 0; i <= count; i++) sum += hash(table[i].code, 40);",
        "sum = hash(where, 40);",
    ],
)
def test_code_that_is_read_as_data_is_not_patched(here, flags, reading):
    build(
        here,
        """#include <stdio.h>
        #include <string.h>
        int checked(int n) { return n > 3 ? printf("many") : n < 0 ? puts("none") : 0; }
        void *volatile where = checked;
        int other(int n) { return n + 1; }
        struct { const char *name; void *code; } table[] = {{"other", other}, {"checked", checked}};
        __attribute__((noinline)) unsigned hash(const char *bytes, int count) {
          unsigned sum = 0;
          while (count--) sum = sum * 31 + *bytes++;
          return sum;
        }
        int main(int count, char **words) { unsigned sum = 0; %s
          printf("%%x\\n", sum); return checked(count); }""" % reading,
        *flags.split(),
    )
    result = record(here, "./prog")
    assert result["lower_bound"] and "checked" in str(result["modules"]) or result["records"] == 0


def test_data_in_the_text_is_not_patched_and_its_function_is_listed(here):
    build(
        here,
        r"""#include <stdio.h>
        const char *text(void) {
          const char *place;
          __asm__("call 1f\n.asciz \"tu\\x75\\x01ttt\"\n1: pop %0" : "=r"(place));
          return place;
        }
        int main(void) {
          puts(text()); //=1
        }""",
        "-mno-red-zone",
    )
    result = record(here, "./prog")
    assert result["lower_bound"] and [gap["function"] for gap in result["modules"][0]["unwatched"]] == ["text"]
    assert "text cannot be decoded" in here.footpath("branches", "./prog").stderr
    assert_marks(here)


def test_many_processes_hit_each_trap_once(here):
    build(here, CONTROL, "-O2")
    once = record(here, "./prog")["records"]
    assert record(here, "sh", "-c", "for i in $(seq 50); do ./prog; done")["records"] == once > 20


SERVER = r"""#include <stdio.h>
    #include <unistd.h>
    int main(int count, char **words) {
      if (count > 1 && fork())
        return 0;
      for (int letter; (letter = getchar()) != EOF; fflush(stdout))
        switch (letter) {
        case 'a': puts("first"); break;
        case 'b': puts("second");
        case 'c': puts("third"); break;
        case 'd': case 'e': case 'f': putchar(letter);
        case 'g': puts("more"); break;
        case 'h': puts("last"); break;
        }
    }"""


def request(server, letters):
    server.stdin.write(letters)
    server.stdin.flush()
    return server.stdout.readline()


def test_a_server_can_be_asked_while_it_runs_and_can_be_stopped(here):
    build(here, SERVER)
    with here.start("footpath", "branches", "./prog", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for letters, ran in (b"a", [1, 0]), (b"h", [1, 1]):
            request(server, letters)
            assert [here.lcov()[str(here.path / "main.c")]["lines"][line] for line in (8, 13)] == ran
        child = int((here.path / f"/proc/{server.pid}/task/{server.pid}/children").read_text())
        os.kill(child, signal.SIGSTOP)
        wait_until(lambda: re.search(r"State:\s+[tT]", open(f"/proc/{child}/status").read()))
        os.kill(child, signal.SIGCONT)
        assert request(server, b"c") == b"third\n"
    assert server.returncode == 0 and not list(here.data.glob("recorder-*"))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_what_outlives_the_command_goes_on_without_traps(here, level):
    build(here, SERVER, level)
    with here.start(
        "footpath", "branches", "./prog", "daemon", stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        assert server.wait() == 0
        assert server.communicate(b"bdgzh")[0] == b"second\nthird\ndmore\nmore\nlast\n"


def test_commands_say_ran_where_they_have_no_count(here):
    build(here, CONTROL)
    for _ in range(2):
        assert "using --source traps" in here.footpath("branches", "./prog").stderr
    assert re.search(r"^ +ran +\d+ +if \(n < 2\)", here.footpath("show", "main.c").stdout, re.M)
    assert re.search(r"fib .* ran; .* ran +\d+ +if", here.footpath("show", "fib").stdout, re.S)
    assert set(here.lcov()[str(here.path / "main.c")]["lines"].values()) == {0, 1}


@pytest.mark.skipif(os.geteuid() != 0, reason="it must change its user")
def test_it_needs_no_privileges_and_a_set_user_id_program_keeps_its_rights(here, tmp_path_factory):
    build(here, '#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf("%d\\n", geteuid()); }', output="who")
    build(
        here,
        """#include <stdlib.h>
        #include <sys/prctl.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
          prctl(PR_SET_DUMPABLE, 0);
          if (!fork())
            _exit(prctl(PR_GET_DUMPABLE)); //=1
          int status = 1;
          wait(&status);
          return status; //=1
        }""",
    )
    (here.path / "who").chmod(0o4755)
    shutil.copy(ROOT / "build/bin/footpath", here.path)
    here.path.chmod(0o777)
    for folder in here.path.parents[:-2]:
        folder.chmod(folder.stat().st_mode | 0o011)
    as_nobody = (
        "setpriv",
        "--reuid=65534",
        "--regid=65534",
        "--clear-groups",
        "./footpath",
        "branches",
        "-o",
        "traps",
        "--",
    )
    done = here.run(*as_nobody, "sh", "-c", "./who; ./prog")
    assert done.stdout == "0\n" and "who ran unrecorded" in done.stderr and "status 0" in done.stderr
    assert_marks(here)
    assert re.search("who.*set-user-ID", here.run(*as_nobody, "./who", status=2).stderr)


def test_what_cannot_be_recorded_is_named_and_fails_if_it_is_all(here):
    build(here, "int main(void) { return 0; }", "-fsanitize=address")
    assert "LeakSanitizer" in here.footpath("branches", "--source=traps", "./prog", status=2).stderr
    said = here.footpath(
        "branches", "--source=traps", "--module=prog", "--", "sh", "-c", "./prog && echo fine", status=2
    )
    assert said.stdout == "fine\n" and "prog ran unrecorded" in said.stderr
    foreign = bytearray((here.path / "prog").read_bytes())
    foreign[18] = 183
    here.write("foreign", bytes(foreign)).chmod(0o755)
    assert re.search("foreign.*x86-64", here.footpath("branches", "./foreign", status=2).stderr)


@pytest.mark.parametrize("version, options", [("10.0.2", "-cpu"), ("7.2.0", "-cpu"), ("9.1.0", "-plugin")])
def test_an_emulator_that_cannot_load_the_plugin_is_refused(here, version, options):
    build(here, "int main(void) { return 0; }")
    here.write("bin/qemu-x86_64", f"#!/bin/sh\necho qemu-x86_64 version {version}\necho {options}").chmod(0o755)
    done = here.footpath(
        "branches", "--source=emulate", "./prog", env={"PATH": f"{here.path}/bin:{here.env['PATH']}"}, status=2
    )
    assert "7.0 to 8.2" in done.stderr and version in done.stderr
