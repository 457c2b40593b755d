"""Backtraces of processes that died or hang, and snapshots of those that run."""

import signal
import subprocess

from conftest import GCC, steps, wait_until

CRASH = """\
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) int leaf(volatile int *p) { return *p; }
static int inner(int n) {
  if (n == 6)
    return leaf(0) + 1;
  return 0;
}
static int outer(int n) { return n % 2 == 0 ? inner(n) + 1 : 0; }
int main(int argc, char **argv) {
  int sum = 0;
  for (int i = 0; i < atoi(argv[1]); i++)
    sum += outer(i);
  return sum < 0;
}
"""


def frames(thread):
    return [(frame["function"], frame["line"], steps(frame)) for frame in thread["frames"]]


def test_a_fault_gives_every_frame_with_its_decisions(here, level):
    here.build(CRASH, level)
    done = here.footpath("run", "--keep-arguments", "./prog", "9", status=-signal.SIGSEGV)
    assert "died of SIGSEGV at address 0x0" in done.stderr and "leaf   main.c:3   last seen here" in done.stderr
    where = here.json("where")
    assert (where["command"], where["signal"], where["state"]) == ("./prog 9", signal.SIGSEGV, "died")
    assert frames(where["threads"][0]) == [
        ("leaf", 3, []),
        ("inner", 6, [("n == 6", "true")]),
        ("outer", 9, [("n % 2 == 0", "true")]),
        ("main", 13, [("i < atoi(argv[1])", "true")]),
    ]
    assert [frame["last_seen"] for frame in where["threads"][0]["frames"]] == [True, False, False, False]
    assert [path["count"] for path in here.functions()["outer"]["paths"] if path["end"] == "unfinished"] == [1]


def test_recursion_and_coroutines_keep_their_callers(here, level):
    here.profile("""#include <coroutine>
        #include <cstdlib>
        struct Task { struct promise_type {
          Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
          std::suspend_always initial_suspend() { return {}; }
          std::suspend_always final_suspend() noexcept { return {}; }
          void return_void() {} void unhandled_exception() {} }; std::coroutine_handle<> handle; };
        int walk(int n) { if (!n) abort(); return walk(n - 1) + 1; }
        Task work() { walk(2); co_return; }
        int main() { Task task = work();
          task.handle.resume(); }""", level, "-std=c++20", name="main.cpp", status=-signal.SIGABRT)
    assert [frame[:2] for frame in frames(here.json("where")["threads"][0])] == [
        *[("walk(int)", 8)] * 3, ("work() (.resume)" if GCC else "work()", 9), ("main", 11),
    ]


def test_each_death_outlasts_later_runs_rebuilds_and_merge(here):
    here.build(CRASH)
    here.run("./prog", "8", status=None)
    here.footpath("run", "--label", "second", "./prog", "9", status=None)
    here.build("\n\n" + CRASH)
    for _ in range(3):
        here.run("./prog", "1")
    here.footpath("merge", "-o", "all")
    first, second = here.json("runs", "all")["deaths"]
    assert (first["command"], first["signal"], second["signal"]) == ("./prog", signal.SIGSEGV, signal.SIGSEGV)
    for name, death in (first["id"], first), (str(first["pid"]), first), ("second", second):
        where = here.json("where", "all", "--run", name)
        assert where["id"] == death["id"] and where["threads"][0]["frames"][1]["line"] == 6
    assert "nobody" in here.footpath("where", "--run", "nobody", status=2).stderr


def test_one_crash_among_many_parallel_runs_is_found(here):
    here.build(CRASH, "-O2")
    arguments = "\n".join("9" if number == 700 else "2" for number in range(2000))
    here.run("xargs", "-P", "8", "-n", "1", "sh", "-c", "./prog $0; true", input=arguments.encode(),
             env={"FOOTPATH_KEEP_ARGUMENTS": "1"})
    assert [death["command"] for death in here.json("runs")["deaths"]] == ["./prog 9"]
    assert here.json("where")["threads"][0]["frames"][0]["function"] == "leaf"
    assert here.functions()["main"]["calls"] == 2000


def test_exit_and_exec_are_no_deaths(here):
    here.build("""#include <stdlib.h>\n#include <unistd.h>
        int main(int n, char **v) { if (n == 1) exit(0); if (n == 2) _exit(0); execl("/bin/true", "true", 0); }""")
    for arguments in [], ["a"], ["a", "b"], []:
        here.run("./prog", *arguments)
    assert here.json("runs")["deaths"] == []
    assert "No process has died" in here.footpath("where").stdout


def test_an_uncaught_exception_keeps_its_frames(here, level):
    here.profile("""#include <string>
        void thrower(int n) { if (n) throw n; }
        void middle(int n) { std::string text(99, 'x'); thrower(n); }
        int main(int n, char **) { try { middle(n); } catch (int) {} middle(n); }""",
                 level, name="main.cpp", status=-signal.SIGABRT)
    assert [frame[:2] for frame in frames(here.json("where")["threads"][0])] == [
        ("thrower(int)", 2), ("middle(int)", 3), ("main", 4),
    ]


def test_a_process_that_hangs_shows_where_in_every_thread(here, level):
    here.build("""#include <pthread.h>
        volatile int flag;
        static void spin(void) { while (!flag) {} }
        void *worker(void *unused) { if (!unused) spin(); return 0; }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, worker, 0);
          return pthread_join(thread, 0); }""", level, "-pthread")
    wanted = [[("main", 6)], [("spin", 3), ("worker", 4)]]
    process = here.start("./prog")
    try:
        wait_until(lambda: here.footpath("where", status=None).returncode == 0)
        wait_until(lambda: [[f[:2] for f in frames(t)] for t in here.json("where")["threads"]] == wanted)
        assert (here.json("where")["state"], here.json("where")["pid"]) == ("running", process.pid)
    finally:
        process.kill()
        process.wait()
    assert here.json("where")["state"] == "died"


def test_two_snapshots_of_a_server_give_an_interval(here, level):
    here.build("""#include <unistd.h>
        void serve(void) {
          for (char c; read(0, &c, 1) == 1;) {
            if (c == 'a')
              c++; //=2
            write(1, &c, 1); //=5
          }
        }
        int main(void) {
          serve(); //=0
        }""", level)
    with here.start("./prog", stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        for requests, snapshot in (b"aaab", "before"), (b"abbba", "after"):
            for request in requests:
                server.stdin.write(bytes([request]))
                server.stdout.read(1)
            wait_until(lambda: here.json("where")["threads"][0]["frames"][0].get("calling") == "read")
            here.footpath("merge", "-o", snapshot)
    here.footpath("merge", "-o", "interval", "after", "--subtract", "before")
    here.assert_marked_counts("main.c", "interval")
