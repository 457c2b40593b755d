"""Hard cases beyond tests/exact, and a folder that cannot be written."""

import mmap
import os
import random
import resource
import shutil
import signal
import struct
import tempfile
import time

import pytest
from conftest import ROOT, wait_until

CASES = {
    "a signal handler that runs all the time loses no count": """
        #include <signal.h>
        #include <stdlib.h>
        #include <sys/time.h>
        volatile int handled, sink;
        __attribute__((noinline)) void shared(void) {
          sink++; //=20000300
        }
        void handle(int number) { if (handled < 300) { handled++; shared(); } }
        int main(void) {
          signal(SIGALRM, handle);
          setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, 0);
          for (int i = 0; i < 20000000; i++) shared();
          while (handled < 300) {}
          exit(0); //=1
        }""",
    "a cancelled thread stops where it waited": """
        #include <pthread.h>
        #include <unistd.h>
        void *wait_for_ever(void *unused) {
          pause(); //=20
          return 0; //=0
        }
        int main(void) {
          for (int i = 0; i < 20; i++) {
            pthread_t thread;
            pthread_create(&thread, 0, wait_for_ever, 0);
            pthread_cancel(thread);
            pthread_join(thread, 0); //=20
          }
        }""",
    "code without probes catches a longjmp": """
        #include <setjmp.h>
        jmp_buf back;
        __attribute__((no_profile_instrument_function)) void protect(void (*call)(int), int n) {
          if (!setjmp(back)) call(n);
        }
        void fail(int n) {
          if (n % 2) {
            longjmp(back, 1); //=50
          }
          n++; //=50
        }
        __attribute__((noinline)) void try(int n) {
          protect(fail, n); //=100
        }
        int main(void) { for (int i = 0; i < 100; i++) try(i); }""",
    "a context moves between threads": """
        #include <pthread.h>
        #include <ucontext.h>
        ucontext_t task, home;
        char stack[1 << 16];
        volatile int sink;
        void body(void) {
          for (int i = 0; i < 20; i++) {
            sink++; //=11
            swapcontext(&task, &home);
            sink++; //=10
          }
        }
        void *resume(void *unused) {
          swapcontext(&home, &task); //=11
          return 0; //=11
        }
        int main(void) {
          getcontext(&task);
          task.uc_stack = (stack_t){stack, 0, sizeof stack};
          makecontext(&task, body, 0);
          resume(0);
          for (int i = 0; i < 10; i++) { pthread_t t; pthread_create(&t, 0, resume, 0); pthread_join(t, 0); }
        }""",
    "generators are dropped by the hundred and their stack is used again": """
        #include <ucontext.h>
        ucontext_t task, home;
        char stack[1 << 16];
        void body(void) {
          swapcontext(&task, &home); //=400
          task.uc_link = 0; //=0
        }
        int main(void) {
          for (int i = 0; i < 400; i++) {
            getcontext(&task);
            task.uc_stack = (stack_t){stack, 0, sizeof stack};
            makecontext(&task, body, 0);
            swapcontext(&home, &task); //=400
          }
        }""",
    "an exit ends recursion that the optimiser could make a loop of": """
        #include <stdlib.h>
        int walk(int n) {
          if (!n) exit(0); //=6
          return walk(n - 1) + 1; //=5
        }
        int main(void) { return walk(5); }""",
    "more paths run than a hash table has buckets": """
        volatile int sink;
        #define BIT(n) if (bits >> n & 1) sink++;
        void f(int bits) {
          BIT(0) BIT(1) BIT(2) BIT(3) BIT(4) BIT(5) BIT(6) BIT(7)
          BIT(8) BIT(9) BIT(10) BIT(11) BIT(12) BIT(13) BIT(14) BIT(15)
          if (bits >> 16 & 1)
            sink++; //=131072
          sink++; //=262144
        }
        int main(void) { for (int i = 0; i < 1 << 18; i++) f(i); }""",
    "a new thread's first function keeps its vector arguments": """
        #include <pthread.h>
        __attribute__((noinline)) double sum(double a, double b, long c, long d, long e, long f, long g, long h) {
          return a + b + c + d + e + f + g + h; //=1
        }
        __attribute__((no_profile_instrument_function)) void *start(void *p) {
          return (void *)(long)sum(1, 2, 3, 4, 5, 6, 7, 8);
        }
        int main(void) {
          pthread_t t; void *result; pthread_create(&t, 0, start, 0); pthread_join(t, &result);
          return (long)result != 36;
        }""",
}


@pytest.mark.parametrize("case", CASES)
def test_counts_are_exact_when(here, level, case):
    here.build(CASES[case], level, "-pthread")
    here.run("./prog")
    here.assert_marked_counts()
    assert here.json("runs")["deaths"] == []


def test_a_list_walk_that_faults_keeps_its_turns_and_its_callers(here, level):
    here.profile("""
        struct node { struct node *next; } nodes[100001];
        static int walk(volatile struct node *at) {
          int length = 0; //=1
          for (;; at = at->next)
            length++;
        }
        int main(void) {
          for (int i = 0; i < 100000; i++) nodes[i].next = &nodes[i + 1];
          nodes[100000].next = 0; //=1
          return walk(nodes); //=1
        }""", level, status=-signal.SIGSEGV)
    here.assert_marked_counts()
    assert sum(path["count"] for path in here.functions()["walk"]["paths"] if path["end"] == "loop") == 100001


def test_tail_calls_that_need_no_stack_with_clang_need_none_with_footpath(here):
    here.write("odd.c", "int even(long); int odd(long n, int unused) { if (!n) return 0; return even(n - 1); }")
    here.profile("""
        int odd(long, int);
        int even(long n) {
          if (!n) return 1; //=5000001
          return odd(n - 1, 0); //=5000000
        }
        __attribute__((noinline)) long total(volatile long *one, long n) {
          if (!n) return 0;
          return *one + total(one, n - 1); //=10000000
        }
        long one = 1;
        int main(void) { return !even(10000000) || total(&one, 10000000) != 10000000; }""", "-O2", "odd.c")
    here.assert_marked_counts()


@pytest.mark.parametrize("linking", ["-pie", "-static", "-Wl,-z,now"])
def test_a_resolver_may_call_code_with_probes(here, level, linking):
    here.write("cpu.c", "int has_feature(void) { return 1; }")
    functions = here.profile("""
        int has_feature(void);
        static int fast(void) { return 0; }
        static int slow(void) { return 1; }
        static void *choose(void) { return has_feature() ? fast : slow; }
        int chosen(void) __attribute__((ifunc("choose")));
        int main(void) { return chosen(); }""", level, linking, "cpu.c")
    assert functions["fast"]["calls"] == 1


def test_recursion_of_millions_of_calls_is_exact_whether_it_returns_or_not(here):
    here.build("""
        #include <pthread.h>
        #include <stdlib.h>
        volatile int quit;
        void down(int depth) {
          if (depth) down(depth - 1); else if (quit) exit(0);
          quit += 0; //=2200001
        }
        void *dive(void *unused) { down(2200000); return 0; }
        int main(int argc, char **argv) {
          pthread_attr_t roomy; pthread_t thread;
          quit = argc > 1;
          pthread_attr_init(&roomy); pthread_attr_setstacksize(&roomy, 1 << 30);
          pthread_create(&thread, &roomy, dive, 0); pthread_join(thread, 0);
        }""", "-pthread")
    here.run("./prog")
    here.assert_marked_counts()
    here.run("./prog", "quit")
    assert here.functions()["down"]["calls"] == 2 * 2200001


BUSY = """
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
long *truth;
__attribute__((noinline)) void step(long n) { if (n % 3) __asm__ volatile(""); }
static void work(long turns) {
  for (long n = 0; n < turns; n++) {
    __atomic_fetch_add(truth, 1, __ATOMIC_SEQ_CST);
    step(n);
    __atomic_fetch_add(truth + 1, 1, __ATOMIC_SEQ_CST);
  }
}
static void *brief(void *unused) { work(2000); return 0; }
static void *threads(void *unused) { for (;;) { pthread_t t; pthread_create(&t, 0, brief, 0); pthread_join(t, 0); } }
int main(void) {
  pthread_t thread;
  truth = mmap(0, 16, PROT_READ | PROT_WRITE, MAP_SHARED, open("truth", O_RDWR), 0);
  pthread_create(&thread, 0, threads, 0);
  for (;;) { if (!fork()) { work(2000); _exit(0); } work(500); wait(0); }
}
"""


def test_kills_at_200_random_moments_lose_no_completed_path(here):
    here.build(BUSY, "-O2", "-pthread")
    moments = random.Random(1)
    with here.write("truth", bytes(16)).open("r+b") as file, mmap.mmap(file.fileno(), 16) as truth:
        counted = began = ended = 0
        for kill in range(200):
            process = here.start("./prog", start_new_session=True)
            if not kill:
                wait_until(lambda: struct.unpack("qq", truth)[1])
            time.sleep(moments.random() ** 2 * 0.02)
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            wait_until(lambda: not here.json("runs")["running"])
            total = sum(path["count"] for path in here.functions()["step"]["paths"] if path["end"] == "return")
            now_began, now_ended = struct.unpack("qq", truth)
            assert now_ended - ended <= total - counted <= now_began - began
            counted, began, ended = total, now_began, now_ended
    assert counted > 100000 and here.footpath("report").stderr == ""


THREADED = """
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int deep(int n) { return n ? deep(n - 1) + 1 : 0; }
void *start(void *unused) { errno = 77; deep(5000); return (void *)(long)errno; }
int main(int argc, char **argv) {
  if (argc > 1) system(argv[1]);
  pthread_t thread; void *result;
  pthread_create(&thread, 0, start, 0); pthread_join(thread, &result);
  if (!fork()) _exit(deep(9));
  int status; wait(&status);
  printf("%ld %d\\n", (long)result, WEXITSTATUS(status));
  return 3;
}
"""


def assert_runs_on(done, cause):
    assert done.stdout == "77 9\n"
    (line,) = done.stderr.splitlines()
    assert "the profile is not being kept" in line and cause in line


@pytest.mark.parametrize("limit", [0, 5000, 30000, 70000])
def test_a_file_size_limit_stops_the_profile_and_not_the_program(here, limit):
    here.build(THREADED, "-pthread")
    done = here.run("./prog", status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert_runs_on(done, "File too large")
    assert limit < 5000 or "some counts are missing" in here.footpath("report").stderr


def test_a_deleted_or_impossible_folder_stops_the_profile_and_not_the_program(here):
    here.build(THREADED, "-pthread")
    assert_runs_on(here.run("./prog", "rm -r footpath.data", status=3), "No such file")
    assert_runs_on(here.run("./prog", status=3, env={"FOOTPATH_DATA": "main.c/below"}), "Not a directory")


@pytest.mark.parametrize("options, cause", [("size=40k", "No space left"), ("ro", "Read-only")])
def test_a_full_or_read_only_disk_stops_the_profile_and_not_the_program(here, options, cause):
    here.build(THREADED, "-pthread")
    here.data.mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o {options} none footpath.data && exec "$0"']
    if here.run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("this machine allows no private mounts")
    assert_runs_on(here.run(*mounted, "./prog", status=3), cause)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a program run as someone else")
def test_a_set_user_id_program_ignores_the_variable_and_writes_as_its_caller(here):
    here.build("#include <unistd.h>\nint main(void) { return geteuid() == getuid(); }", "-static")
    with tempfile.TemporaryDirectory() as name:
        here.path, program = type(here.path)(name), here.path / "prog"
        here.path.chmod(0o777)
        os.chmod(shutil.copy(program, here.path), 0o4755)
        if os.statvfs(name).f_flag & os.ST_NOSUID or "NoNewPrivs:\t1" in open("/proc/self/status").read():
            pytest.skip("this machine ignores the set-user-id bit here")
        here.run("./prog", user=65534, env={"FOOTPATH_DATA": "chosen"})
        assert not (here.path / "chosen").exists()
        assert {path.stat().st_uid for path in (here.path / "footpath.data").rglob("*")} == {65534}


def test_the_folder_does_not_grow_with_the_number_of_runs(here):
    def size_after(runs):
        here.run("sh", "-c", f"for i in $(seq {runs}); do ./prog; done")
        here.run("sh", "-c", "for i in $(seq 20); do footpath run ./prog $i; done")
        return sum(path.stat().st_size for path in here.data.rglob("*"))

    here.build("#include <stdlib.h>\nvoid leave(void) { exit(0); }\nint main(void) { leave(); }")
    assert size_after(10) == pytest.approx(size_after(500), abs=64)


def test_the_runtime_calls_nothing_that_a_program_may_have_replaced(here):
    symbols = here.run("nm", "-u", "-j", ROOT / "build/lib/footpath/libfootpath.a").stdout.split()
    assert set(symbols) - {"footpath.o:", "_GLOBAL_OFFSET_TABLE_"} == {
        "_Fork", "__errno_location", "clone", "__sigaction", "sigaddset", "ssignal",
        "__getauxval", "__libc_stack_end", "_dl_find_object", "environ", "pthread_atfork", "pthread_key_create",
        "pthread_setspecific", "strerrordesc_np", "__clone", "__libc_single_threaded",
    }


def test_the_warning_never_lands_in_a_file_that_took_standard_errors_place(here):
    source = r"""
        #include <fcntl.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(void) {
          close(2);
          write(open("own", O_WRONLY | O_CREAT, 0666), "mine\n", 5);
          return system("rm -r footpath.data");
        }"""
    here.build(source)
    here.run("./prog")
    assert (here.path / "own").read_text() == "mine\n" and not here.data.exists()


def test_a_fault_loses_no_inlined_call_that_had_returned(here):
    source = """
        static void set(int *p) { *p = 1; }
        static int get(const int *p) { return *p; }
        __attribute__((noinline)) int f(int *a, int *b) { set(a); set(a + 1); *b = 2; return get(a); }
        int main(int argc, char **argv) { int two[2]; return f(two, (int *)argv[1]); }"""
    functions = here.profile(source, "-O2", status=-11)
    assert functions["set"]["calls"] == 2 and "get" not in functions


def test_a_signal_handler_leaves_the_frame_of_a_leaf_alone(here):
    source = """
        #include <signal.h>
        #include <unistd.h>
        static void on_fault(int number) { kill(getpid(), SIGKILL); }
        __attribute__((noinline)) int length(int **list) {
            int n = 0; for (; list != (int **)1; n++) list = (int **)*list; return n; }
        int main(int argc, char **argv) { signal(SIGSEGV, on_fault); return length((int **)(argv + 1)); }"""
    here.profile(source, "-O2", status=-9)
    assert [frame["function"] for frame in here.json("where")["threads"][0]["frames"]] == ["on_fault", "length", "main"]


def test_a_function_that_is_inlined_twice_in_one_expression_counts_twice(here):
    source = """
        static int at(const int *p) { return *p; }
        __attribute__((noinline)) int same(const int *a, const int *b) { return at(a) == at(b); }
        int main(int argc, char **argv) { return same(&argc, &argc) - 1; }"""
    assert here.profile(source, "-O2")["at"]["calls"] == 2
    code = here.run("footpath-cc", "-O2", "-S", "-o", "-", "main.c").stdout
    assert code.partition("\nsame:")[2].partition("retq")[0].count("incq") == 1
