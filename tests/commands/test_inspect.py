"""`inspect`, under emulation."""

import pytest

FAR_CAUSE = r"""#include <stdlib.h>
static volatile int sink, cell;
static volatile int *volatile target;
__attribute__((noinline)) static void choose(int n) {
    target = &cell;
    if (n == 777)
        target = 0; /* the cause */
}
__attribute__((noinline)) static void dawdle(void) {
    for (int i = 0; i < 30; i++)
        sink = i;
}
int main(void) {
    for (int i = 0; i < 1000; i++) {
        choose(i);
        dawdle();
        sink = 1;
        *target = i;
        sink = 2;
    }
}
"""

TWO_WAYS = r"""static volatile int sink;
int main(void) {
    for (int i = 0; i < 40000; i++) {
        if (i % 4 == 0)
            sink = 1;
        else
            sink = 2;
        for (int j = 0; j < 20; j++)
            sink = j;
        sink = 3;
    }
}
"""


def build(here, source, *flags, compiler="gcc"):
    here.write("main.c", source)
    here.run(compiler, "-g", "-w", "-o", "prog", "main.c", "-pthread", *flags)


def lines(steps):
    return [step["line"] for step in steps]


@pytest.mark.parametrize("compiler, flag", [("gcc", "-O0"), ("clang-19", "-O1")])
@pytest.mark.parametrize("place", [["--at", "main.c:18"], []])
def test_only_the_fuzzy_path_reaches_a_far_cause(here, compiler, flag, place):
    build(here, FAR_CAUSE, flag, "-fno-unroll-loops", compiler=compiler)
    result = here.json("inspect", *place, "--", "./prog")
    assert result["signal"] == 11 and result["death"]["line"] == 18 and result["concrete"][-1]["line"] == 18
    assert sum(step["event"] not in ("line", "not taken") for step in result["concrete"]) == 16
    assert 7 not in lines(result["concrete"]) and 7 in lines(result["fuzzy"][0]["steps"])
    if place:
        assert result["hits"] == 778 and lines(result["unusual"]) == [7]
        assert result["fuzzy"][0]["likelihood"] == pytest.approx(1 / 778, rel=0.1)
        assert result["fuzzy"][1]["likelihood"] > 0.9 and 7 not in lines(result["fuzzy"][1]["steps"])


def test_the_text_shows_source_and_folds_loops(here):
    build(here, FAR_CAUSE.replace("\n", "\r\n").replace("cause", "cause \x1b[2J"))
    text = here.footpath("inspect", "--at", "main.c:18", "./prog").stdout
    concrete, fuzzy = text.split("Fuzzy path")
    assert "died of SIGSEGV" in concrete and "*target = i;" in concrete and "target = 0" not in concrete
    assert "target = 0; /* the cause" in fuzzy and "more times" in fuzzy and "\x1b" not in text and "\r" not in text
    assert len(text.splitlines()) < 130


@pytest.mark.parametrize("options", [[], ["--period=37"]])
def test_likelihoods_are_the_shares_of_passes(here, options):
    build(here, TWO_WAYS)
    result = here.json("inspect", "--at=main.c:10", "--pieces=2", "--top=40", *options, "./prog")
    shares = {5: 0, 7: 0}
    for path in result["fuzzy"]:
        for line in [line for line in lines(path["steps"]) if line in shares][-1:]:
            shares[line] += path["likelihood"]
    assert shares[5] / (shares[5] + shares[7]) == pytest.approx(0.25, abs=0.1 if options else 0.02)
    assert options or (result["hits"], sum(shares.values())) == (40000, pytest.approx(1))


def test_the_thread_and_the_process_that_faulted_are_found(here):
    build(here, r"""#include <pthread.h>
        #include <unistd.h>
        static volatile int sink;
        static void store(volatile int *target) {
            *target = 1;
        }
        static void *busy(void *unused) {
            for (;;) store(&sink);
        }
        static void *faulty(void *unused) {
            usleep(20000);
            store(unused);
        }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, busy, 0);
            pthread_create(&thread, 0, faulty, 0);
            pthread_join(thread, 0);
        }""")
    for place in ["--at=main.c:5"], []:
        result = here.json("inspect", *place, "sh", "-c", "./prog; true")
        assert {step["function"] for step in result["concrete"]} == {"faulty", "store"}


def test_a_line_long_past_and_a_line_never_reached(here):
    build(here, FAR_CAUSE.replace("target = 0", "sink = 0").replace("777", "3"))
    result = here.json("inspect", "--at=main.c:7", "./prog")
    assert result["hits"] == 1 and lines(result["concrete"])[-4:] == [4, 5, 6, 7] and result["death"] is None
    build(here, FAR_CAUSE.replace("777", "-1"))
    result = here.json("inspect", "--at=main.c:7", "./prog")
    assert (result["hits"], result["concrete"], result["fuzzy"]) == (0, [], [])
    assert "never reached" in here.footpath("inspect", "--at=main.c:7", "./prog").stdout
    assert "No crash" in here.footpath("inspect", "./prog").stdout


@pytest.mark.parametrize("arguments, words", [
    (["--at=main.c:2"], "main.c:2 has no code\n  The nearest line with code is 4"),
    (["--at=other.c:2"], "no code that was loaded comes from other.c"),
    (["--at=main.c"], "give FILE:LINE"),
    (["--pieces=999"], "--pieces 999: give"),
])
def test_a_bad_place_is_named(here, arguments, words):
    build(here, FAR_CAUSE)
    assert words in here.footpath("inspect", *arguments, "./prog", status=2).stderr
