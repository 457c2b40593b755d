"""`sequences` against brute force, on programs whose decisions are known."""

import random
from collections import defaultdict

import pytest
from scripted_programs import ladder, ladder_decisions, ladder_script, mixed_turns, record


def occurrences(decisions, length):
    """For each window, the starts of as many occurrences as do not overlap."""
    starts = defaultdict(list)
    for start in range(len(decisions) - length + 1):
        earlier = starts[tuple(decisions[start:start + length])]
        if not earlier or start >= earlier[-1] + length:
            earlier.append(start)
    return starts


def window_of(sequence):
    return tuple((step["line"] - 4, step["outcome"] == "true") for step in sequence["steps"] if "outcome" in step)


def check_ladder(here, turns, length, *options):
    decisions = ladder_decisions(turns)
    result, starts = here.json("sequences", f"--length={length}", *options), occurrences(decisions, length)
    windows = [window_of(sequence) for sequence in result["sequences"]]
    counts = [len(starts[window]) for window in windows]
    assert [sequence["count"] for sequence in result["sequences"]] == counts == sorted(counts, reverse=True)
    shares = [count * length / len(decisions) for count in counts]
    assert [sequence["share"] for sequence in result["sequences"]] == pytest.approx(shares)
    assert result["decisions"] == len(decisions)
    assert result["covered"] == len({at + i for window in windows for at in starts[window] for i in range(length)})
    assert all(any(step["event"] == "turn" for step in sequence["steps"]) for sequence in result["sequences"])
    best = max(len(each) for window, each in starts.items() if any(number == 0 for number, _ in window[1:]))
    assert best - result["ranking_error"] <= counts[0]
    for index, window in enumerate(windows):
        assert not {window[n:] + window[:n] for n in range(length)} & set(windows[:index])
    return result


def test_counts_and_shares_equal_brute_force(here, level):
    turns = mixed_turns(3, 1500)
    record(here, ladder(7), ladder_script(turns), level)
    for length in 2, 5, 16, 24:
        assert check_ladder(here, turns, length, "--all")["ranking_error"] == 0


def test_a_hot_sequence_is_counted_exactly_among_more_than_can_be_kept(here):
    chance = random.Random(4)
    turns = []
    for _ in range(300):
        turns += [[chance.randrange(2) for _ in range(7)] for _ in range(60)] + [[1, 0, 0, 1, 1, 0, 1]] * 5
    record(here, ladder(7), ladder_script(turns))
    result = check_ladder(here, turns, 32)
    assert 0 < result["ranking_error"] < 20 and result["sequences"][0]["count"] >= 300
    assert "ranking may be out by" in here.footpath("sequences", "--length=32").stdout


@pytest.mark.parametrize("length", [4, 16, 50])
def test_each_cycle_is_listed_once_whether_it_is_longer_or_shorter(here, length):
    turns = [[1] * 19] * 400 + [[0] * 19] * 100
    record(here, ladder(19), ladder_script(turns))
    first, second = check_ladder(here, turns, length, "--all")["sequences"]
    assert {outcome for number, outcome in window_of(first) if number} == {True}
    assert {outcome for number, outcome in window_of(second) if number} == {False}


CALLS = """
static int odd(int n) { if (n & 1) return 1; return 0; }
int main(void) {
    for (int i = 0; i < 1000; i++)
        sink += odd(i);
}
"""


def test_a_sequence_shows_its_calls_and_turns(here):
    record(here, CALLS)
    (sequence,) = here.json("sequences", "--length=4")["sequences"]
    assert sequence["count"] == 500
    assert [(step["event"], step["function"], step["depth"], step["line"]) for step in sequence["steps"][:5]] == [
        ("decision", "main", 0, 6),
        ("call", "odd", 1, 7),
        ("decision", "odd", 1, 4),
        ("return", "odd", 1, 4),
        ("turn", "main", 0, 6),
    ]
    text = here.footpath("sequences").stdout
    assert "  main.c:7  call odd\n  main.c:4    n & 1  false\n" in text
    assert text.count("call odd") == 2 and "round again, to 16 decisions" in text


def test_no_sequence_spans_two_runs(here):
    record(here, ladder(1), "+1+1")
    for _ in range(3):
        here.run("./prog", input=b"+1+1")
    assert [each["count"] for each in here.json("sequences", "--length=5")["sequences"]] == [4]
    assert "Among the trace's 20 decisions, no sequence of 6" in here.footpath("sequences", "--length=6").stdout


def test_a_sequence_with_too_many_calls_is_skipped(here):
    calls = "nothing(); " * 200
    record(here, f"static void nothing(void) {{}} int main(void) {{ for (int i = 0; i < 50; i++) {{ {calls} }} }}")
    assert [each["count"] for each in here.json("sequences", "--length=3")["sequences"]] == [16]
    assert here.json("sequences", "--length=4")["sequences"] == []


@pytest.mark.parametrize("length", ["1", "129", "long"])
def test_a_bad_length_is_refused(here, length):
    assert "from 2 to 128" in here.footpath("sequences", "--length", length, status=2).stderr
