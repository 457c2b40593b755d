"""`footpath trace`, and the last steps in `footpath where`."""

import json
import random
import re
import signal
import subprocess

import pytest

TRACE = "--footpath-mode=trace"
RECORDER = "--footpath-flight-recorder"

SMALL = """\
#include <unistd.h>
static int odd(int n) {
  if (n % 2)
    return 1;
  return 0;
}
static int both(int n) { return odd(n) + odd(n + 1); }
int main(void) {
  getpid();
  if (both(0))
    odd(1);
  return 0;
}
"""

CRASH = """\
#include <stdlib.h>
static int inner(int n) {
  if (n < 0)
    abort();
  return n;
}
static int outer(int n) { return inner(n); }
int main(int argc, char **argv) {
  for (int i = atoi(argv[1]);; i--)
    outer(i);
}
"""

FORK = """\
#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static jmp_buf back;
static void leave(void) { longjmp(back, 1); }
static int split(void) { return fork(); }
int main(void) {
  if (!split())
    abort();
  wait(0);
  if (!setjmp(back))
    leave();
  return 0;
}
"""


def record(here, source, *flags, arguments=(), status=0, env=None, name="main.c"):
    here.build(source, TRACE, *flags, name=name)
    here.run("./prog", *arguments, status=status, env=env)


def squeezed(text):
    """Without the margin, the file's name and process ids."""
    return [re.sub(r"process \d+", "process P", line.strip().removeprefix("main.c:")) for line in text.splitlines()]


def listing(here, *options):
    return squeezed(here.footpath("trace", *options).stdout)


def objects(here, *options):
    return [json.loads(line) for line in here.footpath("trace", "--json", *options).stdout.splitlines()]


def brief(steps):
    return [(step.get("outcome", step["event"]), step["function"], step["line"]) for step in steps]


def slices(here, *options):
    """Each thread's slices as (name, start, end), in order of their ends. They must balance."""
    here.footpath("trace", "--perfetto", "out.json", *options)
    records = json.loads((here.path / "out.json").read_text())["traceEvents"]
    live, done = {}, {}
    for event in records:
        if event["ph"] == "B":
            live.setdefault(event["tid"], []).append((event["name"], event["ts"]))
        elif event["ph"] == "E":
            done.setdefault(event["tid"], []).append((*live[event["tid"]].pop(), event["ts"]))
    assert not any(live.values())
    return done, records


def test_text_is_indented_by_call(here, level):
    record(here, SMALL, level)
    assert listing(here) == [
        "Thread 1, of process P: ./prog",
        "8  main {",
        "9    getpid   library call",
        "10    both {",
        "7      odd {",
        "3        n % 2   false",
        "6      } odd",
        "7      odd {",
        "3        n % 2   true",
        "6      } odd",
        "7    } both",
        "10    both(0)   true",
        "11    odd {",
        "3      n % 2   true",
        "6    } odd",
        "13  } main",
        "the thread ended",
    ]


def test_json_has_a_line_for_each_step(here):
    record(here, SMALL)
    place = {"thread": 1, "file": str(here.path / "main.c")}
    assert objects(here)[2:5] == [
        place | {"event": "call", "function": "odd", "line": 7},
        place | {"event": "decision", "function": "odd", "line": 3, "column": 7, "text": "n % 2", "outcome": "false"},
        place | {"event": "return", "function": "odd", "line": 6},
    ]
    with_library = objects(here, "--library-calls")
    assert with_library.pop(1) == place | {"event": "call", "function": "getpid", "line": 9, "library": True}
    assert with_library == objects(here) and len(with_library) == 14


def test_function_and_depth_narrow_the_trace(here):
    record(here, SMALL)
    assert brief(objects(here, "--depth", "1")) == [("call", "main", 8), ("true", "main", 10), ("return", "main", 13)]
    assert objects(here, "--function", "main.c:both") == objects(here)[1:9]
    assert brief(objects(here, "--function", "both", "--depth", "1")) == [("call", "both", 10), ("return", "both", 7)]
    assert brief(objects(here, "--function", "odd", "--last", "4")) == [
        ("return", "odd", 6),
        ("call", "odd", 11),
        ("true", "odd", 3),
        ("return", "odd", 6),
    ]


def test_last_gives_exactly_the_end_of_the_trace(here):
    record(here, CRASH, arguments=["5000"], status=-signal.SIGABRT)
    for options in [(), ("--library-calls",)]:
        whole = objects(here, *options)
        assert len(whole) == 1 + 5001 * 5 + 3 + 2 * len(options)
        for count in (1, 7, 9000, 10**9):
            assert objects(here, "--last", str(count), *options) == whole[-count:]
    assert listing(here, "--last", "1") == [
        "Thread 1, of process P: ./prog",
        "… 25,008 earlier steps",
        "8  main { …",
        "10    outer { …",
        "7      inner { …",
        "3        n < 0   true",
        "4        abort   library call",
        "the process died",
    ]


def test_nested_turns_and_calls_are_folded(here, level):
    source = """\
static int odd(int n) { return n % 2 ? 1 : 0; }
static void nop(void) {}
int main(void) {
  for (int i = 0; i < 100000; i++)
    for (int j = 0; j < 4; j++)
      odd(j == 3);
  nop(), nop(), nop();
}
"""
    record(here, source, level)
    assert listing(here)[2:-2] == [
        "4    x 100,000 turns",
        "4    | i < 100000   true",
        "5    | x 3 turns",
        "5    | | j < 4   true",
        "6    | | odd {",
        "1    | |   n % 2   false",
        "1    | | } odd",
        "5    | j < 4   true",
        "6    | odd {",
        "1    |   n % 2   true",
        "1    | } odd",
        "5    | j < 4   false",
        "4    i < 100000   false",
        "7    x 3 calls",
        "7    | nop {}",
    ]


def test_cycles_of_turns_are_folded(here):
    record(here, "int main(void) {\n  int i = 0;\n  do\n    i += i % 4 == 3 ? 1 : 1;\n  while (i < 4001);\n}")
    assert [line.split(maxsplit=1)[1] for line in listing(here)[2:-2]] == [
        "x 1,000 cycles of turns",
        "| x 3 turns",
        "| | i % 4 == 3   false",
        "| | i < 4001   true",
        "| i % 4 == 3   true",
        "| i < 4001   true",
        "i % 4 == 3   false",
        "i < 4001   false",
    ]


def unfolded(lines):
    """The place and words of each line, with repeats written out."""
    open_repeats = [(1, [])]
    for line in [*lines, "0 end"]:
        place, bars, words = re.fullmatch(r"(\d+)([ |]*)(.*)", line).groups()
        while len(open_repeats) > bars.count("|") + 1:
            times, body = open_repeats.pop()
            open_repeats[-1][1].extend(body * times)
        if repeat := re.fullmatch(r"x ([\d,]+) (turns|cycles of turns|calls)", words):
            open_repeats.append((int(repeat[1].replace(",", "")), []))
        else:
            open_repeats[-1][1].append((place, words))
    return open_repeats[0][1]


@pytest.mark.parametrize("seed", range(3))
def test_folding_loses_nothing_in_a_trace_longer_than_its_window(here, seed):
    bits = "".join(random.Random(seed).choices("01", [3 + 4 * seed, 1], k=997))
    source = f"""\
static int at;
static int flip(void) {{ return "{bits}"[at++ % 997] == '1'; }}
static void leaf(void) {{ do {{ if (flip()) return; }} while (flip()); }}
static void pair(void) {{ leaf(); leaf(); leaf(); }}
int main(void) {{
  for (int i = 0; i < 4000; i++) {{
    for (int j = 0; j < 2; j++)
      while (flip())
        leaf();
    pair(); pair();
  }}
}}
"""
    record(here, source)
    folded, whole = listing(here)[1:-1], listing(here, "--no-fold")[1:-1]
    assert 70000 < len(folded) < len(whole) and not any("|" in line for line in whole)
    assert unfolded(folded) == unfolded(whole)


def test_deep_recursion_keeps_lines_short(here):
    record(here, "static int down(int n) { return n ? down(n - 1) + 1 : 0; }\nint main(void) { down(3000); }")
    lines = listing(here)
    assert max(map(len, lines)) < 64 and "1  [+2990] " + "  " * 12 + "n   false" in lines


def test_forks_and_unwinding_are_shown(here):
    record(here, FORK)
    assert listing(here)[9:] == [
        "13    leave {",
        "6      longjmp   library call",
        "6    } leave is unwound",
        "12    !setjmp(back)   false",
        "15  } main",
        "the thread ended",
        "",
        "Thread 2, of process P, forked from thread 1: ./prog",
        "8  main { …",
        "7    split { …",
        "7    } split",
        "9    !split()   true",
        "10    abort   library call",
        "the process died",
    ]
    assert brief(step for step in objects(here) if step.get("unwound")) == [("return", "leave", 6)]
    child = objects(here, "--thread", "2")
    assert brief(child) == [("return", "split", 7), ("true", "main", 9)] and child[0]["thread"] == 2
    assert [line for line in listing(here, "--function", "leave") if "Thread" in line] == [listing(here)[0]]


def test_threads_and_exceptions_in_cxx(here):
    source = """\
#include <thread>
static void fail(int n) { throw n; }
static void work() { try { fail(1); } catch (int) {} }
int main() { std::thread(work).join(); }
"""
    record(here, source, name="main.cpp")
    assert [(step["thread"], step["event"], step["function"], "unwound" in step) for step in objects(here)] == [
        (1, "call", "main", False),
        (1, "return", "main", False),
        (2, "call", "work()", False),
        (2, "call", "fail(int)", False),
        (2, "return", "fail(int)", True),
        (2, "return", "work()", False),
    ]
    assert {(event["pid"], event["tid"]) for event in slices(here)[1]} == {(1, 1), (1, 2)}


def test_perfetto_slices_balance_after_a_fork_a_jump_and_a_death(here):
    record(here, FORK)
    done, records = slices(here)
    assert done == {1: [("split", 1, 2), ("leave", 5, 6), ("main", 0, 8)], 2: [("split", 1, 2), ("main", 0, 5)]}
    assert [event["name"] for event in records if event["ph"] == "i"] == ["the process died"]
    assert [event["args"]["name"] for event in records if event.get("name") == "thread_name"] == [
        "Thread 1 (1 us = 1 step)",
        "Thread 2 (1 us = 1 step)",
    ]
    done, records = slices(here, "--thread", "1", "--last", "3", "--decisions")
    assert done == {1: [("leave", 1, 2), ("main", 0, 4)]}
    assert [(event["name"], event["ts"]) for event in records if event["ph"] == "i"] == [("!setjmp(back): false", 3)]


@pytest.mark.parametrize("ending", ["0", "(exit(0), 0)"])
def test_calls_too_deep_for_perfetto_are_instants(here, ending):
    source = "#include <stdlib.h>\nint down(int n) { return n ? down(n - 1) : %s; }\nint main(void) { down(299); }"
    record(here, source % ending)
    done, records = slices(here)
    assert [name for name, _, _ in done[1]] == ["down"] * 253 + ["main"]
    assert [event["name"] for event in records if event["ph"] == "i"] == ["down"] * 47


def test_a_flight_recorder_begins_with_a_gap(here):
    source = CRASH.replace("outer(i);", "outer(i), rand() % 2 ? 0 : rand();")
    limit = {"FOOTPATH_TRACE_LIMIT": "64K"}
    record(here, source, RECORDER, arguments=["3000000"], status=-signal.SIGABRT, env=limit)
    assert listing(here, "--depth", "1", "--function", "inner")[1] == "… steps are missing here"
    assert "steps are missing from thread 1" in here.footpath("trace", "--json", "--function", "inner").stderr
    assert here.footpath("trace", "--json", "--last", "5").stderr == ""
    assert slices(here, "--depth", "1")[0][1][-1][0] == "main"


@pytest.mark.parametrize("flags", [(), (RECORDER,)])
def test_where_gives_the_steps_that_led_to_a_crash(here, flags):
    record(here, CRASH, "-O2", *flags, arguments=["9"], status=-signal.SIGABRT)
    assert here.json("where")["threads"][0]["steps"] == objects(here)[-20:]
    assert squeezed(here.footpath("where", "--last", "2").stdout)[-6:] == [
        "Its last steps, oldest first (footpath trace --thread 1 has more):",
        "10  outer { …",
        "7    inner {",
        "3      n < 0   true",
        "4      abort   library call",
        "the process died",
    ]
    assert "steps" not in here.json("where", "--last", "0")["threads"][0]


def test_where_gives_each_process_its_own_steps(here):
    record(here, CRASH, arguments=["0"], status=-signal.SIGABRT)
    first = here.json("where")["id"]
    here.run("./prog", "1", status=-signal.SIGABRT)
    assert here.json("where")["threads"][0]["steps"] == objects(here, "--thread", "2")
    assert here.json("where", "--run", first)["threads"][0]["steps"] == objects(here, "--thread", "1")


def test_a_closed_pipe_stops_it_even_if_sigpipe_is_ignored(here):
    record(here, "int main(void) { for (long i = 0; i < 20000000000; i++) {} }", "-O2")
    process = here.start(
        "footpath", "trace", "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE, restore_signals=False
    )
    try:
        assert json.loads(process.stdout.readline())["function"] == "main"
        process.stdout.close()
        assert process.wait(timeout=20) == 2
    finally:
        process.kill()


def test_users_text_cannot_drive_the_terminal(here):
    here.env["FOOTPATH_KEEP_ARGUMENTS"] = "1"
    record(here, 'int main(int n, char **v) { if (*v == "\033[2J\\"") return 1; }', arguments=["\033[1m"])
    assert listing(here)[:3] == ["Thread 1, of process P: ./prog ?[1m", "1  main {", '1    *v == "?[2J\\""   false']
    assert objects(here)[1]["text"] == '*v == "\033[2J\\""'


def test_bad_options_are_explained(here):
    record(here, SMALL)
    for arguments, message in [
        ("trace --last 0", "--last 0: give a whole number from 1"),
        ("trace --depth -2", "--depth -2: give a whole number from 1"),
        ("trace --function od", "These are close:\n    odd"),
        ("trace --thread 7", "no such thread or run"),
        ("trace --decisions", "--decisions goes with --perfetto"),
        ("trace --perfetto nowhere/out.json", "cannot write nowhere/out.json: No such file"),
        ("trace --perfetto /dev/full", "cannot write /dev/full: No space left"),
        ("where --last -1", "--last -1: give a whole number from 0"),
    ]:
        done = here.footpath(*arguments.split(), status=2)
        assert message in done.stderr and done.stdout == ""
