"""diff and locate."""

import json
import random
import re
import shutil
import subprocess

import pytest
from conftest import steps, wait_until

YEAR_2000 = """#include <stdlib.h>
int sink;
void classify(int year, int born, int college, int items) {
    int age = year - born;
    if (age < 15) sink += 'B'; else sink += 'C';
    if (college) sink += 'D'; else sink += 'E';
    if (items > 3) sink += 'F'; else sink += 'G';
}
int main(int argc, char **argv) {
    static const int people[][3] = {{90, 0, 5}, {91, 0, 1}, {60, 1, 5}, {61, 1, 1}, {62, 0, 5}, {63, 0, 1}};
    for (int i = 0; i < 6; i++)
        classify(atoi(argv[1]), people[i][0], people[i][1], people[i][2]);
    return 0;
}
"""

# It fails only for a member's large order that is not a gift.
PRICES = """#include <stdlib.h>
int price(int member, int gift, int large) {
    int total = 100;
    if (member)
        total -= 60;
    if (gift)
        total += 30;
    if (large)
        total -= 60;
    return total;
}
int main(int argc, char **argv) {
    int bits = atoi(argv[1]);
    return price(bits & 1, bits & 2, bits & 4) < 0;
}
"""

VERSION = """#include <stdlib.h>
volatile int sink;
void tally(int n) {
    /* before */
    if (n % 2)
        sink++;
    if (n > LIMIT)
        sink--;
}
void steady(void) {
    for (int i = 0; i < 50; i++)
        sink++;
}
int main(int argc, char **argv) {
    for (int i = 0; i < 10; i++)
        tally(i);
    steady();
    return 0;
}
"""


def record(here, label, *arguments, **options):
    return here.footpath("run", "--label", label, "--", "./prog", *arguments, status=None, **options)


def record_prices(here, source=PRICES):
    here.build(source)
    for bits in range(8):
        record(here, f"case {bits}", str(bits))


def record_versions(here, old, new):
    for label, source in ("old", old), ("new", new):
        here.build(source)
        record(here, label)
    return "--label=old", "--label=new"


def letters(paths):
    return sorted("".join(pair[way == "false"] for pair, (_, way) in zip(("BC", "DE", "FG"), steps(p))) for p in paths)


def test_the_year_2000_shows_as_two_new_paths_and_four_lost_ones(here, level):
    here.build(YEAR_2000, level)
    for name, year in ("before", "98"), ("after", "1"):
        here.run("./prog", year, env={"FOOTPATH_DATA": name})
    result = here.json("diff", "before", "after")
    (function,) = result["functions"]
    assert letters(function["only_first"]) == ["CDF", "CDG", "CEF", "CEG"]
    assert letters(function["only_second"]) == ["BDF", "BDG"]
    assert letters(function["changed"]) == ["BEF", "BEG"]
    (finding,) = result["findings"]
    assert (finding["function"], finding["line"], finding["cause"]) == ("classify", 5, "age < 15")
    assert {only["side"]: steps(only) for only in finding["only"]} == {
        "first": [("age < 15", "false")],
        "second": [("age < 15", "true"), ("college", "true")],
    }
    assert "1. classify   main.c:5   at age < 15" in here.footpath("diff", "before", "after").stdout
    here.footpath("diff", "before", "after", "--exit-code", status=1)
    assert "No difference" in here.footpath("diff", "after", "after", "--exit-code").stdout


@pytest.mark.parametrize("seed", range(4))
def test_each_finding_is_a_shortest_stretch_that_the_other_side_never_made(here, seed):
    tests = "".join(f"if (n & {1 << bit}) sink++;\n" for bit in range(9))
    main = "int main(int argc, char **argv) { while (*++argv) bits(atoi(*argv)); }"
    here.build(f"#include <stdlib.h>\nint sink;\nvoid bits(int n) {{\n{tests}}}\n{main}")
    chance = random.Random(seed)
    for label in "a", "b":
        record(here, label, *(str(chance.randrange(512)) for _ in range(5 + 20 * seed)))
    (function,) = here.json("diff", "--label=a", "--label=b", "--function=bits")["functions"]

    def stretches(path):
        return {tuple(steps(path)[start:end]) for start in range(9) for end in range(start + 1, 10)}

    only = [{path["id"] for path in function[key]} for key in ("only_first", "only_second")]
    for side, key in enumerate(("only_first", "only_second")):
        others = [path for path in here.functions()["bits"]["paths"] if path["id"] not in only[side]]
        made = set().union(*map(stretches, others))
        assert function[key]
        for path in function[key]:
            new = stretches(path) - made
            assert tuple(steps({"decisions": path["finding"]})) in new and len(path["finding"]) == min(map(len, new))


def test_a_second_difference_on_one_path_is_named(here):
    record_prices(here)
    (finding,) = here.json("diff", "--label=case 0", "--label=case 5")["findings"]
    assert finding["cause"] == "member"
    assert {only["side"]: steps({"decisions": only["also"]}) for only in finding["only"]} == {
        "first": [("large", "false")],
        "second": [("large", "true")],
    }


def test_runs_with_different_labels_are_not_repeats(here):
    here.build("int getchar(void); int main(void) { if (getchar() == 'x') return 0; return 0; }")
    for label, text in ("old 1", b"a"), ("old 2", b"x"), ("new 1", b"a"), ("new 2", b"b"):
        record(here, label, input=text)
    here.footpath("diff", "--label=old*", "--label=new*", "--exit-code", status=1)


def test_a_label_that_exists_is_no_glob(here):
    here.build(PRICES)
    record(here, "a[1]", "0")
    record(here, "a1", "1")
    (function,) = here.json("diff", "--label=a[1]", "--label=a1")["functions"]
    assert (len(function["only_first"]), len(function["only_second"])) == (1, 1)
    assert "both labels match 1 run" in here.footpath("diff", "--label=a*", "--label=a1").stderr


def test_a_crash_is_one_finding(here):
    here.build(
        """int sink;
        void inner(int *p) { sink += *p; if (sink) sink++; }
        void outer(int *p) { inner(p); if (sink > 5) sink++; }
        int main(int argc, char **argv) { int *places[] = {0, &sink, 0}; outer(places[argc]); return 0; }"""
    )
    record(here, "good")
    record(here, "bad", "x")
    for sides in ("--label=good", "--label=bad"), ("--label=bad", "--label=good"):
        (finding,) = here.json("diff", *sides)["findings"]
        assert (finding["function"], sorted(finding["consequences"])) == ("inner", ["main", "outer"])


def test_what_differs_between_repeats_is_noise(here):
    here.build(
        """#include <stdlib.h>
        int sink;
        void luck(int n) { if (n == 1) sink++; else if (n == 2) sink--; }
        void input(int n) { if (n) sink++; }
        int main(int argc, char **argv) { luck(atoi(getenv("LUCK"))); input(atoi(argv[1])); return 0; }"""
    )
    for label, argument, lucks in ("a", "0", "010"), ("b", "0", "002"), ("c", "1", "002"):
        for luck in lucks:
            record(here, label, argument, env={"LUCK": luck})

    def found(*arguments):
        return [finding["function"] for finding in here.json("diff", "--label=a", *arguments)["findings"]]

    assert found("--label=b") == []
    assert set(found("--label=b", "--noise")) == {"luck"}
    assert found("--label=c") == ["input"]
    assert "Left out as noise: 2 paths" in here.footpath("diff", "--label=a", "--label=b", "--exit-code").stdout


def test_a_function_that_is_called_only_because_of_a_decision_is_part_of_its_finding(here):
    here.build(
        """int sink;
        void inner(void) { if (sink) sink++; }
        void outer(void) { inner(); }
        int main(int argc, char **argv) { if (argc > 1) outer(); return 0; }"""
    )
    record(here, "without")
    record(here, "with", "x")
    (finding,) = here.json("diff", "--label=without", "--label=with")["findings"]
    assert (finding["cause"], sorted(finding["consequences"])) == ("argc > 1", ["inner", "outer"])


def test_decisions_are_matched_across_an_edit(here):
    old = "enum { LIMIT = 99 };\n" + VERSION
    new = "\n\n" + old.replace("/* before */", "if (n < 0) return;").replace("99", "7") + "void extra(void) {}\n"
    sides = record_versions(here, old, new)
    result = here.json("diff", *sides)
    assert [finding["cause"] for finding in result["findings"]] == ["n > LIMIT"]
    (edited,) = result["unmatched"]["edited"]
    assert (edited["name"], edited["only_first"]) == ("tally", [])
    assert edited["only_second"] == [{"line": 7, "text": "n < 0"}]
    assert "tally was edited" in here.footpath("diff", *sides).stdout


@pytest.mark.parametrize(
    "before, after, cause",
    [("n > LIMIT", "n > 50", "n > LIMIT"), ("if (n > LIMIT)", "if (n == 7) return;\nif (n > LIMIT)", "n == 7")],
)
def test_an_edit_that_changes_the_paths_is_the_cause(here, before, after, cause):
    old = "#define LIMIT 5\n" + VERSION
    sides = record_versions(here, old, old.replace(before, after))
    assert here.json("diff", *sides)["findings"][0]["cause"] == cause
    here.footpath("diff", *sides, "--exit-code", status=1)
    assert "setting aside" in here.footpath("diff", "--label=*", "--label=new").stderr


def test_versions_may_be_in_files_of_different_names(here):
    new = VERSION.replace("n % 2", "n % 1").replace("steady", "firm")
    for name, source in ("one", VERSION), ("two", new):
        here.build(source, "-DLIMIT=5", name=f"{name}.c")
        here.run("./prog", env={"FOOTPATH_DATA": name})
    functions = {function["name"]: function for function in here.json("diff", "one", "two")["functions"]}
    assert {steps(path)[0] for path in functions["tally"]["only_first"]} == {("n % 2", "true")}
    assert functions["steady"]["only_first"] and functions["firm"]["only_second"]


def test_code_that_only_moved_makes_no_difference(here):
    old = "#define LIMIT 5\n" + VERSION
    sides = record_versions(here, old, "\ufeff/* new */\r\n" + old.replace("\n", "\r\n\r\n"))
    here.footpath("diff", *sides, "--exit-code")


def test_a_slowdown_comes_first_by_work(here):
    old = "enum { LIMIT = 99 };\n" + VERSION
    new = old.replace("/* before */", "for (int j = 0; j < 200; j++) sink++;").replace("i < 50", "i < 60")
    sides = record_versions(here, old, new)
    findings = here.json("diff", *sides, "--by=work")["findings"]
    assert findings[0]["function"] == "tally" and findings[0]["size"] > 2000
    assert re.search(r"The work went from [\d,]+ to [\d,]+, by \+", here.footpath("diff", *sides, "--by=work").stdout)


def test_time_is_compared_only_where_it_was_measured(here):
    source = """#include <unistd.h>
        void rest(int n) { if (n) usleep(300000); }
        int main(int argc, char **argv) { rest(argc > 1); return 0; }"""
    here.build(source, "--footpath-cost=time")
    record(here, "quick")
    record(here, "slow", "x")
    findings = here.json("diff", "--label=quick", "--label=slow", "--by=time")["findings"]
    assert findings[0]["function"] == "rest" and findings[0]["size"] > 1e8
    here.footpath("reset")
    here.build(source)
    record(here, "quick")
    assert "--footpath-cost" in here.footpath("diff", "--label=q*", "--label=q*", "--by=time", status=2).stderr


def test_diff_says_why_it_cannot_compare(here):
    record_prices(here)
    assert "no run labelled nine" in here.footpath("diff", "--label=case 1", "--label=nine", status=2).stderr
    assert "twice" in here.footpath("diff", "--label=case 1", status=2).stderr
    assert "two DATA" in here.footpath("diff", "footpath.data", status=2).stderr
    here.build(YEAR_2000, name="other.c")
    here.run("./prog", "98", env={"FOOTPATH_DATA": "other"})
    assert "unrelated" in here.footpath("diff", "footpath.data", "other", status=2).stderr
    record(here, "other", "98")
    assert "unrelated" in here.footpath("diff", "--label=case 1", "--label=other", status=2).stderr
    assert "leaves no function" in here.footpath("diff", "other", "other", "--exclude=*.c", status=2).stderr


def test_locate_finds_a_combination_that_no_branch_or_line_shows(here, level):
    record_prices(here)
    result = here.json("locate")
    first = result["suspects"][0]
    assert (result["failed"], result["passed"]) == (1, 7)
    assert (first["function"], first["score"], first["failed"], first["passed"]) == ("price", 1, 1, 0)
    assert steps(first) == [("member", "true"), ("gift", "false"), ("large", "true")]
    for rank in "branches", "lines":
        assert here.json("locate", "--rank", rank)["suspects"][0]["score"] == 0.5
    assert "together on one path" in here.footpath("locate").stdout


@pytest.mark.parametrize("formula, score", [("ochiai", 1 / 2), ("tarantula", 7 / 10), ("jaccard", 1 / 4)])
def test_formulas(here, formula, score):
    record_prices(here)
    assert here.json("locate", "--rank=branches", "--formula", formula)["suspects"][0]["score"] == pytest.approx(score)


def test_code_that_several_decisions_lead_to_is_a_suspect(here):
    record_prices(here, PRICES.replace("if (gift)", "if (gift || large)").replace("+= 30", "-= 900"))
    first = here.json("locate")["suspects"][0]
    assert (first["line"], first["score"]) == (7, 1)


def test_suspects_that_tie_on_one_line_are_one(here):
    here.build("""int main(int argc, char **argv) {
        if (argc > 1 && argv[1][0] && argv[1][0] != '-')
            return 1;
    }""")
    record(here, "none"), record(here, "one", "x")
    assert [one["lines"] for one in here.json("locate")["suspects"] if one["score"] == 1] == [[2, 3]]


def test_the_unfinished_path_of_a_crash_takes_part(here, level):
    here.build(
        """#include <stdlib.h>
        int cell;
        void store(int shared, int late) {
            int *volatile place = &cell;
            if (shared) place = 0;
            if (late) abs(1), *place = getenv("HOME") != 0;
        }
        int main(int argc, char **argv) { store(atoi(argv[1]) & 1, atoi(argv[1]) & 2); return 0; }""",
        level,
    )
    assert [record(here, "case", str(bits)).returncode for bits in range(4)] == [0, 0, 0, -11]
    perfect = [suspect for suspect in here.json("locate")["suspects"] if suspect["score"] == 1]
    assert {suspect["function"] for suspect in perfect} == {"store"}
    assert {suspect["line"] for suspect in perfect} == {6}
    if level == "-O0":
        assert steps(perfect[0]) == [("shared", "true"), ("late", "true")]


def test_a_run_that_was_killed_with_its_recorder_has_failed(here):
    here.build("int pause(void); int main(int argc, char **argv) { if (argc > 1) pause(); return 0; }")
    record(here, "quick")
    hang = here.start("footpath", "run", "--label=hang", "./prog", "x")
    wait_until(lambda: "pause" in here.footpath("where", status=None).stdout)
    assert "1 run whose end has not been seen" in here.footpath("locate", status=2).stderr
    pid = here.json("where")["pid"]
    hang.kill()
    hang.wait()
    subprocess.run(["kill", "-KILL", str(pid)])
    wait_until(lambda: here.json("where")["state"] == "died")
    assert steps(here.json("locate")["suspects"][0]) == [("argc > 1", "true")]
    here.footpath("diff", "--label=quick", "--label=hang", "--exit-code", status=1)


def test_what_all_runs_do_does_not_hide_the_rest_when_most_fail(here):
    record_prices(here, PRICES.replace("< 0;", "!= 100;"))
    text = here.footpath("locate").stdout
    assert "member  true" in text and "is called" not in text


def test_locate_says_what_it_lacks(here):
    here.build(PRICES)
    here.run("./prog", "0")
    assert "no labelled run" in here.footpath("locate", status=2).stderr
    record(here, "good", "0")
    assert "no run failed" in here.footpath("locate", status=2).stderr
    here.footpath("reset")
    record(here, "bad", "5")
    assert "no run passed" in here.footpath("locate", status=2).stderr
    here.footpath("run", "--label=none", "true")
    assert "1 run that started no program" in here.footpath("locate", status=2).stderr
    here.build(YEAR_2000, name="other.c", output="other")
    here.footpath("run", "--label=other", "./other", "98")
    assert "unrelated" in here.footpath("locate", status=2).stderr
    assert "ochiai" in here.footpath("locate", "--formula=guess", status=2).stderr


def test_a_fault_in_a_value_is_not_pinned_on_a_decision(here):
    here.build("int main(int argc, char **argv) { return argc - 1; }")
    record(here, "good")
    record(here, "bad", "x")
    assert "no path that sets them apart" in here.footpath("locate").stdout


def test_runs_of_code_that_was_edited_since_are_left_out(here):
    record_prices(here, PRICES.replace("if (gift)", "if (gift > 9)"))
    record_prices(here)
    done = here.footpath("locate", "--json")
    assert "leaving out 8 runs" in done.stderr and json.loads(done.stdout)["failed"] == 1


def test_a_test_that_is_run_again_after_a_fix_replaces_its_failure(here):
    record_prices(here)
    record_prices(here, PRICES.replace("100", "200"))
    assert "no run failed, of 8" in here.footpath("locate", status=2).stderr


def test_a_page_of_runs_that_all_passed_says_nothing_of_suspects(here):
    record_prices(here, PRICES.replace("100", "200").replace("if (gift)", "if (gift > 9)"))
    record_prices(here, PRICES.replace("100", "200"))
    assert "leaving out" not in here.footpath("html", "-o", "page.html").stderr


def test_a_merged_file_gives_the_same_suspects(here):
    record_prices(here)
    expected = here.json("locate")
    here.footpath("merge", "-o", "all.footpath")
    shutil.rmtree(here.data)
    assert here.json("locate", "all.footpath") == expected


def test_the_tests_of_ctest_locate_a_bug(here):
    here.write("main.c", PRICES)
    cases = "".join(f'add_test(NAME "case {bits} (*)" COMMAND prog {bits})\n' for bits in range(12))
    start = "cmake_minimum_required(VERSION 3.25)\nproject(p C)\nenable_testing()\nadd_executable(prog main.c)\n"
    here.write("CMakeLists.txt", start + cases)
    here.run("cmake", "-S.", "-Bbuild", "-GNinja", "-DCMAKE_C_COMPILER=footpath-cc")
    here.run("cmake", "--build", "build")
    here.footpath("run", "--each-test", "--", "ctest", "--test-dir", "build", status=8)
    assert "1.000       1       0  price" in here.footpath("locate").stdout
    failed = {run["label"]: run["status"] != 0 for run in here.json("runs")["runs"] if run["label"]}
    assert failed == {f"case {bits} (*)": bits == 5 for bits in range(12)}


def ranked_lines(here):
    suspects = here.json("locate")["suspects"]
    return [(one["line"], one["rank"]) for one in suspects if one["group"] == 1]


def test_of_equal_suspects_the_one_that_the_nearest_passing_run_lacks_comes_first(here):
    here.build("""volatile int sink;
    void far(void) { sink++; }
    void near(void) { sink++; }
    void other(void) { sink--; }
    void another(void) { sink--; }
    int main(int argc, char **argv) {
        void (*steps[])(void) = {far, near, other, another};
        for (char *at = argv[1]; *at; at++) steps[*at - 'a']();
        return argc > 2;
    }""")
    record(here, "bad", "ab", "fail"), record(here, "like it", "a"), record(here, "unlike it", "bcd")
    assert ranked_lines(here)[:2] == [(3, 1), (2, 2)]


def test_of_equal_suspects_a_decision_that_cuts_off_code_comes_first(here):
    here.build("""volatile int sink;
    void plain(void) { sink++;
        sink++; }
    void stuck(int n) {
        if (n > 0) return;
        sink++; sink++; sink++; sink++;
    }
    int main(int argc, char **argv) { argc > 1 ? plain(), stuck(argc) : 0; return argc > 1; }""")
    record(here, "bad", "x"), record(here, "good")
    assert [line for line, _ in ranked_lines(here)][:2] == [5, 2]
