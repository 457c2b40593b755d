"""What being traced would change for a program, if footpath did not mend it."""

import os
import shutil

import pytest
from conftest import ROOT
from test_traps import assert_marks, build, covered, record

HEADERS = "#define _GNU_SOURCE\n" + "".join(
    f"#include <{name}.h>\n"
    for name in "dlfcn pthread setjmp signal stdio stdlib unistd sys/epoll sys/prctl sys/socket sys/time sys/uio "
    "sys/wait".split()
)
IGNORED_TICKS = """
    void tick(void) {
      signal(SIGALRM, SIG_IGN);
      setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    }
"""


@pytest.mark.parametrize(
    "wait",
    [
        "epoll_wait(epoll_create(1), &event, 1, 100)",
        "epoll_pwait(epoll_create(1), &event, 1, 100, &none)",
        "sigtimedwait(&none, NULL, &(struct timespec){0, 100000000})",
        "read(ends[0], &event, 1)",
    ],
)
def test_a_wait_times_out_among_ignored_signals(here, wait):
    build(
        here,
        HEADERS + IGNORED_TICKS + """
        int main(void) {
          struct epoll_event event;
          sigset_t none = {0};
          int ends[2];
          socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
          setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 100000}, sizeof(struct timeval));
          tick();
          printf("%%d %%m", (int)%s);
          sigprocmask(SIG_BLOCK, NULL, &none);
          printf(" %%lx\\n", *(long *)&none);
        }""" % wait,
    )
    record(here, "./prog")


@pytest.mark.parametrize(
    "send",
    [
        "write(ends[0], bytes, sizeof bytes)",
        "send(ends[0], bytes, sizeof bytes, 0)",
        "writev(ends[0], parts, 4)",
        "sendmsg(ends[0], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 4}, 0)",
    ],
)
def test_a_long_transfer_is_whole_among_ignored_signals(here, send):
    build(
        here,
        HEADERS + IGNORED_TICKS + """
        int bytes[1 << 19];
        int main(void) {
          struct iovec parts[] = {{bytes, 40}, {bytes + 10, (1 << 20) - 40}, {bytes, 0}, {bytes + (1 << 18), 1 << 20}};
          int ends[2], wrong = 0;
          socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
          const int child = fork();
          tick();
          for (int i = 0; child && i < 1 << 19; i++)
            bytes[i] = i;
          usleep(child ? 30000 : 0);
          if (child) {
            const long sent = %s;
            close(ends[0]);
            wait(NULL);
            return !printf("%%ld\\n", sent);
          }
          close(ends[0]);
          const long first = recv(ends[1], bytes, 4096, MSG_WAITALL);
          usleep(30000);
          const long second = recv(ends[1], bytes + 1024, sizeof bytes - 4096, MSG_WAITALL);
          for (int i = 0; i < 1 << 19; i++)
            wrong += bytes[i] != i;
          printf("%%ld %%ld %%d\\n", first, second, wrong);
        }""" % send,
    )
    assert here.run("./prog").stdout == "4096 2093056 0\n2097152\n"
    record(here, "./prog")


def test_the_first_handler_for_sigill_and_one_that_is_pending(here):
    build(
        here,
        HEADERS + """
        volatile int count;
        void on_illegal(int number) { count++; }
        void show(void) {
          sigset_t blocked, pending;
          sigprocmask(SIG_BLOCK, NULL, &blocked);
          sigpending(&pending);
          printf("%d %d %d\\n", count, sigismember(&blocked, SIGILL), sigismember(&pending, SIGILL)); //=1
        }
        int main(void) {
          sigset_t illegal = {0};
          sigaddset(&illegal, SIGILL);
          printf("%p\\n", signal(SIGILL, on_illegal));
          show();
          sigprocmask(SIG_BLOCK, &illegal, NULL);
          raise(SIGILL);
          show();
          sigprocmask(SIG_UNBLOCK, &illegal, NULL);
          show(); //=1
        }""",
    )
    record(here, "./prog")
    assert_marks(here)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become a user without rights")
def test_a_program_that_is_not_dumpable_loads_a_library(here):
    build(
        here,
        HEADERS + """int main(void) {
          prctl(PR_SET_DUMPABLE, 0);
          printf("%d\\n", dlopen("libm.so.6", RTLD_NOW) != NULL); //=1
        }""",
    )
    shutil.copy(ROOT / "build/bin/footpath", here.path)
    here.path.chmod(0o777)
    for folder in here.path.parents[:-2]:
        folder.chmod(folder.stat().st_mode | 0o011)
    as_nobody = "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"
    assert here.run(*as_nobody, "./footpath", "branches", "-o", "traps", "--", "./prog").stdout == "1\n"
    assert_marks(here)


def test_a_thread_ends_the_process_while_the_first_loads_libraries(here):
    build(here, "int answer(int n) { return n ? 1 : 2; }", "-shared", "-fPIC", name="part.c", output="part.so")
    build(
        here,
        HEADERS + """void *leave(void *unused) { usleep(getpid() % 1000 * 5); _exit(0); }
        int main(void) {
          pthread_create(&(pthread_t){0}, NULL, leave, NULL);
          for (;;)
            dlclose(dlopen("./part.so", RTLD_NOW));
        }""",
    )
    loop = "for i in $(seq 100); do ./prog || exit; done"
    assert "status 0" in here.footpath("branches", "--module", "*/part.so", "--", "sh", "-c", loop).stderr


def test_a_child_keeps_a_library_that_its_parent_unloads(here):
    build(here, "int answer(int n) { return n ? 1 : 2; }", "-shared", "-fPIC", name="part.c", output="part.so")
    build(
        here,
        HEADERS + """int main(void) {
          void *library = dlopen("./part.so", RTLD_NOW);
          int (*answer)(int) = dlsym(library, "answer"), status;
          if (!fork())
            return answer(0);
          dlclose(library);
          wait(&status);
          printf("%x\\n", status);
        }""",
    )
    record(here, "./prog")


def test_what_follows_a_system_call_that_ends_the_program_has_not_run(here):
    build(
        here,
        """int main(int count, char **words) {
          __asm__ volatile("syscall" :: "a"(60), "D"(0) : "rcx", "r11"); //=1
          return count + 1; //=0
        }""",
    )
    record(here, "./prog")
    assert_marks(here)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_computed_gotos_equal_emulation(here, compiler, level):
    build(
        here,
        """
        #define MACHINE(name, type, LABEL, start) __attribute__((noinline)) int name(const char *code) { \\
          static type const table[] = {LABEL(add), LABEL(twice), LABEL(take), LABEL(end)};
        #define DISTANCE(label) &&label - &&add
        #define ADDRESS(label) &&label
        #define NEXT(start) goto *(start + table[*code++ - '0'])
        """
        + "".join(f"""MACHINE({name}, {kind}, {label}, {start})
          int sum = 0;
          NEXT({start});
        add: sum++;
        twice: sum *= 2;
          NEXT({start});
        take: sum -= 3;
          NEXT({start});
        end: return sum;
        }}
        """ for name, kind, label, start in [("near", "int", "DISTANCE", "&&add"), ("far", "void *", "ADDRESS", "0")])
        + 'int main(int count, char **words) { return count > 9 ? 1 : near("1213") + far("123") + 9; }',
        level,
        compiler=compiler,
    )
    record(here, "./prog")
    record(here, "./prog", source="emulate")
    assert covered(here, "traps") == covered(here, "emulate")
