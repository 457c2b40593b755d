"""Sampled time. Each program spends nearly all of it in one known place, so no test rests on how fast it runs."""

import random
import re
import shutil
import signal

import pytest
from conftest import CLANG, steps

HEAD = """\
#define _GNU_SOURCE
#include <alloca.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define APART __attribute__((noinline))
static volatile unsigned long sink = 3;
__attribute__((no_profile_instrument_function)) static long used(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
/* The clock is read ever less often, or that system call would take a share of the time. */
__attribute__((no_profile_instrument_function)) static int goes_on(long *turns, long *next_look, long end) {
    if (++*turns < *next_look) return 1;
    *next_look = *turns + *turns / 32;
    return used() < end;
}
#define FOR_MS(length) for (long end = used() + (length), turn = 0, look = 0; goes_on(&turn, &look, end);)
#define SLOW(x) (x = ~0UL / (x | 1), x = ~0UL / (x | 1), x = ~0UL / (x | 1), x = ~0UL / (x | 1))
APART static void spin(long turns) { unsigned long x = sink; while (turns--) SLOW(x); sink = x; }
static void burn(long ms) { FOR_MS(ms) spin(20000); }
"""


def sampled(here, source, *flags, options=("--time",), name="main.c", status=0):
    here.build(HEAD + source, *flags, name=name)
    return here.footpath("run", *options, "--", "./prog", status=status)


def calls(here, *arguments):
    return {function["name"]: function for function in here.json("calls", *arguments)["functions"]}


def stacks(here, *arguments):
    """Shares of the time, by stacks without their paths."""
    times = {}
    for line in here.footpath("export", "folded", "-o", "-", *arguments).stdout.splitlines():
        frames, _, time = line.rpartition(" ")
        stack = ";".join(frame for frame in frames.split(";") if not frame.startswith("#"))
        times[stack] = times.get(stack, 0) + int(time)
    return {stack: time / sum(times.values()) for stack, time in times.items()}


def share_below(here, stack):
    return sum(share for whole, share in stacks(here).items() if f"{whole};".startswith(f"{stack};"))


def time_by_outcome(function, text):
    times = {"true": 0, "false": 0}
    for path in function["paths"]:
        for outcome in {outcome for decided, outcome in steps(path) if decided == text}:
            times[outcome] += path["time_ns"]
    return times


BUILDS = pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-O2",
        "-O2 -g",
        "-O2 -static",
        "-O2 -ffunction-sections -Wl,--gc-sections -fuse-ld=gold",
        "-O2 -ffunction-sections -Wl,--gc-sections",
    ],
)


@BUILDS
def test_time_goes_to_the_caller_that_spent_it_and_not_to_the_one_that_called_most(here, flags):
    source = """static void often(void) { for (int i = 0; i < 1000; i++) spin(1); }
        static void seldom(void) { burn(400); }
        void unused(void) { sink++; }
        int main(void) { often(); seldom(); }"""
    assert sampled(here, source, *flags.split()).stderr == ""
    assert share_below(here, "main;seldom;burn;spin") > 0.9
    callers = {caller["name"]: caller for caller in calls(here)["spin"]["callers"]}
    assert callers["often"]["calls"] == 1000 and callers["often"]["total_ns"] < callers["burn"]["total_ns"] / 10
    assert calls(here)["main"]["total_ns"] == pytest.approx(4e8, rel=0.15)


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -flto"])
@pytest.mark.parametrize("kind", ["APART", ""])
def test_time_spent_before_a_decision_goes_to_the_path_that_is_then_taken(here, kind, flags):
    source = kind + """ static unsigned long step(unsigned long x, unsigned long i) {
            if (i % 64 == 0) { SLOW(x); SLOW(x); SLOW(x); SLOW(x); SLOW(x); }
            if (i % 128 == 0) sink++;
            if (sink == 0) sink = 9;
            return x; }
        int main(void) { unsigned long x = sink; FOR_MS(600) for (unsigned long i = 0; i < 64000; i += 64)
            x = step(step(x, i * 2), sink | 1); sink = x; }"""
    sampled(here, source, *flags.split())
    step = here.functions()["step"]
    times = time_by_outcome(step, "i % 128 == 0")
    assert times["true"] > 2.5 * times["false"]


def test_a_function_with_hashed_paths_gets_its_time_on_the_right_one(here):
    decisions = "".join(f"if (bits >> {bit} & 1) sink++;\n" for bit in range(18))
    source = "APART static void wide(unsigned long bits) {\n" + decisions + """unsigned long x = sink;
            if (bits == 5) { SLOW(x); SLOW(x); SLOW(x); SLOW(x); SLOW(x); SLOW(x); }
            sink = x; }
        int main(void) { FOR_MS(400) for (int i = 0; i < 9999; i++) wide(5 + i % 2); }"""
    sampled(here, source, "-O2")
    times = time_by_outcome(here.functions()["wide"], "bits == 5")
    assert times["true"] > 3 * times["false"]


def test_two_loops_that_count_in_registers_are_told_apart(here):
    source = """APART static unsigned long both(unsigned long x, unsigned many, unsigned few) {
            for (unsigned i = 0; i < many; i++)
                x ^= x >> 1;
            for (unsigned j = 0; j < few; j++) {
                SLOW(x); SLOW(x); SLOW(x);
            }
            return x; }
        int main(void) { FOR_MS(400) sink = both(sink, 20000 + sink % 2, 10000 + sink % 2); }"""
    sampled(here, source, "-O2")
    both = here.functions()["both"]
    assert time_by_outcome(both, "j < few")["true"] > 4 * time_by_outcome(both, "i < many")["true"]


def test_an_inlined_function_does_not_get_the_time_of_the_code_around_it(here):
    source = """static unsigned long tiny(unsigned long x) { if (x == 77) sink++; return x + 1; }
        APART static void outer(void) { unsigned long x = sink; SLOW(x); SLOW(x); SLOW(x); sink = tiny(x); }
        int main(void) { FOR_MS(400) for (int i = 0; i < 9999; i++) outer(); }"""
    sampled(here, source, "-O2")
    functions = calls(here)
    assert functions["outer"]["self_ns"] > 3 * functions["tiny"]["self_ns"]
    assert [caller["name"] for caller in functions["tiny"]["callers"]] == ["outer"]


@pytest.mark.parametrize("kind", ["APART", ""])
def test_time_in_libc_is_named_and_lies_below_the_path_that_called_it(here, level, kind):
    source = "static char buffer[1 << 20];" + kind + """
        static void clear(int all) { if (all) memset(buffer, 1, sizeof buffer - sink); sink += buffer[sink] - 1; }
        int main(void) { FOR_MS(400) for (int i = 0; i < 20; i++) clear(i == 0); }"""
    sampled(here, source, level)
    assert stacks(here)["main;clear;memset"] > 0.8
    assert calls(here)["memset"]["library"] and calls(here)["memset"]["file"].endswith("libc.so.6")
    times = time_by_outcome(here.functions()["clear"], "all")
    assert times["true"] > 5 * times["false"]
    assert re.search(r"%\s+\S+\s+clear", here.footpath("calls", "--library", "mem*").stdout)


def test_a_copy_that_the_compiler_leaves_to_libc_belongs_to_the_function_that_wrote_it(here, level):
    source = """struct { char bytes[1 << 20]; } from, to;
        APART static void copy(void) { to = from; }
        int main(void) { FOR_MS(400) copy(); }"""
    sampled(here, source, level)
    assert share_below(here, "main;copy") > 0.9


def test_a_callback_lies_below_the_library_function_that_called_it(here):
    source = """static int compare(const void *a, const void *b) { burn(400); return 0; }
        int main(void) { int pair[2] = {0}; qsort(pair, 2, sizeof *pair, compare); }"""
    sampled(here, source, "-O2")
    assert share_below(here, "main;qsort;compare;burn") > 0.9
    compare = calls(here)["compare"]
    assert compare["unnamed_calls"] == 1 and [caller["counted"] for caller in compare["callers"]] == [False]


LIBRARY = """#include <pthread.h>
__attribute__((noinline)) static void hidden(void) { for (volatile long i = 0; i < 1000000; i++); }
void visible(void) { hidden(); hidden(); }
static void *work(void *unused) { for (int i = 0; i < 2; i++) visible(); return unused; }
void on_thread(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); pthread_join(thread, 0); }
"""


def build_library(here, *flags):
    here.write("library.c", LIBRARY)
    here.run(CLANG, "-O1", "-shared", "-fPIC", "library.c", "-o", "libplain.so", *flags)
    return str(here.path / "libplain.so")


def test_a_stripped_library_is_named_by_file_and_offset(here):
    sampled(here, "void visible(void); int main(void) { FOR_MS(400) visible(); }", build_library(here, "-s"))
    stack, share = max(stacks(here).items(), key=lambda item: item[1])
    assert re.fullmatch(r"main;visible;libplain\.so\+0x[0-9a-f]+", stack) and share > 0.9


def test_library_functions_keep_their_names_when_their_file_is_gone(here):
    sampled(here, "void visible(void); int main(void) { FOR_MS(400) visible(); }", build_library(here))
    (here.path / "libplain.so").unlink()
    here.footpath("merge", "-o", "merged")
    assert stacks(here)["main;visible;hidden"] > 0.9 and stacks(here, "merged") == stacks(here)


def test_a_thread_that_runs_no_probe_is_sampled(here):
    source = "void on_thread(void); int main(void) { while (clock() < CLOCKS_PER_SEC / 2) on_thread(); }"
    sampled(here, source, build_library(here))
    assert stacks(here)["hidden"] > 0.7


def test_a_thread_that_libc_starts_for_a_timer_is_sampled(here):
    source = """static void on_time(union sigval unused) { burn(400); exit(0); }
        int main(void) { timer_t timer;
            struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_time};
            timer_create(CLOCK_MONOTONIC, &event, &timer);
            timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, 0); pause(); }"""
    sampled(here, source, "-O2")
    assert share_below(here, "on_time;burn") > 0.9


def test_a_path_that_is_decided_after_a_library_call_is_marked_as_inferred(here):
    source = """char buffer[1 << 22];
        APART static void clear(long bytes) { memset(buffer, 1, bytes); if (bytes > 1000) sink++; }
        int main(void) { FOR_MS(400) for (int i = 0; i < 20; i++) clear(i ? sink % 2 : sizeof buffer); }"""
    sampled(here, source, "-O2")
    assert all(path["shared_samples"] > path["samples"] / 2 for path in here.functions()["clear"]["paths"])
    assert "partly inferred" in here.footpath("report", "--top", "1").stdout


def test_a_coroutine_has_its_time(here, level):
    source = """#include <coroutine>
        struct Task { struct promise_type {
            Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
            std::suspend_always initial_suspend() { return {}; }
            std::suspend_always final_suspend() noexcept { return {}; }
            void unhandled_exception() {} void return_void() {} };
            std::coroutine_handle<> handle; };
        static Task work() { for (;;) {
            unsigned long x = sink; for (int i = 0; i < 20000; i++) SLOW(x);
            sink = x; spin(20000); co_await std::suspend_always(); } }
        int main() { Task task = work(); FOR_MS(600) task.handle.resume(); task.handle.destroy(); }"""
    sampled(here, source, level, "-std=c++20", name="main.cpp")
    functions = calls(here)
    assert functions["work()"]["self_ns"] > 1.5e8 and functions["work()"]["total_ns"] > 5e8


def test_a_library_with_probes_is_sampled_in_a_program_without(here):
    here.build(HEAD + "void entry(void) { burn(400); }", "-O2", "-shared", "-fPIC", output="libown.so")
    host = "void entry(void); int main(void) { signal(SIGBUS, SIG_DFL); entry(); return dlerror() != 0; }"
    here.write("host.c", "#include <dlfcn.h>\n#include <signal.h>\n" + host)
    here.run(CLANG, "host.c", str(here.path / "libown.so"), "-o", "host")
    here.footpath("run", "--time", "--", "./host")
    assert share_below(here, "entry;burn") > 0.9


def test_threads_that_block_every_signal_and_children_are_sampled(here):
    source = """static void *worker(void *unused) { burn(300); return unused; }
        static void child(void) { burn(300); }
        static void other_program(void) { burn(300); }
        int main(int argc, char **argv) {
            if (argc > 1) return other_program(), 0;
            sigset_t all; sigfillset(&all); pthread_sigmask(SIG_BLOCK, &all, 0);
            if (!fork()) { child(); execl("./prog", "prog", "again", NULL); }
            pthread_t thread; pthread_create(&thread, 0, worker, 0); pthread_join(thread, 0);
            int status; wait(&status); sigpending(&all);
            sigdelset(&all, SIGCHLD); return status || !sigisemptyset(&all); }"""
    sampled(here, source, "-O2")
    for stack in "worker", "main;child", "main;other_program":
        assert share_below(here, stack) == pytest.approx(1 / 3, abs=0.15)


def test_recursion_counts_once_and_a_deep_stack_keeps_both_ends(here, level):
    source = """APART static long down(int depth) { if (!depth) burn(400); else sink += down(depth - 1); return sink; }
        int main(void) { down(2000); }"""
    sampled(here, source, level)
    functions = calls(here)
    assert functions["main"]["total_ns"] >= functions["down"]["total_ns"] >= functions["burn"]["total_ns"] > 3e8
    assert max(stacks(here), key=stacks(here).get).count("(more frames)") == 1


def test_a_function_that_has_called_alloca_is_not_its_own_caller(here):
    source = """APART static void roomy(void) { char *room = alloca(sink); for (int i = 0; i < 2; i++) room[i] = used();
            unsigned long x = sink; for (long i = 0; i < 50000; i++) SLOW(x); room[x % 2] = 1; getenv(room)[0]; }
        int main(void) { FOR_MS(400) roomy(); }"""
    sampled(here, source.replace("getenv(room)[0]", "write(-1, room, 1)"), "-O2")
    assert stacks(here)["main;roomy"] > 0.9


def test_frames_that_an_exception_has_left_are_not_callers(here):
    source = """APART static void deep(int n) { if (n) deep(n - 1); throw 1; }
        int main() { try { deep(5); } catch (int) { burn(400); } }"""
    sampled(here, source, "-O2", name="main.cpp")
    assert share_below(here, "main;burn(long)") > 0.9


UNDISTURBED = """#include <poll.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <fcntl.h>
static volatile int ticks, others;
static void on_tick(int number) { ticks++; }
static void on_other(int number) { others++; }
int main(void) {
    stack_t stack; sigaltstack(0, &stack);
    printf("%d\\n", stack.ss_flags);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, 0, &action);
        printf("%p", (void *)action.sa_handler);
        sigaction(number, &(struct sigaction){.sa_handler = on_other}, 0);
    }
    static char room[1 << 22];
    int set = epoll_create1(0), zero = open("/dev/zero", O_RDONLY), failures = 0;
    FOR_MS(400) {
        spin(9999);
        signal(SIGBUS, sink & 1 ? SIG_DFL : on_other);
        signal(SIGTRAP, sink & 1 ? SIG_IGN : on_other);
        failures += read(zero, room, sizeof room) != sizeof room;
        failures += nanosleep(&(struct timespec){0, 1000}, 0) || epoll_wait(set, (void *)room, 1, 1) || poll(0, 0, 0);
    }
    signal(SIGPROF, on_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 20000}, {0, 20000}}, 0);
    while (ticks < 10) spin(9999);
    signal(SIGBUS, on_other); signal(SIGTRAP, on_other);
    raise(SIGBUS); raise(SIGTRAP);
    sigset_t mask; sigprocmask(SIG_BLOCK, 0, &mask);
    printf("\\n%d %d %d %d %d\\n", failures, others, set, zero, sigisemptyset(&mask));
}"""


@pytest.mark.parametrize("option", ["--time", "--waits"])
def test_the_program_sees_no_signal_interrupted_call_or_changed_timer(here, option):
    printed = sampled(here, UNDISTURBED, "-O2", options=[option]).stdout
    assert printed.endswith("\n0 2 3 4 1\n") and printed == here.run("./prog").stdout
    assert here.json("calls")["samples"] > 50


def test_faults_and_signals_that_come_while_a_path_is_followed_are_handled_as_ever(here):
    source = """#include <setjmp.h>
        #include <sys/time.h>
        static sigjmp_buf back;
        static volatile long wrong;
        static void check(int number, siginfo_t *details, void *context) {
            sigset_t mask; sigprocmask(SIG_BLOCK, 0, &mask);
            wrong += ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] & 256 || sigismember(&mask, SIGTERM);
            if (number == SIGSEGV) siglongjmp(back, 1); }
        APART static void risky(int *volatile place) { unsigned long x = sink;
            for (int i = 0; i < 200; i++) SLOW(x), sink = x;
            if (x != 77) sink = x + *place; }
        int main(void) {
            sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = check, .sa_flags = SA_SIGINFO}, 0);
            sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = check, .sa_flags = SA_SIGINFO}, 0);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
            FOR_MS(1500) if (!sigsetjmp(back, 1)) risky(0);
            return wrong != 0; }"""
    sampled(here, source, "-O2")
    assert here.json("calls")["samples"] > 50


@pytest.mark.parametrize("wait", [
    "read(ends[0], &sink, 1)", "sigsuspend(&none)", "ppoll(0, 0, 0, &none)", "pselect(0, 0, 0, 0, 0, &none)",
    "epoll_pwait(set, (void *)&none, 1, -1, &none)",
])
def test_a_call_that_the_programs_own_signal_ends_fails_as_ever(here, wait):
    source = """#include <poll.h>
        #include <sys/epoll.h>
        #include <sys/time.h>
        static volatile int handled, woken;
        static int ends[2];
        static void on_alarm(int number, siginfo_t *details, void *context) {
            const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
            handled++;
            woken += registers[REG_RCX] == registers[REG_RIP] + 2; }
        int main(void) {
            sigset_t none, alarm; sigemptyset(&none); sigemptyset(&alarm); sigaddset(&alarm, SIGALRM);
            int set = epoll_create1(0), unhandled = 0;
            pipe(ends);
            sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO}, 0);
            sigprocmask(SIG_BLOCK, BLOCKS ? &alarm : &none, 0);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, 0);
            for (int i = 0; i < 30000; i++) { int before = handled; WAIT; unhandled += before == handled; }
            printf("%d %d", unhandled, woken); }"""
    flags = f"-DWAIT={wait}", f"-DBLOCKS={int('none' in wait)}"
    unhandled, restarted = map(int, sampled(here, source, "-O2", *flags).stdout.split())
    # A signal may also come just before the call, which its handler cannot tell from a restart.
    assert unhandled == 0 and restarted < 8


def test_a_small_signal_stack_is_not_overrun(here):
    source = """int main(void) { static char room[1 << 16]; char *own = room + sizeof room / 2; stack_t found;
            for (size_t size = 2048; size <= 16384; size *= 2) {
                memset(room, 0, sizeof room);
                sigaltstack(&(stack_t){own, 0, size}, 0); burn(60); sigaltstack(0, &found);
                for (char *at = room; at < own; at++) if (*at) return 1;
                if (found.ss_sp != own || found.ss_size != size || found.ss_flags) return 2; } }"""
    sampled(here, source, "-O2")


def test_a_handler_of_sigtrap_that_bypasses_the_runtime_is_left_alone(here):
    source = """#include <sys/syscall.h>
        APART static void busy(void) { unsigned long x = sink; SLOW(x); SLOW(x); if (x != 7) sink = x; }
        int main(void) { sigignore(SIGBUS); syscall(SYS_rt_sigaction, SIGTRAP, (long[4]){0}, 0, 8);
            FOR_MS(300) for (int i = 0; i < 9999; i++) busy(); }"""
    sampled(here, source, "-O2")
    assert share_below(here, "main;busy") > 0.7


def test_a_library_function_is_not_taken_for_a_namesake_with_probes(here):
    source = """void visible(void); static void hidden(void) { sink++; }
        int main(void) { FOR_MS(400) visible(), hidden(); }"""
    sampled(here, source, build_library(here))
    hottest = here.json("calls")["functions"][0]
    assert hottest["name"] == "hidden" and hottest["library"]


def test_a_fibre_needs_no_room_for_a_sample(here):
    source = """#include <sys/mman.h>
        #include <ucontext.h>
        static void fibre(void) { burn(400); }
        int main(void) {
            char *room = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            mprotect(room, 4096, PROT_NONE); used();
            ucontext_t own, other; getcontext(&other);
            other.uc_stack = (stack_t){room + 4096, 0, 1024}; other.uc_link = &own;
            makecontext(&other, fibre, 0);
            return swapcontext(&own, &other); }"""
    sampled(here, source, "-O2")
    assert share_below(here, "main;swapcontext;fibre;burn") > 0.9


FILTER = """#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
static void forbid(int call) {
    struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code})) abort();
}
"""


def test_it_works_where_perf_event_open_and_ptrace_are_forbidden(here):
    jail = "int main(int n, char **v) { forbid(SYS_perf_event_open); forbid(SYS_ptrace); execvp(v[1], v + 1); }"
    here.write("jail.c", HEAD + FILTER + jail)
    here.run(CLANG, "-w", "jail.c", "-o", "jail")
    here.build(HEAD + "int main(void) { burn(400); }", "-O2")
    here.run("./jail", "footpath", "run", "--waits", "--", "./prog")
    assert share_below(here, "main;burn") > 0.9


def test_a_sandbox_that_forbids_handlers_ends_the_sampling_and_not_the_program(here):
    source = FILTER + "int main(void) { burn(300); forbid(SYS_rt_sigreturn); burn(100); }"
    assert "rest of this run will not be sampled" in sampled(here, source, "-O2", options=["--waits"]).stderr
    assert calls(here)["burn"]["calls"] == 2 and calls(here)["burn"]["total_ns"] > 2e8


@pytest.mark.parametrize(
    "ending, status", [("kill(0, SIGKILL)", -signal.SIGKILL), ("*(volatile int *)0 = 1", -signal.SIGSEGV)]
)
def test_samples_survive_a_kill_of_the_whole_group_and_a_crash(here, ending, status):
    here.build(HEAD + f"int main(void) {{ burn(400); {ending}; }}", "-O2")
    here.footpath("run", "--time", "--", "./prog", status=status, start_new_session=True)
    assert share_below(here, "main;burn") > 0.9


def test_samples_merge_subtract_and_remap_like_counts(here):
    sampled(here, "int main(void) { burn(300); }", "-O2")
    here.footpath("merge", "-o", "first")
    here.footpath("run", "--time", "--", "./prog")
    here.footpath("run", "--time", "--label", "third", "--", "./prog")
    here.footpath("run", "--time", "-o", "other", "--", "./prog")
    here.footpath("merge", "-o", "all", "first", "footpath.data", "other")
    here.footpath("merge", "-o", "again", "all", "other", "--remap", f"{here.path}=/elsewhere")
    here.footpath("merge", "-o", "later", "footpath.data", "--subtract", "first")
    shutil.rmtree(here.path / "other")

    def samples(*arguments):
        return calls(here, *arguments)["main"]["total_samples"]

    assert samples("again") == samples("all") > samples() > samples("first") + samples("--run", "third")
    assert samples("later") == samples() - samples("first")


def test_a_run_that_is_too_short_says_so_and_is_ranked_by_work(here):
    assert "too short" in sampled(here, "int main(void) { burn(20); }", "-O2").stderr
    for arguments in [], ["--by", "time"]:
        assert "too short" in here.footpath("report", *arguments).stderr
        assert here.json("report", *arguments)["totals"]["by"] == "work"
    assert not any(function["self_ns"] for function in calls(here).values())


def test_a_report_says_how_sure_it_is_or_how_to_get_time(here):
    here.profile(HEAD + "int main(void) { burn(400); }", "-O2")
    assert here.footpath("report").stdout.count("not time. For time: footpath run --time") == 1
    assert "footpath run --time" in here.footpath("export", "folded", "-o", "-", status=2).stderr
    here.footpath("run", "--time", "--", "./prog")
    assert re.search(r"of the time.* ms in all, [\d.]+ ns each; ±\d", here.footpath("report").stdout, re.S)
    hottest = here.functions()["spin"]["paths"][0]
    assert hottest["share"] > 0.9 and 0 < hottest["margin"] < 0.1


def test_a_command_without_probes_is_said_to_take_no_samples(here):
    assert "nothing was sampled" in here.footpath("run", "--time", "--", "true").stderr


def test_waiting_shows_only_when_it_is_asked_for(here):
    source = """static void nap(int long_one) { if (long_one) usleep(400000); }
        int main(void) { nap(0); nap(1); nap(0); burn(250); pthread_exit(puts("done") ? NULL : &sink); }"""
    sampled(here, source, "-O2")
    assert share_below(here, "main;nap") < 0.1
    assert here.footpath("run", "--fresh", "--waits", "--", "./prog").stdout == "done\n"
    assert time_by_outcome(here.functions()["nap"], "long_one")["true"] > 3e8
    assert sum(function.get("waiting_ns", 0) for function in calls(here).values()) > 3e8
    assert share_below(here, "main;nap;usleep") > 0.4


def test_page_faults_are_sampled_as_hardware_events_would_be(here):
    source = """#include <sys/mman.h>
        APART static void touch(char *page, int writes) { if (writes) *page = 1; sink++; }
        int main(void) { char *room = mmap(0, 1 << 27, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            madvise(room, 1 << 27, MADV_NOHUGEPAGE);
            for (long at = 0; at < 1 << 27; at += 1024) touch(room + at, at % 4096 == 0); }"""
    if "may not use" in sampled(here, source, "-O2", options=["--event", "page-faults"]).stderr:
        pytest.skip("perf_event_open is forbidden here")
    hottest = here.functions("--by", "page-faults")["touch"]["paths"][0]
    assert steps(hottest) == [("writes", "true")] and hottest["page_faults"] == pytest.approx(1 << 15, rel=0.1)


def test_diff_says_whether_a_path_ran_more_often_or_cost_more(here):
    source = """char buffer[1 << 22];
        APART static void often(void) { memset(buffer, 1, (1 << 16) + sink % 2); }
        APART static void dear(long bytes) { memset(buffer, 1, bytes); }
        int main(int argc, char **argv) { long turns = 0;
            if (argc == 1) { FOR_MS(150) for (int i = 0; i < 99; i++) often(), turns++;
                printf("%ld", turns); return 0; }
            long more = atol(argv[2]);
            for (turns = atol(argv[1]) * more; turns--;) often();
            for (turns = atol(argv[1]); turns--;) dear(more << 16); }"""
    here.build(HEAD + source, "-O2")
    turns = here.run("./prog").stdout
    for label, more in ("before", "1"), ("after", "5"):
        here.footpath("run", "--time", "--label", label, "--", "./prog", turns, more)
    arguments = "--label", "before", "--label", "after", "--by", "time"
    changed = {function["name"]: function["changed"] for function in here.json("diff", *arguments)["functions"]}
    assert changed["dear"][0]["because"] == "cost" and changed["often"][0]["because"] in ("count", "both")
    assert re.search(r"by costing more, .* each", here.footpath("diff", *arguments).stdout)


def test_the_table_of_code_leaves_no_debug_info_and_survives_strip(here, level):
    here.build(HEAD + "static void inner(void) { burn(400); } int main(void) { inner(); }", level)
    assert not re.search(r"\.debug_", here.run("readelf", "-SW", "prog").stdout)
    here.run("strip", "prog")
    here.footpath("run", "--time", "--", "./prog")
    assert share_below(here, "main;inner;burn;spin") > 0.9


def test_a_sanitized_program_is_sampled(here):
    source = """static void *worker(void *unused) { burn(400); return unused; }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, worker, 0); pthread_join(thread, 0); }"""
    assert sampled(here, source, "-O1", "-fsanitize=address").stderr == ""
    assert share_below(here, "worker;burn") > 0.8


def test_damaged_samples_never_crash_a_reader(here):
    source = """static int compare(const void *a, const void *b) { if (sink) spin(3); return sink % 2; }
        int main(void) { static int all[999]; FOR_MS(300) qsort(all, 999, sizeof *all, compare); }"""
    sampled(here, source, "-O2")
    (slot,) = (here.data / "slots").iterdir()
    whole = slot.read_bytes()
    blocks = [at for at in range(128, len(whole), 64) if whole[at:at + 4] == b"\5\0\0\0" and any(whole[at + 4:at + 8])]
    ends = [at + int.from_bytes(whole[at + 16:at + 24], "little") for at in blocks]
    words = [word for at, end in zip(blocks, ends) for word in range(at + 32, end, 8) if any(whole[word:word + 8])]
    assert len(words) > 10
    chance = random.Random(1)
    for _ in range(60):
        damaged = bytearray(whole)
        for word in chance.sample(words, 3):
            damaged[word] = chance.randrange(18)
        slot.write_bytes(damaged)
        done = here.footpath("calls", "--json", status=None)
        assert done.returncode == 0 or done.returncode == 2 and slot.name in done.stderr
