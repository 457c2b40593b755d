"""report, show and export, as people read them."""

import os
import pty
import re
import xml.etree.ElementTree as xml

import pytest
from conftest import ROOT

SOURCE = """\
static int light(int n) { return n; }
static int heavy(int n, const char *text) {
  if (text[0] == '"' && n < 90)
    return n * n * n + n / 3;
  return 0;
}
static int idle(void) { return 1; }
int main(int argc, char **argv) {
  for (int i = 0; i < 100; i++)
    heavy(light(i), "\\"<&>");
  return argc > 1 ? idle() : 0;
}
"""


@pytest.fixture
def ran(here):
    here.profile(SOURCE)
    return here


def test_paths_are_ranked_by_work_and_the_shares_add_up(ran):
    report = ran.json("report")
    works = sorted((p["count"] * p["cost"] for f in report["functions"] for p in f["paths"]), reverse=True)
    assert report["totals"]["work"] == str(sum(works))
    for percent in 50, 90, 99:
        needed = next(n for n in range(len(works) + 1) if sum(works[:n]) * 100 >= sum(works) * percent)
        assert report["totals"][f"paths_for_{percent}"] == needed
    text = ran.footpath("report", "--top", "1").stdout
    assert f"{100 * works[0] / sum(works):.1f}%" in text and "heavy #0" in text and "light" not in text
    assert "3 of 4 functions ran" in text
    ran.footpath(*text.splitlines()[-1].split("footpath ")[1].split())


def test_filters_choose_functions_and_files(ran):
    assert set(ran.functions("--function", "l*", "--function", "main.c:idle")) == {"light", "idle"}
    assert set(ran.functions("--file", "*.c")) == {"light", "heavy", "main"}
    assert "heavy" in ran.footpath("report", "--function", "Heav", status=2).stderr
    assert "other.c" in ran.footpath("report", "--file", "other.c", status=2).stderr


def test_show_marks_a_path_on_the_source_with_counts(ran):
    lines = [" ".join(line.split()) for line in ran.footpath("show", "heavy", "--path", "1").stdout.splitlines()]
    assert {"90 4 return n * n * n + n / 3;", "10 5 > return 0;", "> └ n < 90 → false"} <= set(lines)
    assert "never ran" in ran.footpath("show", "heavy", "--path", "2").stdout
    assert "0 to 2" in ran.footpath("show", "heavy", "--path", "99999999999999999999999", status=2).stderr
    assert [path["count"] for path in ran.json("show", "heavy", "--path", "1")["functions"][0]["paths"]] == [10]


def test_the_graph_holds_source_as_text(ran):
    ran.footpath("show", "main", "--svg", "main.svg")
    texts = [" ".join(text.split()) for text in xml.parse(ran.path / "main.svg").getroot().itertext()]
    assert '10 heavy(light(i), "\\"<&>");' in texts and "true: 100" in texts


def test_changed_source_is_named_and_not_shown_unless_it_was_carried(ran):
    ran.footpath("merge", "-o", "carried", "--with-source")
    ran.write("main.c", "// new\n" + SOURCE)
    done = ran.footpath("show", "heavy")
    assert "main.c has changed" in done.stderr and "return 0" not in done.stdout
    assert "main.c has changed" in ran.footpath("report").stderr
    assert "return 0" in ran.footpath("show", "heavy", "carried").stdout


def test_an_ambiguous_name_lists_ways_to_say_which(here):
    here.profile("""namespace n { int f(int) { return 0; } int f(const char *) { return 0; } }
        int main() { return n::f(1) + n::f("") + n::f(2); }""", name="main.cpp")
    assert "n::f(char const*)" in here.footpath("show", "f", status=2).stderr
    for name in "n::f(int)", "f( int )", "_ZN1n1fEi", "main.cpp:n::f(int)":
        assert here.json("show", name)["functions"][0]["calls"] == 2


def test_lcov_has_functions_lines_and_branches_and_genhtml_reads_it(ran):
    assert ran.lcov()[str(ran.path / "main.c")] == {
        "functions": {"light": 100, "heavy": 100, "idle": 0, "main": 1},
        "lines": {1: 100, 2: 100, 3: 100, 4: 90, 5: 10, 7: 0, 8: 1, 9: 101, 10: 100, 11: 1},
        "branches": {3: [100, 0, 90, 10], 9: [100, 1], 11: [0, 1]},
    }
    ran.footpath("export", "lcov", "-o", "all.info")
    summary = ran.run("genhtml", "--branch-coverage", "-o", "html", "all.info").stdout
    assert "9 of 10 lines" in summary and "3 of 4 functions" in summary and "6 of 8 branches" in summary


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_colour_is_for_terminals_that_want_it(ran, no_colour):
    assert "\x1b" not in ran.footpath("report").stdout
    ours, theirs = pty.openpty()
    ran.env |= {"TERM": "xterm", "NO_COLOR": no_colour}
    ran.start("footpath", "report", "--top", "1", stdout=theirs).wait()
    assert (b"\x1b[1m" in os.read(ours, 4096)) == (not no_colour)


def test_every_command_has_help_with_an_example_and_is_in_the_manual(here):
    overview = here.footpath("--help").stdout
    commands = [line.split()[0] for line in overview.split("Commands:\n")[1].split("\n\n")[0].splitlines()]
    manual = (ROOT / "docs/reference/commands.md").read_text()
    assert len(commands) == len(re.findall(r"^## [a-z]+$", manual, re.M)) > 10
    for command in commands:
        text = here.footpath(command, "--help").stdout
        assert f"  footpath {command}" in text.partition("Example")[2]
        assert all(word in manual for word in text.split("Application Options")[1].split("Example")[0].replace(
            "=", " ").replace(",", " ").split() if word.startswith("--") and word[-1].isalpha())
        assert "--nonsense" in here.footpath(command, "--nonsense", status=2).stderr
