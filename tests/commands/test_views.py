"""What the less usual views print for people."""

import os
import pty
import select

import pytest

SOURCE = """int pick(int n) {
    int value = 0;
    if (n > 5)
        value = 1;
    if (n < 3)
        value += 2;
    return value;
}
int main(int argc, char **argv) { return pick(argc) - 2; }
"""


@pytest.mark.parametrize("question, lines", [
    ("cover --by file", ["87.5%     50.0%      -  62.5%    62.5%              1  main.c"]),
    ("cover --complete", ["1 more path would complete branch coverage", "`n > 5` true (line 3)", "`n < 3` false"]),
    ("cover --function pick", ["never reached their use in pick", "value set at line 4, used at 7:12"]),
    ("solve prog --function pick", ["1 ran, 2 more feasible, 1 impossible", "feasible with n = "]),
    ("diff --accuracy footpath.data footpath.data", ["100"]),
    ("speculate patterns prog", ["pick", "LW"]),
])
def test_a_view_says_what_is_so(here, question, lines):
    here.profile(SOURCE)
    text = here.footpath(*question.split()).stdout
    assert all(line in text for line in lines), text


def test_verdicts_reach_complexity_and_the_checks_of_cover(here):
    here.profile(SOURCE)
    here.footpath("solve", "prog")
    assert "possible" in here.footpath("complexity", "prog").stdout
    assert "with --use-verdicts it does not" in here.footpath("cover").stdout
    checks = here.json("cover", "--function=pick", "--use-verdicts", "--fail-under=paths=33")["checks"]
    assert checks == [{"kind": "paths", "threshold": 33, "passed": True}]


def test_a_terminal_shows_progress_and_loses_it_before_a_message(here):
    """The command waits for its input, and so is slow on any machine."""
    ours, theirs = pty.openpty()
    here.env["TERM"] = "xterm"
    os.mkfifo(here.path / "slow")
    child = here.start("footpath", "branches", "--from=slow", stderr=theirs)
    with open(here.path / "slow", "wb") as pipe:
        assert b"reading slow" in os.read(ours, 1000)
        pipe.write(bytes(200))
    assert child.wait() == 2
    printed = b""
    while b"footpath: slow" not in printed and select.select([ours], [], [], 20)[0]:
        printed += os.read(ours, 1000)
    assert b"\r\033[Kfootpath: slow" in printed
