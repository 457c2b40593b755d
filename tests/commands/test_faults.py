"""Where a fault is shown, and the handler that records it, which the program must not notice."""

import os
import shutil
import signal
from collections import Counter

import pytest
from conftest import needs_clang

from faulty_programs import generate
from test_sandboxes import BY_PRCTL, HEADERS

PROGRAMS = int(os.environ.get("FAULTY_PROGRAMS", 12))


def judge(here, entry):
    """Compares one fault with what the program's own log says of it."""
    truth = here.run("./logged", str(entry), status=None)
    shutil.rmtree(here.data, ignore_errors=True)
    if truth.returncode or here.run("./prog", str(entry), status=None).returncode > 0:
        return []
    (function, line), *started = (row.split() for row in truth.stdout.splitlines())
    started = {int(number): int(times) for number, times in started}
    innermost = here.json("where")["threads"][0]["frames"][0]
    counted = here.lcov()[str(here.path / "main.c")]["lines"]
    logged = [n for n, text in enumerate((here.path / "main.c").read_text().splitlines(), 1) if text[:2] == "S "]
    verdicts = {
        "faults": True,
        "right function": innermost["function"] == function,
        "right line": innermost["line"] == int(line),
        "none too high": all(counted[n] <= started.get(n, 0) for n in logged),
        "all exact": all(counted[n] == started.get(n, 0) for n in logged),
    }
    if not all(verdicts.values()):
        print(entry, verdicts, function, line, innermost["function"], innermost["line"],
              [(n, counted[n], started.get(n, 0)) for n in logged if counted[n] != started.get(n, 0)])
    return [name for name, holds in verdicts.items() if holds]


def test_seeded_faults_in_optimised_code_have_their_function_line_and_counts(here):
    tally = Counter()
    for seed in range(PROGRAMS):
        print("seed", seed)
        here.build(generate(seed), "-O2", *["-g"] * (seed % 2))
        here.run("gcc", "-DLOG", "-w", "main.c", "-o", "logged")
        for entry in range(seed, 256, 13):
            tally.update(judge(here, entry))
    print(tally)
    assert tally["faults"] >= 200 and tally["right function"] == tally["none too high"] == tally["faults"]
    assert tally["right line"] >= 0.95 * tally["faults"] and tally["all exact"] >= 0.8 * tally["faults"]


ACTIONS = r"""#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
static void show(int number) {
  struct sigaction now;
  sigaction(number, 0, &now);
  printf("%d %x %d %d\n", now.sa_handler == SIG_DFL ? 0 : now.sa_handler == SIG_IGN ? 1 : 2, now.sa_flags,
         sigismember(&now.sa_mask, SIGUSR1), sigismember(&now.sa_mask, number));
  fflush(stdout);
}
static void told(int number, siginfo_t *info, void *context) {
  sigset_t blocked;
  char here;
  stack_t stack;
  sigprocmask(SIG_BLOCK, 0, &blocked), sigaltstack(0, &stack);
  printf("%d %d %p %d %d %d\n", number, info->si_code, info->si_code > 0 ? info->si_addr : 0,
         sigismember(&blocked, number), sigismember(&blocked, SIGUSR1), stack.ss_flags);
  show(number);
}
int main(void) {
  static char room[1 << 16];
  sigaltstack(&(stack_t){room, 0, sizeof room}, 0);
  show(SIGSEGV), show(SIGBUS), show(SIGABRT);
  printf("%d %d\n", sysv_signal(SIGFPE, (void *)show) == SIG_DFL, sigset(SIGILL, SIG_HOLD) == SIG_DFL), show(SIGFPE);
  printf("%d\n", signal(SIGBUS, (void *)show) == SIG_DFL), raise(SIGBUS);
  printf("%d\n", signal(SIGBUS, SIG_IGN) == (void *)show), raise(SIGBUS), show(SIGBUS);
  int flags[] = {0, SA_NODEFER | SA_ONSTACK, SA_RESETHAND};
  for (int i = 0; i < 3; i++) {
    struct sigaction action = {.sa_sigaction = told, .sa_flags = SA_SIGINFO | flags[i]};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGSEGV, &action, &action);
    if (i < 2) raise(SIGSEGV);
  }
  return *(volatile int *)16;
}"""


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=" ".join)
def test_a_program_sees_only_its_own_signal_actions(here, flags):
    here.build(ACTIONS, "-O2", *flags)
    here.run("gcc", "-w", "main.c", "-o", "plain", *flags)
    assert here.run("./prog", status=-signal.SIGSEGV).stdout == here.run("./plain", status=-signal.SIGSEGV).stdout
    where = here.json("where")
    assert (where["signal"], where["address"]) == (signal.SIGSEGV, "0x10")
    assert where["threads"][0]["frames"][0]["line"] == len(ACTIONS.splitlines()) - 1


def test_faults_that_a_handler_mends_or_jumps_from_leave_exact_counts(here, level):
    here.profile("""#include <setjmp.h>
        #include <signal.h>
        #include <sys/mman.h>
        static sigjmp_buf back;
        static int *page;
        static volatile int jumps, seen;
        static void mend(int number) {
          if (jumps)
            siglongjmp(back, 1); //=3000
          mprotect(page, 4096, PROT_READ | PROT_WRITE); //=3000
        }
        __attribute__((noinline)) static void put(int *at, int n) {
          if (n % 2) //=6000
            seen = n; //=3000
          *at = n; //=6000
          seen = 0; //=3000
        }
        int main(void) {
          static char room[1 << 16];
          sigaltstack(&(stack_t){room, 0, sizeof room}, 0);
          sigaction(SIGSEGV, &(struct sigaction){.sa_handler = mend, .sa_flags = SA_ONSTACK}, 0);
          page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          for (volatile int i = 0; i < 6000; i++) {
            jumps = i % 4 > 1;
            mprotect(page, 4096, PROT_NONE);
            if (!sigsetjmp(back, 1))
              put(page, i); //=6000
          }
          raise(SIGKILL);
        }""", level, status=-signal.SIGKILL)
    here.assert_marked_counts()
    where = here.json("where")
    assert where["signal"] is None and [len(thread["frames"]) for thread in where["threads"]] == [1]


def test_the_signal_and_its_thread_outlast_a_merge(here):
    here.build("""#include <pthread.h>
        #include <stdlib.h>
        static void *work(void *unused) { abort(); }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); pthread_join(thread, 0); }""", "-O2")
    here.run("./prog", status=-signal.SIGABRT)
    here.footpath("merge", "-o", "all")
    where = here.json("where", "all")
    assert (where["signal"], where["address"]) == (signal.SIGABRT, None)
    assert [thread["frames"][0]["function"] for thread in where["threads"] if thread["got_signal"]] == ["work"]


@pytest.mark.parametrize("flags", [["-fPIC", "-shared"], ["-fPIC", "-shared", "-Wl,--gc-sections", "-s"]], ids=" ".join)
def test_a_fault_in_a_library_of_a_program_without_probes_has_its_line(here, flags):
    source = "int peek(int *at, int n) {\n  if (n > 5)\n    n /= 3;\n  return n + *at;\n}"
    here.build(source, "-O2", *flags, output="l.so")
    here.write("host.c", """#include <dlfcn.h>
        int main(void) { return ((int (*)(int *, int))dlsym(dlopen("./l.so", RTLD_NOW), "peek"))(0, 9); }""")
    here.run("gcc", "host.c")
    here.run("./a.out", status=-signal.SIGSEGV)
    assert here.json("where")["threads"][0]["frames"][0]["line"] == 4
    assert here.lcov()[str(here.path / "main.c")]["lines"][3] == 1


@pytest.mark.parametrize("mode", ["paths", pytest.param("trace", marks=needs_clang)])
@pytest.mark.parametrize("damage", ["truncate -s 0", "truncate -s 5000", "shred -n 1"])
def test_nothing_that_is_done_to_its_files_stops_a_program(here, damage, mode):
    here.build("""#include <signal.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static void own(int number) { _exit(9); }
        __attribute__((noinline)) static int down(int n) { return n ? down(n - 1) * 3 % 7 + 1 : 0; }
        int main(int count, char **words) {
          signal(SIGBUS, own);
          int before = down(9000), status;
          if (system(words[1]) || down(9000) != before) return 1;
          if (!fork()) _exit(down(20000) > 7);
          return wait(&status) < 0 || status || down(30000) > 7;
        }""", "-O2", f"--footpath-mode={mode}")
    here.run("./prog", f"find footpath.data/slots footpath.data/traces -type f 2>/dev/null | xargs {damage}")


def test_a_thread_that_blocks_every_signal_has_its_fault_placed_and_survives_a_cut_file(here):
    here.build(r"""#include <pthread.h>
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        static void never(int number) { _exit(9); }
        static void *work(void *command) {
          sigset_t now;
          int number;
          pthread_sigmask(SIG_BLOCK, 0, &now);
          kill(getpid(), command ? SIGFPE : SIGUSR1), sigwait(&now, &number);
          printf("%lx %d\n", *(unsigned long *)&now, number), fflush(stdout);
          if (command) exit(system(command) + puts("on") < 0);
          return *(void *volatile *)command;
        }
        int main(int count, char **words) {
          sigset_t all;
          pthread_t thread;
          signal(SIGSEGV, never), signal(SIGBUS, never);
          sigfillset(&all), sigprocmask(SIG_BLOCK, &all, 0);
          pthread_create(&thread, 0, work, words[1]), pthread_join(thread, 0);
        }""", "-O2", "-fno-delete-null-pointer-checks")
    here.run("gcc", "-w", "main.c", "-o", "plain")
    assert here.run("./prog", status=-signal.SIGSEGV).stdout == here.run("./plain", status=-signal.SIGSEGV).stdout
    assert [thread["frames"][0]["line"] for thread in here.json("where")["threads"] if thread["got_signal"]] == [14]
    assert here.run("./prog", "truncate -s 0 footpath.data/slots/*").stdout == here.run("./plain", "true").stdout


CUT = r"""#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((noinline)) static int down(int n) { return n ? down(n - 1) * 3 % 7 + 1 : 0; }
static const char *file;
static void cut(int unused) {
  sigset_t now;
  truncate(file, 0), sigprocmask(SIG_BLOCK, 0, &now);
  printf("%d %lx\n", down(50), *(unsigned long *)&now);
}
int main(int count, char **words) {
  sigset_t set;
  struct sigaction action = {.sa_handler = cut};
  char name[99] = "";
  fscanf(popen("ls footpath.data/slots/*", "r"), "%s", name), file = name;
  sigemptyset(&set), SETTING, sigprocmask(SIG_BLOCK, &set, 0);
  sigaction(SIGHUP, &action, 0), sigaction(SIGHUP, 0, &action);
  system("exec grep -E 'Sig(Blk|Ign)' /proc/self/status");
  raise(SIGHUP);
  printf("%lx\n", *(unsigned long *)&action.sa_mask), fflush(stdout);
  execlp("grep", "grep", "-E", "Sig(Blk|Ign)", "/proc/self/status", NULL);
}"""


@pytest.mark.parametrize("setting", ["signal(SIGBUS, SIG_IGN)", "sigaddset(&set, SIGBUS)",
                                     "sigfillset(&action.sa_mask)",
                                     "sigfillset(&set), sigdelset(&set, SIGHUP), sigdelset(&set, SIGSEGV)"])
def test_a_program_that_shuts_out_the_signal_of_a_cut_file_survives_it_and_passes_that_on(here, setting):
    here.build(CUT, "-O2", f"-DSETTING={setting}")
    here.run("gcc", "-w", "main.c", "-o", "plain", f"-DSETTING={setting}")
    done = here.run("./prog")
    assert "written over" in done.stderr and done.stdout == here.run("./plain").stdout


@pytest.mark.parametrize("opened", ["SIGSEGV, SIGBUS, SIGFPE", "SIGSEGV, SIGBUS, SIGFPE, SIGILL", "SIGSEGV, SIGILL"])
def test_a_fault_that_a_filled_mask_leaves_open_reaches_its_handler(here, opened):
    here.build(r"""#include <setjmp.h>
        #include <signal.h>
        #include <stdio.h>
        static sigjmp_buf back;
        static void recover(int number) { siglongjmp(back, 1); }
        int main(void) {
          int opened[] = {OPENED};
          struct sigaction action = {.sa_handler = recover};
          sigset_t set;
          sigfillset(&set), sigfillset(&action.sa_mask);
          for (int i = 0; i < sizeof opened / sizeof *opened; i++) sigdelset(&set, opened[i]);
          sigprocmask(SIG_BLOCK, &set, 0), sigaction(SIGTERM, &action, 0), signal(SIGSEGV, recover);
          if (!sigsetjmp(back, 1)) return *(volatile int *)8;
          sigprocmask(SIG_BLOCK, 0, &set), printf("%lx\n", *(unsigned long *)&set);
        }""", f"-DOPENED={opened}")
    here.run("gcc", "-w", "main.c", "-o", "plain", f"-DOPENED={opened}")
    assert here.run("./prog").stdout == here.run("./plain").stdout


def test_a_fault_kills_although_its_signal_is_ignored(here):
    here.build("""#include <signal.h>
        #include <stdio.h>
        #include <sys/mman.h>
        int main(void) {
          signal(SIGBUS, SIG_IGN), raise(SIGBUS);
          return *(volatile char *)mmap(0, 1, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
        }""")
    here.run("./prog", status=-signal.SIGBUS, timeout=20)
    assert here.json("where")["threads"][0]["frames"][0]["line"] == 6


@pytest.mark.parametrize("handling", ["signal(number, SIG_DFL), raise(number)", "signal(number, SIG_DFL)", "abort()"])
def test_a_crash_handler_does_not_cost_the_fault_its_line(here, handling):
    here.profile(f"""#include <signal.h>
        #include <stdlib.h>
        int *volatile target, seen;
        static void crashed(int number) {{ {handling}; }}
        int main(void) {{
          signal(SIGSEGV, crashed);
          seen = 1; //=1
          *target = 2; //=1
          return seen; //=0
        }}""", "-O2", status=None)
    here.assert_marked_counts()
    assert here.json("where")["threads"][0]["frames"][-1]["line"] == 8


def test_a_fault_in_a_destructor_that_an_exception_runs_counts_nothing_twice(here, level):
    here.profile("""int *volatile target;
        struct Guard { ~Guard() { *target = 1; } };
        __attribute__((noinline)) void risk(int n) { if (n) throw n; }
        __attribute__((noinline)) void work(int n) {
          Guard guard; //=1
          risk(n); //=1
        }
        int main(int n, char **) { try { work(n); } catch (int) {} }""", level, name="main.cpp", status=-signal.SIGSEGV)
    here.assert_marked_counts("main.cpp")


def test_faults_that_are_mended_at_every_depth_of_a_recursion_leave_no_frame(here):
    functions = here.profile("""#include <signal.h>
        #include <sys/mman.h>
        static volatile char *page;
        static void mend(int number) { mprotect((char *)page, 4096, PROT_READ | PROT_WRITE); }
        __attribute__((noinline)) static int down(int n) { if (!n) return *page = 1; return down(n - 1) * 3 % 7 + 1; }
        int main(void) {
          page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          signal(SIGSEGV, mend);
          for (int depth = 0; depth < 1000; depth++) mprotect((char *)page, 4096, PROT_NONE), down(depth);
        }""", "-O2")
    assert functions["down"]["calls"] == 500500


def test_a_fault_still_kills_under_a_filter_that_forbids_changing_its_action(here):
    here.build(HEADERS + f"""FILTER(SECCOMP_RET_ALLOW, IF_CALL(rt_sigaction, SECCOMP_RET_ERRNO | EPERM))
        int main(void) {{ return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || {BY_PRCTL} || *(volatile int *)8; }}""")
    here.run("./prog", status=-signal.SIGSEGV, timeout=20)
