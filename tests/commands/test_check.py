"""footpath check: protocols over calls and points, after a run and during it."""

import contextlib
import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import wait_until

TRACE = "--footpath-mode=trace"

# Each letter of an argument is a step, and each argument is one call of `play`.
PLAYER = r"""
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int sink;
jmp_buf back;
static void a(void) { sink++; }
static void b(void) { sink++; }
void c(void) { sink++; }
static void spin(void) { for (unsigned i = 0, x = 1; i < 6000000; i++) if ((x = x * 69069 + 1) >> 31) sink++; }
static void *start(void *steps);
static const char *play(const char *steps)
{
    for (pthread_t thread; *steps && *steps != ')'; steps++) {
        switch (*steps) {
        case 'a': a(); break; // a
        case 'b': b(); break; // b
        case 'c': c(); break; // c
        case 'p': puts("said"); fflush(stdout); break; // p
        case '(': steps = play(steps + 1); break; // inner
        case 'f': if (fork()) { wait(NULL); while (*steps != ';') steps++; } break;
        case ';': _exit(0);
        case 'j': longjmp(back, 1);
        case 'k': abort();
        case 's': spin(); break;
        case 't': pthread_create(&thread, NULL, start, (void *)(steps + 1)); pthread_join(thread, NULL); return "";
        case 'w': getchar(); break;
        }
    }
    return steps;
}
static void *start(void *steps) { return (void *)play(steps); }
int main(int count, char **words)
{
    for (volatile int i = 1; i < count; i++)
        if (!setjmp(back))
            play(words[i]); // outer
}
"""


def line_of(source, mark):
    return next(number for number, line in enumerate(source.splitlines(), 1) if line.endswith(f"// {mark}"))


def play(here, *steps, flags=(), status=0, **options):
    if not (here.path / "prog").exists():
        here.build(PLAYER, TRACE, *flags)
    shutil.rmtree(here.data, ignore_errors=True)
    here.run("./prog", *steps, status=status, **options)


def check(here, *arguments, status=0):
    return json.loads(here.footpath("check", "--json", *arguments, status=status, timeout=60).stdout)


def faults(here, *arguments):
    return [(one["got"], one["expected"], one["count"]) for one in check(here, *arguments, status=1)["violations"]]


def test_a_violation_has_its_place_its_stack_and_the_steps_before_it(here, level):
    play(here, "ab(ca)", flags=[level])
    assert check(here, "a b c a")["matched"] == 4
    violation = check(here, "a b (a|b)* | c", status=1)["violations"][0]
    assert (violation["function"], violation["file"]) == ("play", str(here.path / "main.c"))
    assert (violation["got"], violation["expected"], violation["may_end"]) == ("c", ["a", "b"], True)
    lines = [line_of(PLAYER, mark) for mark in ("c", "inner", "outer")]
    assert violation["line"] == lines[0] and [frame["line"] for frame in violation["stack"]] == lines
    assert [step["matched"] for step in violation["steps"] if "matched" in step] == ["a", "b"]
    assert (violation["steps"][-1]["text"], violation["steps"][-1]["outcome"]) == ("*steps", str(ord("c")))
    text = here.footpath("check", "a b (a|b)* | c", status=1).stdout
    assert f"main.c:{lines[0]}: got c; expected a, b or the end" in text and "Matched 4 calls" in text


def random_expression(chance, depth):
    if not depth or chance.random() < 0.15:
        return chance.choice("abc")
    left, right = random_expression(chance, depth - 1), random_expression(chance, depth - 1)
    return chance.choice([f"{left} {right}", f"{left} {right}", f"({left}|{right})", f"{left} | {right}"]
                         + [f"({left}){repeat}" for repeat in "*+?"])


def test_random_expressions_agree_with_pythons(here):
    chance = random.Random(9)
    words = ["".join(word) for length in range(1, 5) for word in itertools.product("abc", repeat=length)]
    words += ["".join(chance.choices("abc", k=chance.randint(5, 9))) for _ in range(20)]
    # Each call has a line of its own, which tells the word that a violation is in.
    bodies = ["".join(f"{letter}();\n" for letter in word) for word in words]
    source = "void a(void) {} void b(void) {} void c(void) {}\nvoid play(int word) { switch (word) {\n"
    source += "".join(f"case {index}: {body}break;\n" for index, body in enumerate(bodies))
    source += f"}} }}\nint main(void) {{ for (int i = 0; i < {len(words)}; i++) play(i); }}\n"
    word_at = [None] * 3 + [index for index, word in enumerate(words) for _ in range(len(word) + 1)]
    here.build(source, TRACE)
    here.run("./prog")
    for _ in range(150):
        expression = random_expression(chance, 4)
        seen = [re.sub(f"[^{''.join(set(expression) & set('abc'))}]", "", word) for word in words]
        wrong = {i for i, word in enumerate(seen) if word and not re.fullmatch(expression.replace(" ", ""), word)}
        result = check(here, expression, "--per-call", "play", status=1 if wrong else 0)
        assert {word_at[violation["line"]] for violation in result["violations"]} == wrong, expression
        assert result["matched"] == sum(map(len, seen))


def test_a_second_round_needs_a_star_and_gets_a_hint(here):
    play(here, "abab")
    assert "( … )*" in here.footpath("check", "a b", status=1).stdout
    assert "( … )*" not in here.footpath("check", "a a b", status=1).stdout
    assert check(here, "(a b)*")["violations"] == []


def test_one_fault_is_one_violation_and_repeats_are_counted(here):
    play(here, "ab" * 50 + "b" + "ab" * 50)
    assert faults(here, "(a b)*") == [("b", ["a"], 1)]
    play(here, "aab" * 1000 + "aa")
    assert faults(here, "(a b)*") == [("a", ["b"], 1001)]


@pytest.mark.parametrize("steps, status, cause", [("aba", 0, "exit"), ("abak", -signal.SIGABRT, "death")])
def test_an_unfinished_protocol_is_a_violation_at_its_last_call(here, steps, status, cause):
    play(here, steps, status=status)
    (violation,) = check(here, "(a b)*", status=1)["violations"]
    assert (violation["got"], violation["expected"], violation["cause"]) == ("end", ["b"], cause)
    assert violation["line"] == line_of(PLAYER, "a")


def test_matching_nothing_is_no_pass(here):
    play(here, "c")
    done = here.footpath("check", "(a b)*", status=1)
    assert "nothing was checked" in done.stderr and "No violation" not in done.stdout


def test_each_thread_is_checked_alone(here):
    play(here, "atab", "b", "tc")
    result = check(here, "a b")
    assert (result["sequences"], result["sequences_with_matches"]) == (3, 2)
    play(here, "atb")
    assert sorted(got for got, _, _ in faults(here, "a b")) == ["b", "end"]


def test_a_call_has_what_its_callees_do_but_not_what_a_recursive_call_does(here, level):
    play(here, "a(ab)(c)b", "c", flags=[level])
    result = check(here, "a b", "--per-call", "play")
    assert (result["matched"], result["sequences"], result["sequences_with_matches"]) == (4, 4, 2)
    assert faults(here, "a b", "--per-call", "main") == [("a", ["b"], 1), ("b", [], 1)]
    play(here, "a", "ab", "a(j)")
    causes = [violation["cause"] for violation in check(here, "a b", "--per-call", "play", status=1)["violations"]]
    assert causes == ["return", "unwind"]


@pytest.mark.parametrize("scope", [(), ("--per-call", "play")])
def test_a_child_goes_on_from_its_parents_state(here, scope):
    for steps, matched in ("af;b", 2), ("afb;b", 3):
        play(here, steps)
        assert check(here, "a b", *scope)["matched"] == matched
    play(here, "afab;b")
    assert faults(here, "a b", *scope) == [("a", ["b"], 1)]
    assert check(here, "a b", "--thread", "2", *scope, status=None)["unchecked"]["taken_up"] == 1


@pytest.mark.parametrize("scope", [(), ("--per-call", "play")])
def test_a_flight_recorder_reports_only_what_no_start_would_allow(here, scope):
    small = {"FOOTPATH_TRACE_LIMIT": "64K"}
    play(here, "asb", flags=["--footpath-flight-recorder"], env=small)
    done = here.footpath("check", "(a b)*", *scope)
    assert "Matched 1 call" in done.stdout and "not checked" in done.stderr
    play(here, "asbb", env=small)
    assert faults(here, "(a b)*", *scope) == [("b", ["a"], 1)]


def test_a_trace_that_is_cut_or_still_running_has_no_end_to_check(here):
    play(here, "asb", env={"FOOTPATH_TRACE_LIMIT": "64K"})
    unchecked = check(here, "a b")["unchecked"]
    assert (unchecked["cut"], unchecked["left_open"]) == (1, 1)
    shutil.rmtree(here.data)
    with here.start("./prog", "apwb", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        assert "still running" in here.footpath("check", "a b").stderr


def test_a_point_is_the_first_statement_of_its_line(here, level):
    source = """volatile int x;
    int main(void) {
        x++; x++; // twice
        for (int i = 0; i < 3; i++) { // loop
            if (i) x++; // body
        }
    }"""
    here.build(source, TRACE, level)
    here.run("./prog")
    twice, loop, body = (f"main.c:{line_of(source, mark)}" for mark in ("twice", "loop", "body"))
    assert check(here, f"main {twice} {loop} {body} {body} {body}")["matched"] == 6
    assert faults(here, f"{twice} {body}") == [(body, [], 2)]
    for point, message in ("main.c:6", "at line 5"), ("mian.c:3", "Did you mean main.c?"), ("./main.c:3", "same line"):
        assert message in here.footpath("check", f"{twice} {point}", status=2).stderr


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64", "-D_GNU_SOURCE"]])
def test_library_calls_go_by_the_names_that_the_user_wrote(here, flags):
    source = r"""#include <fcntl.h>
    #include <stdio.h>
    #include <string.h>
    #include <unistd.h>
    void other(void);
    int main(int count, char **words) {
        char text[64] = "";
        FILE *file = fopen("main.c", "r");
        fread(text, 1, count, file);
        sscanf(text, "%d", &count);
        printf("%d\n", count);
        fclose(file);
        int descriptor = open("main.c", O_RDONLY);
        read(descriptor, text, count);
        other();
    }"""
    here.write("other.c", "void other(void) {}")
    here.build(source, TRACE, "other.c", *flags)
    here.run("./prog")
    assert check(here, "fopen fread sscanf printf fclose open read other")["matched"] == 8
    assert "no call of fwrite" in here.footpath("check", "fopen (fread|fwrite)* fclose").stderr
    assert "instructions" in here.footpath("check", "fopen memcpy", status=2).stderr
    assert "Did you mean fclose?" in here.footpath("check", "fopen fcolse", status=2).stderr
    assert "no function is named mian" in here.footpath("check", "fopen", "--per-call", "mian", status=2).stderr


CLASSES = """#include <mutex>
#include <unistd.h>
namespace io {
struct File {
    void open(int) {}
    void open(const char *) {}
    void operator()() {}
    void close() {}
};
}
struct Guard { Guard(io::File &file) : file(file) { file.open(1); } ~Guard() { file.close(); } io::File &file; };
void work(io::File &file, bool fails) { Guard guard(file); if (fails) throw 1; }
void leak(io::File &file) { file.open(""); throw 1; }
int main() {
    io::File file;
    std::mutex mutex;
    mutex.lock(); file(); mutex.unlock();
    work(file, false);
    try { work(file, true); } catch (int) {}
    try { leak(file); } catch (int) {}
    close(-1);
}"""


def test_cpp_names_may_have_scopes_signatures_and_operators(here, level):
    here.build(CLASSES, TRACE, level, name="main.cpp")
    here.run("./prog")
    assert check(here, 'std::mutex::lock "File::operator()" unlock open+ close')["matched"] == 7
    assert check(here, '"open(int)"+ "io::File::open(char const*)"')["matched"] == 3
    assert "both stand for" in here.footpath("check", "open File::open", status=2).stderr


def test_an_exception_leaves_a_protocol_unfinished_unless_a_destructor_ends_it(here, level):
    here.build(CLASSES, TRACE, level, name="main.cpp")
    here.run("./prog")
    assert check(here, "open File::close", "--per-call", "work")["matched"] == 4
    (violation,) = check(here, "open File::close", "--per-call", "leak", status=1)["violations"]
    assert (violation["got"], violation["cause"]) == ("end", "unwind")


@pytest.mark.parametrize(
    "expression, column, message",
    [
        ("", 0, "missing"),
        ("a (b", 2, "never closed"),
        ("a b)", 3, "closes nothing"),
        ("a | * b", 4, "must follow"),
        ("a |", 3, "missing"),
        ("a()", 2, "empty"),
        ('a "b', 2, "never closed"),
        ("a .* b", 2, "wildcard"),
        ("a.c:0", 0, "FILE:LINE"),
        ("é\t漢字 , b", 9, "no meaning"),
        ("a\n\x1b", 2, "no meaning"),
        pytest.param("(" * 50000, 49, "nest", id="deep"),
        pytest.param("a " * 5000, 49, "more than 1000 names", id="long"),
    ],
)
def test_a_malformed_expression_gets_a_caret(here, expression, column, message):
    text = here.footpath("check", expression, status=2).stderr
    lines = text.splitlines()
    assert message in lines[0] and lines[2] == "  " + " " * column + "^" and "\x1b" not in text


def test_a_huge_automaton_is_refused_at_once(here):
    assert "10000 states" in here.footpath("check", "(a|b)* a" + " (a|b)" * 400, status=2, timeout=10).stderr


@contextlib.contextmanager
def watched(here, *arguments):
    """Gives the watcher and the process that it has stopped, and leaves neither behind."""
    errors = here.path / "errors"
    with errors.open("w") as file:
        watcher = here.start("footpath", "check", "--watch", *arguments, stdout=subprocess.PIPE, stderr=file,
                             stdin=subprocess.PIPE, text=True, start_new_session=True)
    try:
        pid = int(wait_until(lambda: re.search(r"kill -KILL (\d+)\n", errors.read_text()))[1])
        assert Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"
        yield watcher, pid, errors.read_text()
    finally:
        watcher.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            watcher.wait(10)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(watcher.pid, signal.SIGKILL)
        watcher.wait()


def test_watching_stops_just_before_the_offending_library_call(here, level):
    here.build(PLAYER, TRACE, level)
    with watched(here, "(a puts)*", "--", "./prog", "ap" * 10 + "s" + "pap") as (watcher, pid, errors):
        assert f"main.c:{line_of(PLAYER, 'p')}: got puts" in errors and "just before" in errors
        assert os.read(watcher.stdout.fileno(), 4096).count(b"said") == 10
        os.kill(pid, signal.SIGCONT)
        output = watcher.communicate(timeout=60)[0]
        assert watcher.returncode == 1 and output.count("said") == 2 and "1 violation. Matched 23 calls" in output


@pytest.mark.parametrize("scope", [(), ("--per-call", "play")])
def test_watching_follows_threads_and_children_and_ends_with_a_signal(here, scope):
    here.build(PLAYER, TRACE, "-O2")
    command = "sh", "-c", "./prog ab && exec ./prog tafb\\;bbw"
    with watched(here, "--json", "(a b)*", *scope, "--", *command) as (watcher, _, errors):
        assert re.search(r"stopped (here|\d+ steps? after this)", errors)
        watcher.terminate()
        result = json.loads(watcher.communicate(timeout=60)[0])
        assert [(one["got"], one["count"]) for one in result["violations"]] == [("b", 1)] and result["matched"] == 6


def test_a_violation_among_idle_probes_still_stops_the_program(here):
    source = """volatile int x;
    static void step(void) { x++; }
    static void task(void) { if (__builtin_expect(x % 100 == 99, 1)) step(); else x++; }
    int main(void) { for (;;) task(); }"""
    here.build(source, TRACE, "-O2")
    with watched(here, "step", "--", "./prog") as (_, _, errors):
        assert "got step" in errors and "steps after this" in errors


def test_watching_checks_only_its_own_run_and_leaves_the_output_alone(here):
    play(here, "bb")
    temporary = here.path / "tmp"
    temporary.mkdir()
    watch = "check", "a b", "--watch"
    done = here.footpath(*watch, "--", "./prog", "apb", env={"TMPDIR": str(temporary)}, timeout=60)
    assert done.stdout.startswith("said\nNo violation") and not list(temporary.iterdir())
    done = here.footpath(*watch, "--json", "-o", "other", "--", "./prog", "ap", status=1, timeout=60)
    assert json.loads(done.stdout)["violations"][0]["got"] == "end" and "said" in done.stderr
    assert check(here, "a", "other")["matched"] == 1
    assert "no traced code" in here.footpath(*watch, "--", "true", "-x", status=2, timeout=60).stderr
    assert "needs a command" in here.footpath(*watch, status=2).stderr


def test_repeats_of_a_violation_are_counted_and_not_listed(here):
    here.profile("void take(void) {}\nvoid give(void) {}\n"
                 "int main(void) { for (int i = 0; i < 5; i++) { take(); give(); give(); } }", "--footpath-mode=trace")
    result = json.loads(here.footpath("check", "--json", "(take give)*", status=1).stdout)
    assert result["violation_count"] == 5 and [violation["count"] for violation in result["violations"]] == [5]
