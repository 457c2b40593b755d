"""A function that #include or #line has spread over several files: no line is given without its file."""

import re

import pytest
from conftest import needs_solver

PRICE = """\
int price(int member, int large) {
    int total = 100;
    if (member)
        total -= 60;
#include "body.inc"
    return total;
}
int main(int argc, char **argv) { return price(*argv[1] & 1, *argv[1] & 2) < 0; }
"""
BODY = "\n\nif (large)\n    total -= 60;\n"


def record(here, source=PRICE, body=BODY, cases="0123"):
    here.write("body.inc", body)
    here.build(source)
    for case in cases:
        here.footpath("run", "--label", case, "./prog", case, status=None)
    return str(here.path / "body.inc")


def test_show_counts_and_marks_each_file(here):
    record(here)
    own, other = here.footpath("show", "price", "--path=1").stdout.split("in body.inc\n")
    assert re.search(r"4 +3 > +if \(member\)\n +> +└ member → true\n +2 +4 > ", own) and "large →" not in own
    assert re.match(r" +4 +3 > if \(large\)\n +> └ large → false\n +2 +4 +total -= 60;\n\n", other)
    graph = here.footpath("show", "price", "--svg=-").stdout.replace("&#160;", " ").replace("&#45;", "-")
    assert "3  large ?  in body.inc" in graph and "4  total -= 60;  in body.inc" in graph
    here.write("body.inc", "edited\n" * 9)
    assert re.search(r"in body.inc, which has changed since it was built\n +4 +3 > \n",
                     here.footpath("show", "price").stdout)


def test_locate_and_diff_name_the_file_of_an_event(here):
    body = record(here)
    assert re.search(r"3  member  true\n +3  large  true  in body.inc\n", here.footpath("locate").stdout)
    first = here.json("locate")["suspects"][0]
    assert [event.get("file") for event in first["events"]] == [None, body]
    assert (first["file"], first["lines"]) == (body, [3, 4])
    assert "3  large  false  in body.inc\n" in here.footpath("diff", "--label=0", "--label=2").stdout


def test_diff_names_the_file_of_an_edited_condition(here):
    record(here, cases="0")
    here.data.rename(here.path / "before")
    body = record(here, body=BODY.replace("large", "large > 9"), cases="0")
    assert "3  large > 9  in body.inc   only in" in here.footpath("diff", "before", "footpath.data").stdout
    (edited,) = here.json("diff", "before", "footpath.data")["unmatched"]["edited"]
    assert edited["only_second"] == [{"line": 3, "file": body, "text": "large > 9"}]


def test_cover_names_the_file_of_a_decision_to_change(here):
    record(here, cases="0")
    assert "`large` true (body.inc:3)" in here.footpath("cover").stdout


def missing_pairs(here):
    (function,) = here.json("cover", "--function=price", "--all")["functions"]
    return {(pair["variable"], *((end.get("file"), end["line"]) for end in (pair["definition"], pair["use"])))
            for pair in function["missing_def_use"] if pair["definition"]}


def test_each_end_of_a_pair_is_in_its_own_file(here):
    body = record(here, cases="0")
    in_body = {("total", (None, 2), (body, 4)), ("total", (None, 4), (body, 4)), ("total", (body, 4), (None, 6))}
    assert missing_pairs(here) == in_body | {("total", (None, 2), (None, 4)), ("total", (None, 4), (None, 6))}
    text = here.footpath("cover", "--function=price", "--all").stdout
    assert "total set at line 4, used at body.inc:4:" in text and "total set at body.inc:4, used at main.c:6:" in text


def test_a_marker_excludes_the_pairs_of_its_own_file(here):
    record(here, body=BODY.replace("60;", "60; // LCOV_EXCL_LINE"), cases="0")
    assert missing_pairs(here) == {("total", (None, 2), (None, 4)), ("total", (None, 4), (None, 6))}


@pytest.mark.parametrize("line", [4, 5, 7, 21])
def test_a_loop_keeps_its_condition_and_step_when_its_body_is_elsewhere(here, line):
    source = """int more(int n); int price(int n, int step) {
        int total = 0; do {
        #include "body.inc"
        } while (n > 9 || more(n));
        for (int i = 0;
             i < 3;
             i += step) {
        #include "body.inc"
        }
        return total; }
        int more(int n) { return 0; } int main(void) { return 0; }"""
    body = record(here, source, "\n" * (line - 1) + "total++;\n", "0")
    uses = {(variable, use) for variable, _, use in missing_pairs(here) if variable != "i"}
    assert uses == {("n", (None, 4)), ("step", (None, 7)), ("total", (body, line)), ("total", (None, 10))}
    here.footpath("merge", "--remap", f"{here.path}=/moved", "-o", "moved")
    assert "total set at /moved/body.inc" in here.footpath("cover", "moved", "--function=price", "--all").stdout


def test_a_call_after_an_included_body_is_in_its_own_file(here):
    here.write("body.inc", "n++;\n")
    source = """int get(int *p) { return *p; }
        int main(int n, char **v) { do {
        #include "body.inc"
        } while (get(0)); }"""
    here.profile(source, status=-11)
    assert re.search(r"main +main.c:4", here.footpath("where").stdout)


def test_a_path_says_which_file_it_starts_and_ends_in(here):
    body = record(here, body="for (int i = 0; i < 2; i++)\n    if (large) total--;\n", cases="0")
    ends = {(path.get("start_file"), path.get("end_file")) for path in here.functions()["price"]["paths"]}
    assert ends == {(None, body), (body, body), (body, None)}
    pairs = here.json("cover", "--function=price", "--all")["functions"][0]["missing_def_use"]
    assert {pair["carried_file"] for pair in pairs if not pair["definition"]} == {body}


@pytest.mark.parametrize("choice", ["--include=body.inc", "--exclude=main.c"])
def test_coverage_filters_each_line_by_its_own_file(here, choice):
    body = record(here, cases="0")
    assert here.lcov(choice) == {body: here.lcov()[body]}
    assert re.search(r"lines +50.0% +1 of 2", here.footpath("cover", choice, "--fail-under=lines=51", status=1).stdout)
    assert "`large` true (body.inc:3)" in here.footpath("cover", choice, "--complete").stdout
    totals = here.json("cover", choice)["totals"]
    assert totals["functions"]["total"] == 0 and totals["paths"]["percent"] is None
    here.footpath("html", "-o", "page.html", choice)


def test_a_line_past_the_end_of_its_file_is_explained(here):
    here.write("words.gperf", "one\ntwo\n")
    here.profile('#line 2 "words.gperf"\nint main(void) {\nreturn 0; }')
    done = here.footpath("show", "main")
    assert "words.gperf is shorter than a #line says" in done.stderr and "two" not in done.stdout


@needs_solver
def test_a_written_test_names_the_file_of_a_decision(here):
    record(here, cases="0")
    here.footpath("solve", "prog", "--function=price", "--tests=tests.c")
    assert " *     3  large  is true  in body.inc\n" in (here.path / "tests.c").read_text()
