"""Traces that are bounded, cut short or damaged, and the flight recorder."""

import json
import random
import resource
import shutil
import signal
import time

import pytest
from conftest import IS_SANITIZED, ROOT, wait_until

TRACE = "--footpath-mode=trace"
NOISE = """#include <stdio.h>
#include <stdlib.h>
static unsigned state = 1; volatile int sink;
static int flip(void) { state = state * 1103515245 + 12345; return state >> 30 & 1; }
static void turn(long left) {
  if (flip()) sink = 1;
  if (!left && getenv("CRASH")) *(volatile int *)0 = 1;
}
static void spin(long turns) { while (turns--) turn(turns); }
int main(int n, char **v) { spin(atol(v[1])); puts("done"); }
"""


def trace_bytes(here):
    return sum(path.stat().st_size for path in (here.data / "traces").iterdir())


def largest(here):
    return max((here.data / "traces").iterdir(), key=lambda path: path.stat().st_size)


def summary(here, status=0):
    done = here.footpath("trace", "--summary", "--json", status=status)
    return json.loads(done.stdout), done.stderr


def last_steps(here, count):
    return here.footpath("trace", "--json", f"--last={count}").stdout.splitlines()


def test_the_size_limit_stops_the_recording_and_not_the_program(here):
    here.build(NOISE, TRACE, "-O2")
    done = here.run("./prog", "5000000", env={"FOOTPATH_TRACE_LIMIT": "200K"})
    assert (done.stdout, done.stderr) == ("done\n", "")
    assert 100 << 10 < trace_bytes(here) < 201 << 10
    totals, said = summary(here)
    assert 0 < totals["calls"] < 10000000 and "reached its size limit" in said
    assert "some counts are missing" in here.footpath("report").stderr


def test_a_limit_that_is_no_size_is_named(here):
    here.build(NOISE, TRACE)
    assert "FOOTPATH_TRACE_LIMIT" in here.run("./prog", "5", env={"FOOTPATH_TRACE_LIMIT": "lots"}).stderr
    assert here.functions()["turn"]["calls"] == 5


def test_a_full_disk_stops_the_recording_and_not_the_program(here):
    here.build(NOISE, TRACE, "-O2")
    done = here.run("./prog", "9000000", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400000, 400000)))
    assert done.stdout == "done\n" and "File too large" in done.stderr
    totals, said = summary(here)
    assert totals["calls"] > 100000 and "could not be written" in said


@pytest.mark.parametrize("damage", ["cut", "flip"])
def test_a_damaged_trace_is_read_up_to_the_damage(here, damage):
    here.build(NOISE, TRACE, "-O2")
    here.run("./prog", "1000000")
    whole, path = summary(here)[0], largest(here)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data[: len(data) // 2] if damage == "cut" else data)
    totals, said = summary(here, status=2)
    assert 0.3 < totals["decisions"] / whole["decisions"] < 0.5
    assert f"{path.name}: truncated or corrupt" in said
    assert "some counts are missing" in here.footpath("report", status=2).stderr


def test_damage_to_any_file_is_never_silent(here):
    here.build(NOISE, TRACE)
    here.run("./prog", "50")
    whole, generator = here.footpath("trace", "--json").stdout, random.Random(1)
    for path in (here.data / "traces").iterdir():
        data = path.read_bytes()
        for broken in [data[: generator.randrange(len(data))] for _ in range(12)] + [data[:96], data[:296]]:
            path.write_bytes(broken)
            done = here.footpath("trace", "--json", status=None)
            assert (done.returncode == 2 and done.stderr and whole.startswith(done.stdout)) or broken == data
        path.write_bytes(data)


def test_a_trace_survives_a_kill_at_any_moment(here):
    here.build(NOISE, TRACE, "-O2")
    generator = random.Random(2)
    for _ in range(3 if IS_SANITIZED else 12):
        here.footpath("reset")
        program = here.start("./prog", "9000000000")
        wait_until(lambda: (here.data / "traces").exists() and len(list((here.data / "traces").glob("[!.]*"))) > 2)
        time.sleep(generator.random() / 50)
        program.send_signal(signal.SIGKILL)
        program.wait()
        assert summary(here)[1] == ""
        assert [frame["function"] for frame in here.json("where")["threads"][0]["frames"]][-2:] == ["spin", "main"]


def test_where_says_when_its_frames_are_only_the_end_of_a_trace(here):
    source = "int get(int *p) { return *p; }\nint main(int n, char **v) {\nget(&n);\nget(0);\n}"
    here.profile(source, TRACE, status=-11)
    assert "where the trace ends" in here.footpath("where").stderr
    here.footpath("reset")
    here.profile(source, TRACE, "--footpath-flight-recorder", status=-11)
    done = here.footpath("where")
    assert "main   main.c:4" in done.stdout and done.stderr == ""


def test_a_running_program_can_be_read(here):
    here.build("#include <unistd.h>\nint main(int n, char **v) { if (n) pause(); }", TRACE, "-O2")
    program = here.start("./prog")
    try:
        wait_until(lambda: "pause" in here.footpath("trace", status=None).stdout)
        assert here.json("where")["state"] == "running"
    finally:
        program.kill()
        program.wait()


def test_a_flight_recorder_keeps_the_end_of_the_trace_and_all_the_counts(here, level):
    here.build(NOISE, TRACE, level)
    here.run("./prog", "3000000", status=-11, env={"CRASH": "1"})
    wanted, whole = last_steps(here, 20000), trace_bytes(here)
    here.footpath("reset")
    here.build(NOISE, TRACE, level, "--footpath-flight-recorder")
    here.run("./prog", "3000000", status=-11, env={"CRASH": "1", "FOOTPATH_TRACE_LIMIT": "64K"})
    assert trace_bytes(here) < 420 << 10 < whole
    assert last_steps(here, 20000) == wanted
    assert here.functions()["turn"]["calls"] == 3000000
    (thread,) = here.json("where")["threads"]
    assert [frame["function"] for frame in thread["frames"]][-2:] == ["spin", "main"]
    assert thread["steps"][-1]["text"] == 'getenv("CRASH")'


def test_labelled_runs_and_merged_files_have_the_counts_of_traces(here):
    here.build(NOISE, TRACE)
    for turns in "3", "4":
        here.footpath("run", "--label", turns, "./prog", turns)
    assert here.json("trace", "--summary", "--run=3")["calls"] == 8
    here.footpath("merge", "-o", "all", "footpath.data")
    assert here.functions("all")["turn"]["calls"] == 7
    assert "Only a folder from --footpath-mode=trace holds a trace" in here.footpath("trace", "all", status=2).stderr


@pytest.mark.parametrize("flags", ["-O0", "-O2 -flto"])
def test_a_coroutine_is_left_out_and_named(here, flags):
    source = (ROOT / "tests/exact/coroutines/main.cpp").read_text()
    here.write("main.cpp", source)
    here.write("other.cpp", "int other(int n) { return n ? 1 : 2; }\nint early = other(0);")
    done = here.run("footpath-c++", "-std=c++20", TRACE, *flags.split(), "main.cpp", "other.cpp", "-o", "prog")
    assert "is a coroutine" in done.stderr
    here.run("./prog")
    assert here.footpath("report").stderr == "" and here.functions()["main"]["calls"] == 1


@pytest.mark.parametrize("flags, complaint", [
    ("--footpath-flight-recorder", "needs --footpath-mode=trace"),
    (f"{TRACE} --footpath-log=all", "choose edges or paths"),
    (f"{TRACE} --footpath-log=paths --footpath-flight-recorder", "needs --footpath-log=edges"),
    (f"{TRACE} --footpath-profile=nowhere", "does not exist"),
])
def test_options_that_do_not_go_together_are_refused(here, flags, complaint):
    assert complaint in here.run("footpath-cc", *flags.split(), here.write("a.c", NOISE), status=2).stderr


def test_zeros_in_a_dead_threads_buffer_are_damage(here):
    here.build(NOISE, TRACE, "-O2")
    here.run("./prog", "20000", status=-11, env={"CRASH": "1"})
    with largest(here).open("r+b") as chunk:
        chunk.seek(8192)
        chunk.write(bytes(4096))
    assert "it is damaged" in summary(here, status=2)[1]


def test_what_a_thread_logs_after_its_last_destructor_is_sealed_too(here):
    here.build("""#include <pthread.h>
    void __libc_free(void *);
    void free(void *p) { __libc_free(p); }
    static void *nothing(void *p) { return p; }
    int main(void) {
      pthread_t t;
      for (int i = 0; i < 50; i++) { pthread_create(&t, 0, nothing, 0); pthread_join(t, 0); }
    }""", TRACE)
    here.run("./prog")
    assert trace_bytes(here) < 600 << 10
    assert here.functions()["nothing"]["calls"] == 50 <= here.functions()["free"]["calls"]


def test_a_flight_recorder_finds_its_place_after_a_long_counted_loop(here):
    here.build("""#include <stdlib.h>
    int main(int n, char **v) {
      unsigned state = n, odd = 0;
      for (long i = atol(v[1]); i; i--) if ((state = state * 69069 + 1) >> 31) odd++;
      if (odd) abort();
    }""", TRACE, "-O2", "--footpath-flight-recorder")
    here.run("./prog", "20000000", status=-6, env={"FOOTPATH_TRACE_LIMIT": "64K"})
    assert "abort" in here.footpath("trace", "--last=3").stdout


def test_a_death_after_the_limit_is_still_a_death(here):
    here.build(NOISE, TRACE, "-O2")
    here.run("./prog", "3000000", status=-11, env={"CRASH": "1", "FOOTPATH_TRACE_LIMIT": "100K"})
    answer = here.json("where")
    assert answer["state"] == "died" and answer["threads"][0]["truncated"] and not answer["threads"][0]["frames"]
    assert here.functions()["main"]["calls"] == 1


def test_a_flight_recorder_beside_an_ordinary_trace_loses_no_count(here):
    here.write("step.c", "volatile int sink; void step(int n) { if (n % 3) sink = n; }")
    here.run("footpath-cc", TRACE, "--footpath-flight-recorder", "-c", "step.c")
    here.build("void step(int); int main(void) { for (int i = 0; i < 200000; i++) step(i); }", TRACE, "step.o")
    here.run("./prog", env={"FOOTPATH_TRACE_LIMIT": "64K"})
    assert here.footpath("report").stderr == ""
    assert {name: function["calls"] for name, function in here.functions().items()} == {"main": 1, "step": 200000}


@pytest.mark.parametrize("flags", ["-static", "-flto -fsanitize=address", "-flto -r"])
def test_unusual_links_are_traced(here, flags):
    here.build("""static int three(void) { return 3; }
    __attribute__((no_sanitize("address"))) static void *resolve(void) { return three; }
    int chosen(void) __attribute__((ifunc("resolve")));
    int main(void) { return chosen(); }""".replace(
        "chosen()", "chosen()" if flags == "-static" else "three()"
    ), TRACE, "-O2", *flags.split(), output="first")
    here.run(*(["footpath-cc", "first", "-o", "prog"] if "-r" in flags.split() else ["cp", "first", "prog"]))
    here.run("./prog", status=3)
    assert here.functions()["three"]["calls"] == 1


DECIDING_LOOPS = """#include <stdio.h>
static int in[200], out[200];
__attribute__((noinline)) int above(int n, int limit) {
  int count = 0;
  for (int i = 0; i < n; i++) if (in[i] > limit) count++;
  return count;
}
__attribute__((noinline)) void clamp(int *to, const int *from, unsigned char n) {
  for (unsigned char i = 0; i != n; i++) to[i] = from[i] < 20 ? 20 : from[i] > 70 ? 70 : from[i];
}
__attribute__((noinline)) long twice(long n) {
  long sum = 0, i = n;
  for (; i > 0; i--) sum += in[i] & 1 ? 3 : in[i];
  for (; i < sum % 50; i++) out[i] = in[i] & 2 ? out[i] : i;
  return sum + i;
}
int main(void) {
  for (unsigned i = 0, state = 1; i < 200; i++) in[i] = ((state = state * 69069 + 1) >> 16) % 100;
  for (int n = 0; n < 100; n++) {
    clamp(out, in, n), clamp(out + 1, out, n);
    printf("%d %ld %d\\n", above(n, n), twice(n), out[n / 2]);
  }
}
"""


def test_loops_that_decide_on_their_data_are_vectorised_and_lose_no_step(here):
    results = []
    for level in "-O0", "-O2":
        shutil.rmtree(here.data, ignore_errors=True)
        here.build(DECIDING_LOOPS, TRACE, level)
        printed = here.run("./prog").stdout
        results.append((printed, here.footpath("trace").stdout.splitlines()[1:]))
    assert results[0] == results[1]
    module = here.run("footpath-cc", TRACE, "-O2", "main.c", "-S", "-emit-llvm", "-o", "-").stdout
    for name in "above", "clamp":
        assert " x i32>" in module.split(f"@{name}(")[1].split("\n}")[0]
