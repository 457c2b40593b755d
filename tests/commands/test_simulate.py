"""`simulate` against independent models, on programs whose decisions are known."""

import random
from collections import Counter, OrderedDict

import pytest
from scripted_programs import TRACE, ladder, ladder_decisions, ladder_script, mixed_turns, record

TURNS = mixed_turns(1, 2000)


def mispredictions(decisions, table_bits, history_bits):
    """By predictor, and then by address."""
    size, history = 2**table_bits, 0
    counters, wrong = {}, {name: Counter() for name in ("two-bit", "two-level", "gshare")}
    for address, outcome in decisions:
        mirrored = int(f"{address % size:0{table_bits}b}"[::-1], 2)
        indexes = address, address * 2**history_bits + history, mirrored ^ history
        for name, index in zip(wrong, indexes):
            counter = counters.get((name, index % size), 2)
            wrong[name][address] += (counter >= 2) != outcome
            counters[name, index % size] = min(counter + 1, 3) if outcome else max(counter - 1, 0)
        history = (history * 2 + outcome) % 2**history_bits
    return wrong


def totals(result):
    return {each["name"]: (each["branches"], each["mispredicted"]) for each in result["predictors"]}


def by_text(result):
    return {decision["text"]: decision for decision in result["decisions"]}


def test_the_predictors_equal_a_model_at_each_size_and_level(here, level):
    record(here, ladder(7), ladder_script(TURNS), level)
    decisions = ladder_decisions(TURNS)
    for sizes in [None, (2, 0), (4, 2), (5, 5), (12, 8)]:
        result = here.json("simulate", *(sizes and (f"--table-bits={sizes[0]}", f"--history-bits={sizes[1]}") or ()))
        wrong = mispredictions(decisions, *(sizes or (18, 10)))
        assert totals(result) == {name: (len(decisions), sum(each.values())) for name, each in wrong.items()}
        assert {each["line"] - 4: each["mispredicted"] for each in result["decisions"]} == {
            address: {name: wrong[name][address] for name in wrong} for address in range(8)
        }
        misses = [sum(each["mispredicted"].values()) for each in result["decisions"]]
        assert misses == sorted(misses, reverse=True)


CORRELATED = """
static int noise(void) { int n = 0; while (getchar() == 'x') n++; return n; }
int main(void) {
    while (getchar() == '+') {
        int a = getchar() - '0', b = getchar() - '0', c = getchar() - '0';
        if (a) sink++;
        if (b) sink++;
        noise();
        if (a == 1) sink++;
        noise();
        if (b == 0) sink++;
        if (c) sink++;
    }
}
"""


def test_it_finds_the_earlier_decision_at_any_distance_and_invents_none(here):
    chance = random.Random(2)
    turns = [(a := chance.randrange(2), chance.randrange(2), a ^ (chance.random() < 0.2)) for _ in range(3000)]
    noise = ["x" * chance.randrange(30) + "." + "x" * chance.randrange(30) + "." for _ in turns]
    record(here, CORRELATED, "".join(f"+{a}{b}{c}{rest}" for (a, b, c), rest in zip(turns, noise)))
    decisions = by_text(here.json("simulate"))
    omens = {text: each["predicted_by"] for text, each in decisions.items() if each["predicted_by"]}
    assert {text: (each["text"], each["relation"], each["right"]) for text, each in omens.items()} == {
        "a == 1": ("a", "same", 3000),
        "b == 0": ("b", "opposite", 3000),
        "c": ("a", "same", sum(a == c for a, _, c in turns)),
    }
    ones = sum(a for a, _, _ in turns)
    assert decisions["a == 1"]["bias"] == pytest.approx(max(ones, 3000 - ones) / 3000)
    assert "100.0% the opposite of the last b   main.c:9 in main" in here.footpath("simulate").stdout


def test_each_thread_starts_cold(here):
    source = """
        #include <pthread.h>
        static void *work(void *unused) { for (int i = 0; i < 500; i++) if (i % 5 == 0) sink++; return 0; }
        static void spawn(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); pthread_join(thread, 0); }
        int main(void) { spawn(); spawn(); spawn(); }
    """
    record(here, source, "", "-pthread")
    one, three = here.json("simulate", "--thread", "2"), here.json("simulate")
    assert totals(one)["gshare"][0] == 1001
    assert totals(three) == {name: (3 * count, 3 * wrong) for name, (count, wrong) in totals(one).items()}


def test_switches_are_counted_apart_and_implied_decisions_not_at_all(here):
    source = """
        int main(void) {
            for (int c; (c = getchar()) != EOF;) {
                switch (c) { case 'a': sink++; break; default: sink--; }
                if (__builtin_expect(c == 'a' && sink, 0)) sink = 5;
            }
        }
    """
    record(here, source, "bbbcbb")
    result = here.json("simulate")
    assert totals(result)["two-bit"][0] == 7 + 6
    assert result["multiway"] == {"executions": 6, "last_target_mispredicted": 1}
    here.run("./prog", input=b"aabab")
    assert here.json("simulate", "--thread=2")["multiway"] == {"executions": 5, "last_target_mispredicted": 4}
    assert "do not predict switches" in here.footpath("simulate").stdout


@pytest.mark.parametrize("lines, branches", [(1, 3), (8, 2), (16, 3), (64, 5)])
def test_the_trace_cache_equals_a_model(here, lines, branches):
    record(here, ladder(7), ladder_script(TURNS))
    blocks = ["entry", *ladder_decisions(TURNS)]
    cache, hits, starts = OrderedDict(), 0, range(0, len(blocks), branches)
    for line in (tuple(blocks[start:start + branches]) for start in starts):
        hits += cache.pop(line, False)
        cache[line] = True
        if len(cache) > lines:
            cache.popitem(last=False)
    sizes = f"--cache-lines={lines}", f"--cache-ways={lines}", f"--line-branches={branches}", "--line-instructions=999"
    result = here.json("simulate", *sizes)["trace_cache"]
    assert (result["lookups"], result["hits"]) == (len(starts), hits)
    assert result["hit_rate"] == pytest.approx(hits / len(starts))


def test_the_trace_cache_fetches_each_instruction_once_wherever_the_program_was_built(here):
    source = """
        static int twice(int n) { return 2 * n; }
        static int (*volatile pointer)(int) = twice;
        static int fib(int n) { return n < 2 ? twice(n) + pointer(n) : fib(n - 1) + fib(n - 2); }
        int main(void) { for (int i = 0; i < 12; i++) switch (i % 3) { case 0: sink += fib(i); default: puts(""); } }
    """
    record(here, source)
    work = int(here.json("report")["totals"]["work"])
    assert here.json("simulate")["trace_cache"]["instructions"] == work
    assert here.json("simulate", "--line-instructions=1")["trace_cache"]["lookups"] == work
    here.build((here.path / "main.c").read_text(), TRACE, "-O2", name="elsewhere/main.c")
    here.run("./prog", env={"FOOTPATH_DATA": "other"})
    small = "--cache-lines=8", "--cache-ways=1"
    assert here.json("simulate", *small)["trace_cache"] == here.json("simulate", "other", *small)["trace_cache"]


def test_a_trace_without_decisions_says_so(here):
    record(here, "int main(void) { return 0; }")
    assert "no two-way decision" in here.footpath("simulate").stdout
    assert here.json("simulate")["decisions"] == []


@pytest.mark.parametrize(
    "options, message",
    [
        (["--table-bits=27"], "--table-bits 27: give a whole number from 1 to 26"),
        (["--table-bits=8", "--history-bits=9"], "Raise --table-bits"),
        (["--cache-lines=10"], "must be a multiple of --cache-ways"),
        (["--cache-ways=0"], "--cache-ways 0: give"),
        (["--line-branches=many"], "--line-branches many: give"),
        (["--line-instructions=-1"], "--line-instructions -1: give"),
        ([], "--footpath-mode=trace"),
    ],
)
def test_bad_input_is_refused(here, options, message):
    assert message in here.footpath("simulate", *options, status=2).stderr


def test_a_damaged_trace_is_read_up_to_the_damage_and_named_once(here):
    record(here, ladder(7), ladder_script(TURNS))
    here.run("./prog", input=ladder_script(TURNS).encode())
    victim = max((here.data / "traces").iterdir(), key=lambda path: path.stat().st_size)
    victim.write_bytes(victim.read_bytes()[:200])
    for command in "simulate", "sequences":
        done = here.footpath(command, status=2)
        assert done.stderr.count(victim.name) == 1 and "decisions" in done.stdout
