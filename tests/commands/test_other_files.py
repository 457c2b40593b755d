"""A function that #include or #line has spread over several files: no line is given without its file."""

import re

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
    assert "large ?  in body.inc" in here.footpath("show", "price", "--svg=-").stdout.replace("&#160;", " ")
    here.write("body.inc", "edited\n" * 9)
    assert re.search(r"in body.inc, whose source is missing or has changed\n +4 +3 > \n",
                     here.footpath("show", "price").stdout)


def test_locate_and_diff_name_the_file_of_an_event(here):
    body = record(here)
    assert re.search(r"3  member  true\n +3  large  true  in body.inc\n", here.footpath("locate").stdout)
    assert [event.get("file") for event in here.json("locate")["suspects"][0]["events"]] == [None, body]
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
    assert "total set at line 4, used at body.inc:4:" in text and "total set at body.inc:4, used at 6:" in text


def test_a_marker_excludes_the_pairs_of_its_own_file(here):
    record(here, body=BODY.replace("60;", "60; // LCOV_EXCL_LINE"), cases="0")
    assert missing_pairs(here) == {("total", (None, 2), (None, 4)), ("total", (None, 4), (None, 6))}


def test_a_loop_keeps_its_condition_and_step_when_its_body_is_elsewhere(here):
    source = """int price(int n, int step) {
        int total = 0;
        do {
        #include "body.inc"
        } while (n > 9);
        for (int i = 0; i < 3; i += step) {
        #include "body.inc"
        }
        return total; }
        int main(void) { return 0; }"""
    body = record(here, source, "\n" * 20 + "total++;\n", "0")
    uses = {(variable, use) for variable, _, use in missing_pairs(here)}
    assert uses >= {("n", (None, 5)), ("step", (None, 6)), ("total", (body, 21))}
    assert all((file == body) == (line == 21) for _, (file, line) in uses)
