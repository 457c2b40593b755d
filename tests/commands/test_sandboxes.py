"""Programs that confine themselves, or that fork behind the C library's back."""

import os
import signal

import pytest

HEADERS = """#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#define IF_CALL(name, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW(name) IF_CALL(name, SECCOMP_RET_ALLOW)
#define FILTER(otherwise, ...) \\
    static struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)), \\
                                         __VA_ARGS__, BPF_STMT(BPF_RET | BPF_K, otherwise)}; \\
    static struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
__attribute__((noinline)) static int down(int n) { return n ? down(n - 1) * 3 % 7 + 1 : 0; }
"""
BY_PRCTL = "prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)"
MODES = [[], ["-static"], ["--footpath-mode=edges"], ["--footpath-mode=trace"]]


@pytest.mark.parametrize("flags", MODES, ids=" ".join)
@pytest.mark.parametrize("install", [BY_PRCTL, "syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 1, &filter)"])
def test_a_program_that_may_only_exit_is_counted_to_its_end(here, install, flags):
    here.build(HEADERS + f"""FILTER(SECCOMP_RET_KILL_PROCESS, ALLOW(exit_group))
        int main(void) {{
            if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || {install})
                return 2;
            down(50); //=1
            exit(7); //=1
        }}""", *flags)
    assert here.run("./prog", status=7).stderr == ""
    lines = here.lcov()[str(here.path / "main.c")]["lines"]
    assert lines[max(lines) - 1] == 1 and here.json("runs")["deaths"] == []


def test_the_strict_mode_is_survived_and_counted(here):
    here.build(HEADERS + """int main(void) {
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
        down(9000);
        syscall(SYS_exit, 7);
    }""")
    here.run("./prog", status=7)
    assert here.functions()["down"]["calls"] == 9001


CONFINEMENTS = {
    "setuid": "setgid(65534) || setuid(65534)",
    "chroot": 'mkdir("jail", 0755) || chroot("jail")',
    "seccomp": f"prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || {BY_PRCTL}",
}


@pytest.mark.parametrize("way", CONFINEMENTS)
def test_threads_and_children_that_start_out_of_the_folders_reach_are_counted_in_level_room(here, way):
    if way != "seccomp" and os.geteuid():
        pytest.skip("only root can do that")
    here.profile(HEADERS + f"""FILTER(SECCOMP_RET_ALLOW, IF_CALL(openat, SECCOMP_RET_KILL_PROCESS))
        static pthread_barrier_t all;
        static void *work(void *unused) {{
            pthread_barrier_wait(&all); //=300
        }}
        int main(void) {{
            pthread_t threads[300];
            if ({CONFINEMENTS[way]})
                return 2;
            pthread_barrier_init(&all, 0, 300);
            for (int i = 0; i < 300; i++) pthread_create(&threads[i], 0, work, 0);
            for (int i = 0; i < 300; i++) pthread_join(threads[i], 0);
            for (int i = 0; i < 1000; i++) {{
                if (!fork()) {{
                    down(i % 2 * 500); //=1000
                    i == 7 ? abort() : exit(0);
                }}
                if (i % 4 == 3)
                    while (wait(0) > 0) {{}}
            }}
        }}""", "-pthread", "-O2")
    here.assert_marked_counts()
    assert [death["signal"] for death in here.json("runs")["deaths"]] == [signal.SIGABRT]
    assert sum(os.stat(slot).st_blocks for slot in (here.data / "slots").iterdir()) // 2 < 300 * 16 + 1024


def test_a_filter_that_forbids_other_calls_costs_no_count(here):
    here.profile(HEADERS + f"""FILTER(SECCOMP_RET_ALLOW, IF_CALL(execve, SECCOMP_RET_KILL_PROCESS))
        static void *work(void *unused) {{
            down(9000); //=2
        }}
        int main(void) {{
            pthread_t thread;
            if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || {BY_PRCTL})
                return 2;
            int child = fork();
            pthread_create(&thread, 0, work, 0); //=2
            pthread_join(thread, 0);
            return child && wait(0) != child;
        }}""", "-pthread")
    here.assert_marked_counts()


def test_a_filter_binds_only_the_thread_that_installs_it_and_only_if_the_kernel_takes_it(here):
    here.profile(HEADERS + f"""FILTER(SECCOMP_RET_ALLOW, IF_CALL(openat, SECCOMP_RET_KILL_PROCESS))
        static void *confine(void *unused) {{
            return (void *)(long)(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || {BY_PRCTL}); //=1
        }}
        int main(void) {{
            if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 1 << 30, &filter) != -1 || errno != EINVAL ||
                syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, 0) != -1)
                return 2;
            pthread_t thread;
            void *failed;
            pthread_create(&thread, 0, confine, 0);
            pthread_join(thread, &failed);
            down(9000); //=1
            return failed != 0;
        }}""", "-pthread")
    here.assert_marked_counts()


FORKS = ["_Fork()", "syscall(SYS_fork)", "syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)"]


@pytest.mark.parametrize("flags", MODES, ids=" ".join)
@pytest.mark.parametrize("fork", FORKS)
def test_a_fork_that_runs_no_handlers_is_exact(here, fork, flags):
    here.build(HEADERS + f"""int main(void) {{
            volatile int sum = 0; //=1
            long child = {fork}; //=1
            for (int i = 0; i < 300000; i++)
                sum += down(i % 2); //=600000
            if (!child) //=2
                _exit(0); //=1
            return wait(0) != child; //=1
        }}""", "-O2", *flags)
    here.run("./prog")
    here.assert_marked_counts(is_quiet="--footpath-mode=edges" not in flags)


@pytest.mark.parametrize("sharing", ["0", "CLONE_FILES", "CLONE_VFORK", "CLONE_NEWUSER | CLONE_NEWNS"])
def test_a_child_of_clone_is_exact_and_has_not_died(here, level, sharing):
    if "NEWNS" in sharing and here.run("unshare", "-Um", "true", status=None).returncode:
        pytest.skip("this machine has no user namespaces")
    here.profile(HEADERS + """static int work(void *unused) {
            volatile int sum = 0;
            for (int i = 0; i < 300000; i++)
                sum += down(i % 2); //=600000
            return 5; //=2
        }
        int main(void) {
            static char stack[1 << 16];
            int status, child = clone(work, stack + sizeof stack, SHARING | SIGCHLD, 0); //=1
            work(0); //=1
            return wait(&status) != child || WEXITSTATUS(status) != 5; //=1
        }""", level, f"-DSHARING={sharing}")
    here.assert_marked_counts()
    assert here.json("runs")["deaths"] == []


def test_a_trapped_fork_reaches_the_programs_handler_and_a_bad_pointer_is_an_error(here):
    here.profile(HEADERS + f"""FILTER(SECCOMP_RET_ALLOW, IF_CALL(clone, SECCOMP_RET_TRAP))
        static void trapped(int signal) {{
            down(3); //=2
        }}
        int main(void) {{
            if (syscall(SYS_clone3, 8, 88) != -1 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, 1L << 46) != -1)
                return 1;
            signal(SIGSYS, trapped);
            if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || {BY_PRCTL})
                return 2;
            syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
            fork();
        }}""")
    here.assert_marked_counts()


def test_synchronising_threads_spreads_earlier_filters_too(here):
    here.build(HEADERS + f"""FILTER(SECCOMP_RET_ALLOW, IF_CALL(openat, SECCOMP_RET_KILL_PROCESS))
        static pthread_barrier_t turn;
        static void *work(void *unused) {{ pthread_barrier_wait(&turn); pthread_barrier_wait(&turn); down(9000); }}
        int main(void) {{
            pthread_t thread;
            pthread_barrier_init(&turn, 0, 2);
            pthread_create(&thread, 0, work, 0);
            pthread_barrier_wait(&turn);
            struct sock_fprog harmless = {{1, rules + 3}};
            if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || {BY_PRCTL} ||
                syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &harmless))
                return 2;
            pthread_barrier_wait(&turn);
            return pthread_join(thread, 0);
        }}""", "-pthread")
    here.run("./prog")


def test_a_child_that_shares_descriptors_takes_none(here):
    here.build(HEADERS + """static int work(void *unused) {
            return 0; //=50
        }
        int main(void) {
            static char stack[1 << 16];
            for (int i = 0; i < 50; i++) {
                clone(work, stack + sizeof stack, CLONE_FILES | SIGCHLD, 0);
                if (dup(0) != 3 || close(3) || wait(0) < 0)
                    return 1;
            }
        }""")
    here.run("./prog")
    here.assert_marked_counts()
