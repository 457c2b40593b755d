"""Regenerated traces against what programs say of themselves, and against the default mode's counts."""

import json
import re

import pytest
from conftest import CLANG, CLANGXX, ROOT
from random_programs import program

TRACE = "--footpath-mode=trace"
BUILDS = ["-O0", "-O2", "-O0 --footpath-log=paths", "-O2 --footpath-log=paths", "-O2 -flto"]
builds = pytest.mark.parametrize("flags", BUILDS)


def events(here, *options):
    done = here.footpath("trace", "--json", *options)
    assert done.stderr == ""
    return [json.loads(line) for line in done.stdout.splitlines()]


def story(here, *options):
    """Calls as name( and returns as ), with ! for one that is unwound, and decisions as their outcomes."""
    def word(event):
        if event["event"] == "call":
            return event["function"].partition("(")[0] + ("" if event.get("library") else "(")
        return event["outcome"] if event["event"] == "decision" else "!" if event.get("unwound") else ")"

    return " ".join(map(word, events(here, *options)))


def record(here, source, flags, *more, name="main.c", status=0):
    here.build(source, TRACE, *flags.split(), *more, name=name)
    return here.run("./prog", status=status).stdout


def counts(here):
    return {
        (function["name"], path["id"]): path["count"]
        for function in here.json("report")["functions"] for path in function["paths"]
    }


def assert_counts_as_in_the_default_mode(here, source, flags, *more, name="main.c"):
    printed = record(here, source, flags, *more, name=name)
    derived = counts(here)
    here.footpath("reset")
    here.build(source, *more, name=name)
    assert here.run("./prog").stdout == printed
    assert derived == counts(here)


def as_the_program_logs_it(event):
    if not re.fullmatch(r"f\d", event["function"][:2]) or event["function"].startswith("fu"):
        return None
    if event["event"] == "decision":
        return f"{event['text']} {event['outcome']}"
    return "return" if event["event"] == "return" else f"call {event['function'][:2]}"


@pytest.mark.parametrize("seed", range(20))
def test_the_trace_of_a_random_program_equals_its_log(here, seed):
    source = program(100 + seed).replace("fuel = 20000", "fuel = 3000")
    source = source.replace("static int f", "int f") if seed % 2 else source
    for flags in BUILDS[seed % 5], BUILDS[(seed + 1 + seed // 5) % 5]:
        here.footpath("reset")
        log = record(here, source, flags, name="main.cpp" if seed % 3 == 0 else "main.c").splitlines()
        wanted = [line for line in log if line not in ("head", "before", "turn")]
        assert list(filter(None, map(as_the_program_logs_it, events(here)))) == wanted


@builds
def test_callbacks_pointers_and_recursion(here, flags):
    record(here, """#include <stdlib.h>
    static int order(const void *a, const void *b) { return *(int *)a < *(int *)b ? -1 : 1; }
    static int down(int n) { return n ? down(n - 1) : 0; }
    int (*volatile pointer)(int) = down;
    int main(void) {
      int v[] = {2, 1};
      qsort(v, 2, sizeof *v, order);
      if (v[0] == 1) order(v, v + 1);
      return pointer(2);
    }""", flags)
    assert story(here, "--library-calls") == (
        "main( qsort order( false ) true order( true ) down( true down( true down( false ) ) ) )"
    )


@builds
def test_longjmp_unwinds_to_the_right_call_of_a_recursive_function(here, flags):
    record(here, """#include <setjmp.h>
    static jmp_buf places[3];
    static void leave(void) { longjmp(places[1], 1); }
    static int nest(int n) {
      if (setjmp(places[n])) return n;
      if (n == 2) leave();
      return nest(n + 1);
    }
    int main(void) { return nest(0) != 1; }""", flags)
    assert story(here) == "main( nest( false false nest( false false nest( false true leave( ! ! true ) ) )"


@builds
def test_an_exception_runs_cleanups_in_their_own_frames(here, flags):
    record(here, """#include <mutex>
    struct Guard { ~Guard() {} };
    static std::mutex mutex;
    static void fail(int n) { if (n) throw n; }
    static void work(int n) { Guard guard; std::lock_guard<std::mutex> lock(mutex); fail(n); }
    int main(int n, char **) { try { work(n); } catch (int) { if (n) return 0; } return 1; }""", flags, name="main.cpp")
    assert story(here) == "main( work( fail( true ! Guard::~Guard( ) ! true )"
    assert here.json("check", "lock_guard ~lock_guard")["matched"] == 2


@builds
def test_code_without_probes_may_catch_what_a_callback_throws(here, flags):
    here.write("catcher.cpp", "void attempt(void (*f)()) { try { f(); } catch (...) {} }")
    here.run(CLANGXX, "-c", "catcher.cpp")
    record(here, """void attempt(void (*)());
    static void deeper() { throw 1; }
    static void callback() { deeper(); }
    static int both(int n) { attempt(callback); return n > 1 ? 1 : 0; }
    int main(int n, char **) { return both(n); }""", flags, "catcher.o", name="main.cpp")
    assert story(here) == "main( both( callback( deeper( ! ! false ) )"


@builds
def test_calls_that_the_compiler_hides_in_branches_and_loops(here, flags):
    source = """struct Item { int n; Item() : n(0) {} ~Item() { if (n) n = 0; } };
    static void drop(Item *item) { delete item; }
    static Item &shared() { static Item item; return item; }
    int main() { Item row[2]; row[1].n = 1; drop(nullptr); drop(new Item); shared(); shared(); }"""
    record(here, source, flags, name="main.cpp")
    assert story(here).replace("Item::", "") == (
        "main( Item( ) Item( ) drop( ) Item( ) drop( ~Item( false ) ) shared( Item( ) ) shared( ) "
        "~Item( true ) ~Item( false ) ) ~Item( false )"
    )


@builds
def test_a_forked_child_starts_inside_its_parents_frames(here, flags):
    record(here, """#include <sys/wait.h>
    #include <unistd.h>
    static int split(void) { return fork() ? wait(0) > 0 : 0; }
    int main(void) { if (split()) return 0; _exit(0); }""", flags)
    assert story(here, "--thread=1") == "main( split( true ) true )"
    assert story(here, "--thread=2") == "false ) false"


@builds
def test_contexts_have_stacks_of_their_own(here, flags):
    source = """#include <ucontext.h>
    static ucontext_t first, second; static char stack[1 << 16];
    static void yield(void) { swapcontext(&second, &first); }
    static void task(void) { for (int i = 0; i < 2; i++) yield(); }
    int main(void) {
      getcontext(&second); second.uc_stack = (stack_t){stack, 0, sizeof stack}; second.uc_link = &first;
      makecontext(&second, task, 0);
      for (int i = 0; i < 3; i++) swapcontext(&first, &second);
    }"""
    record(here, source, flags)
    assert story(here) == "main( true task( true yield( true ) true yield( true ) false ) false )"


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 --footpath-flight-recorder"])
def test_a_crash_keeps_the_steps_since_the_last_probe(here, flags):
    record(here, """static int odd(int n) { return n % 2 ? 1 : 0; }
    __attribute__((noinline)) static void store(volatile int *p, int n) {
      if (odd(n))
        *p = 1;
    }
    int main(int n, char **v) { int x; store(&x, n + 1); store((int *)v[1], n); }""", flags, status=-11)
    assert story(here) == "main( store( odd( false ) false ) store( odd( true ) true"
    assert [frame["function"] for frame in here.json("where")["threads"][0]["frames"]] == ["store", "main"]


SIGNALS = """#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
static volatile int ticks, sink; static long work;
static void busy(int n) { for (int i = 0; i < n; i++) if (sink == i) sink = -1; work += n; }
static void tick(int s) { busy(++ticks % 16 ? 3 : 300000); }
int main(void) {
  long turns = 0, thirds = 0;
  signal(SIGALRM, tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
  for (; ticks < 400; turns++) if (turns % 3 == 0) thirds += sink != 7;
  signal(SIGALRM, SIG_IGN);
  printf("%d %ld %ld %ld", ticks, work, turns, (turns + 2) / 3);
}"""


@pytest.mark.parametrize("flags", BUILDS[:4])
def test_signals_at_any_instruction_lose_no_step(here, flags):
    """Some handlers fill several chunks while the code that they interrupted still points into the first."""
    ticks, work, turns, thirds = map(int, record(here, SIGNALS, flags).split())
    functions, taken = here.functions(), {}
    for path in functions["main"]["paths"] + functions["busy"]["paths"]:
        for decision in path["decisions"]:
            taken[decision["text"]] = taken.get(decision["text"], 0) + path["count"] * (decision["outcome"] == "true")
    assert functions["tick"]["calls"] == ticks
    assert (taken["i < n"], taken["ticks < 400"], taken["turns % 3 == 0"]) == (work, turns, thirds)


@builds
def test_threads_are_traced_apart(here, flags):
    record(here, """#include <pthread.h>
    static void *count(void *n) { for (volatile long i = 0; i < (long)n; i++) {} return 0; }
    int main(void) {
      pthread_t threads[3];
      for (long i = 0; i < 3; i++) pthread_create(&threads[i], 0, count, (void *)(200000 + i));
      for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    }""", flags)
    decisions = [here.json("trace", "--summary", f"--thread={n}")["decisions"] for n in (1, 2, 3, 4)]
    assert sorted(decisions) == [8, 200001, 200002, 200003]
    assert sum(path.stat().st_size for path in (here.data / "traces").iterdir()) < 8000


@pytest.mark.parametrize("flags", BUILDS[1::2])
def test_loops_that_log_in_registers_give_the_same_counts(here, flags):
    source = (ROOT / "bench/loops.c").read_text().replace("ROUNDS = 200", "ROUNDS = 1") + """
    __attribute__((constructor)) static void short_loops(void) {
      static volatile int size; static int32_t samples[80]; static uint8_t bytes[80] = {255, 0, 255, 255};
      for (size = 0; size < 80; size++) {
        amplify(samples, bytes, size); bytes[size] = count_above(samples, size, -1) * 99;
      }
    }"""
    assert_counts_as_in_the_default_mode(here, source, flags)


@builds
def test_switches_and_chains_with_more_ways_than_there_are_tokens(here, flags):
    cases = "".join(f"case {n}: sum += {n}; break;\n" for n in range(600))
    chain = "".join(f"if (n == {n}) sum ^= {n};\n" for n in range(600))
    source = f"""volatile int sum;
    static void pick(int n) {{ switch (n) {{ {cases} }} }}
    static void test(int n) {{ {chain} }}
    int main(void) {{ for (int n = 0; n < 700; n += 3) {{ pick(n); test(n); }} }}"""
    assert_counts_as_in_the_default_mode(here, source, flags)


@pytest.mark.parametrize("flags", ["-O2", "-O2 --footpath-log=paths", "-O2 --footpath-flight-recorder"])
def test_tail_calls_between_units_do_not_overflow_the_stack(here, flags):
    here.write("odd.c", "int even(long); int odd(long n) { if (!n) return 0; return even(n - 1); }")
    record(here, """int odd(long); int even(long n) { if (!n) return 1; return odd(n - 1); }
    int main(void) { return odd(3000000); }""", flags, "odd.c")
    assert here.functions()["even"]["calls"] == 1500000


UNITS = {
    "main.c": "void note(int); int pick(int);\nint main(void) { for (int i = 0; i < 4; i++) note(pick(i)); }",
    "pick.c": "int pick(int n) { return n % 2 ? n : 0; }",
    "note.c": "volatile int last; void note(int n) { last = n; }",
}


def test_link_time_optimisation_drops_the_probes_between_units(here):
    results = []
    for lto in [], ["-flto"]:
        here.footpath("reset")
        for name, text in UNITS.items():
            here.run("footpath-cc", "-O2", "-c", TRACE, *lto, here.write(name, text))
        here.run("sh", "-c", "rm -f lib.a; footpath-llvm-ar rc lib.a pick.o note.o")
        here.run("footpath-cc", "-O2", *lto, "main.o", "lib.a", "-o", "prog")
        here.run("./prog")
        results.append((events(here), here.json("cover")["totals"], here.json("trace", "--summary")["probed_edges"]))
    assert results[0][:2] == results[1][:2]
    assert results[1][2] <= 4 < results[0][2]
    done = here.run(CLANG, "-flto", "main.o", "lib.a", status=1)
    assert "to_link_this_trace_use_footpath_cc" in done.stderr


def test_a_profile_moves_probes_off_the_hot_edges(here):
    source = """#include <stdlib.h>
    volatile int sink;
    int main(void) {
      for (int i = 0; i < 20000; i++) {
        if (__builtin_expect(sink == 0, 0)) sink = 0;
        if (__builtin_expect(sink == 0, 0)) sink = 0;
      }
      abort();
    }"""
    here.build(source, "--footpath-mode=edges")
    here.run("./prog", status=-6, env={"FOOTPATH_DATA": "guide"})
    tokens_a_turn = []
    for guide in [], ["--footpath-profile=guide"]:
        here.footpath("reset")
        record(here, source, "-O2", *guide, status=-6)
        chunk = max((here.data / "traces").iterdir(), key=lambda path: path.stat().st_size).read_bytes()
        tokens_a_turn.append(chunk[4096:].index(0) // 20000)
    assert tokens_a_turn[0] > tokens_a_turn[1] == 1


def test_a_deep_call_is_no_tail_call_if_steps_follow_it(here):
    here.write("other.c", "void exit(int); void down(int); void die(void) { exit(0); } void again(int n) { down(n); }")
    record(here, """void die(void), again(int); volatile int sink;
    static void after(void) {}
    void last(void) { die(); after(); }
    void down(int n) { if (n) { again(n - 1); sink = 1; } else last(); }
    int main(void) { down(700); }""", "-O2", "other.c")
    assert story(here, "--last=2") == "last( die("


def test_a_handler_that_calls_setjmp_may_interrupt_an_entry(here):
    here.write("other.c", "volatile int sink; void step(void) { sink++; }")
    printed = record(here, """#include <setjmp.h>
    #include <signal.h>
    #include <stdio.h>
    #include <sys/time.h>
    static volatile int ticks; void step(void);
    static void tick(int s) { jmp_buf here; if (!setjmp(here)) longjmp(here, 1); ticks++; }
    int main(void) {
      long steps = 0;
      signal(SIGALRM, tick);
      setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
      for (; ticks < 300; steps++) step();
      signal(SIGALRM, SIG_IGN);
      printf("%ld", steps);
    }""", "-O2", "other.c")
    assert here.functions()["step"]["calls"] == int(printed)


def test_a_cleanup_in_recursion_belongs_to_the_frame_that_has_the_object(here, level):
    record(here, """struct G { ~G() {} };
    static void f(int n) { if (!n) throw 1; G g; f(n - 1); }
    int main() { try { f(2); } catch (int) {} }""", level, name="main.cpp")
    assert story(here) == "main( f( false f( false f( true ! G::~G( ) ! G::~G( ) ! )"


def test_untraced_code_may_fork_twice(here):
    here.run(CLANG, "-c", here.write("twice.c", "int fork(void); void twice(void) { fork(); fork(); }"))
    record(here, """int wait(int *); void twice(void); static void after(void) {}
    int main(void) { twice(); after(); while (wait(0) > 0) {} }""", "-O2", "twice.o")
    assert here.functions()["after"]["calls"] == 4


def test_a_chain_of_backward_jumps_gives_the_same_counts(here):
    chain = "".join(f"l{n}: if (roll()) goto l{max(n - 1, 0)};\n" for n in range(600))
    source = f"""static unsigned state; static int roll(void) {{ return (state = state * 69069 + 1) >> 30 == 0; }}
    int main(void) {{ {chain} }}"""
    assert_counts_as_in_the_default_mode(here, source, "-O0")


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 --footpath-flight-recorder"])
def test_an_exit_from_a_function_without_probes_is_no_death(here, flags):
    here.write("leave.h", "#include <unistd.h>\nstatic void leave(void) { _exit(0); }\n")
    source = '#include "leave.h"\nint main(int n, char **v) { if (n) leave(); }'
    record(here, source, flags, "--footpath-exclude=leave.h")
    assert "died" not in here.footpath("trace").stdout and here.json("runs")["deaths"] == []
