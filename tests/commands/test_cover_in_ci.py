"""Exclusions, diffs, shards and exports."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from conftest import ROOT, read_lcov
from test_cover import covered, ratio, sequence

MARKED = """\
#include <stdlib.h>
int f(int a, int b) {
    if (a < 0) {
        abort(); // LCOV_EXCL_LINE
    }
    if (b > 100) // GCOVR_EXCL_BR_LINE
        b = 100; // GCOVR_EXCL_LINE
    /* LCOV_EXCL_START */
    if (a == 7)
        return 7;
    /* LCOV_EXCL_STOP */ a++;
    // LCOV_EXCL_BR_START
    if (a > 0 && b >= 0)
        a++;
    // LCOV_EXCL_BR_STOP
    return a + b;
}
int unused(void) { // GCOVR_EXCL_FUNCTION
    return 1;
}
int main(void) { f(1, 2); }
"""

EDITED = """\
int f(int a, int b) {
    int n = 0;
    if (a)
        n++;
    if (b)
        n += 2;
    return n;
}
int main(void) { return f(0, 0); }
"""


@pytest.mark.parametrize("ending, start", [("\n", ""), ("\r\n", "\ufeff"), ("\r", "")])
def test_markers_take_lines_branches_and_paths_out(here, ending, start):
    here.profile(start + MARKED.replace("\n", ending))
    (here.path / "main.c").unlink()
    functions = covered(here)
    assert set(functions) == {"f", "main"}
    assert [ratio(functions["f"][kind]) for kind in ("lines", "branches", "paths")] == [(7, 7), (1, 2), (1, 1)]
    assert functions["f"]["def_use"]["percent"] == 100
    (file,) = here.lcov().values()
    assert set(file["lines"]) == {2, 3, 6, 11, 13, 14, 16, 21} and set(file["branches"]) == {3}
    assert ratio(covered(here, "--no-markers")["f"]["paths"]) == (1, 9)


def test_a_marker_does_not_waive_the_only_way_to_other_code(here):
    here.profile("int main(int n, char **v) {\n if (n > 1) {\n n++; // LCOV_EXCL_LINE\n return n;\n }\n return 0;\n}")
    assert ratio(covered(here)["main"]["paths"]) == (1, 2)


@pytest.mark.parametrize("markers, line", [("START", 2), ("START START STOP", 2), ("BR_START STOP", 3), ("STOP", 2)])
def test_markers_that_do_not_pair_up_are_named(here, markers, line):
    here.profile("int main(void) { return 0; }\n" + "".join(f"// LCOV_EXCL_{one}\n" for one in markers.split()))
    for command in ["cover"], ["export", "lcov", "-o", "out"]:
        assert f"main.c:{line}: this EXCL_" in here.footpath(*command, status=2).stderr
    assert not (here.path / "out").exists()
    here.footpath("cover", "--no-markers")


def git(here, *arguments):
    return here.run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments).stdout


@pytest.mark.parametrize("name", ["src/main.c", "src/d é.c"])
@pytest.mark.parametrize("options", [[], ["-U0", "--no-prefix"]])
def test_a_diff_limits_coverage_to_its_lines(here, name, options):
    here.write(name, EDITED.replace("    if (b)\n        n += 2;\n", ""))
    here.write("main.c", "")
    git(here, "init", "-q")
    git(here, "add", ".")
    here.write("main.c", "unbuilt\n" * 9)
    here.profile(EDITED, name=name)
    diff = git(here, "diff", *options)
    for text in diff, "\ufeff" + diff.replace("\n", "\r\n"):
        done = here.footpath("cover", "--json", "--diff", "-", input=text.encode())
        (f,) = json.loads(done.stdout)["functions"]
        kinds = "lines", "branches", "paths", "def_use"
        assert [ratio(f[kind]) for kind in kinds] == [(1, 2), (1, 2), (1, 4), (1, 4)]
        assert "no code from it" in done.stderr and "not what the diff says" not in done.stderr


def changed_line(name, number, text):
    return f"+++ b/{name}\n@@ -0,0 +{number} @@\n+{text}\n"


def test_a_change_counts_for_the_whole_of_its_statement(here):
    lines = ["int f(int a) {", "do", "a--;", "while (a >", "9);", "return a +", "2;", "}", "int main(void) {}"]
    here.profile("\n".join(lines))
    for number, expected in (5, [(0, 1), (0, 2)]), (7, [(0, 1), (0, 0)]):
        here.write("one.diff", changed_line("main.c", number, lines[number - 1]))
        assert [ratio(covered(here, "--diff", "one.diff")["f"][kind]) for kind in ("lines", "branches")] == expected


@pytest.mark.parametrize("count", [20, 70])
def test_paths_that_miss_a_change_earn_nothing(here, count):
    here.profile(sequence(count) + "int main(void) { for (int n = 1; n < 900; n += 6) f(n); }")
    here.write("two.diff", changed_line("main.c", 4, "        found++;") + "@@ -0,0 +6 @@\n+        found++;\n")
    paths = covered(here, "--diff", "two.diff")["f"]["paths"]
    assert (paths["covered"], paths["percent"], int(paths["total"])) == (0, 0, 2**count // 4 * 3)


def test_a_name_in_a_diff_is_taken_from_the_root_of_the_repository(here):
    git(here, "init", "-q")
    here.profile(EDITED, name="src/util.c")
    here.write("root.diff", changed_line("util.c", 3, "    if (a)"))
    assert not covered(here, "--diff", "root.diff")
    here.write("util.c", EDITED)
    done = here.run("sh", "-c", "cd src && footpath cover --diff ../root.diff ../footpath.data")
    assert "no code to measure" in done.stdout and "changes util.c" in done.stderr


def test_a_diff_without_code_passes_only_on_request(here):
    here.profile(EDITED)
    here.write("docs.diff", "--- a/README\n+++ b/README\n@@ -1 +1 @@\n--- old\n+++ new\n")
    here.footpath("cover", "--diff", "docs.diff", "--fail-under", "lines=50", status=1)
    here.footpath("cover", "--diff", "docs.diff", "--fail-under", "lines=50", "--allow-empty")
    here.write("stale.diff", "+++ b/main.c\n@@ -1,0 +2 @@\n+int other;\n")
    assert "main.c:2 is not what the diff says" in here.footpath("cover", "--diff", "stale.diff").stderr


@pytest.mark.parametrize(
    "text, complaint",
    [
        ("hello\n", "1: not a unified diff"),
        ("@@ -1 +1 @@\n", "1: a hunk comes before"),
        ("+++ b/x\n@@ -1 +one @@\n", "2: a hunk's header"),
        ("+++ b/x\n@@ -1 +1,99999999999 @@\n", "2: a hunk's header"),
        ("+++ b/x\n@@ -1 +1,2 @@\n a\n", "3: the diff ends"),
        ("+++ b/x\n@@ -1 +1,2 @@\n a\n-b\n", "4: the hunk does not have"),
        ("+++ b/x\n@@ -1 +1 @@\n a\n+b\n", "4: the hunk has more"),
        ("+++ b/x\n@@@ -1 -1 +1 @@@\n", "2: this is a combined"),
        ("+++ b/x\n@@ -1 +0,0 @@\n-a\n+++ b/x\n", "4: b/x is changed a second time"),
        ("--- a/x\n+++ b/x\n", "2: the diff ends"),
        ("diff --git a/x b/x\r--- a/x\r+++ b/x\r", "1: the diff's lines end in carriage returns"),
        ("\033[1mdiff --git a/x b/x\n", "1: the diff has colours"),
    ],
)
def test_a_malformed_diff_is_refused_with_its_line(here, text, complaint):
    here.write("bad.diff", text)
    done = here.footpath("cover", "--diff", "bad.diff", ROOT / "tests/samples/format-1/merged.footpath", status=2)
    assert f"bad.diff:{complaint}" in done.stderr


SHARD = "#include <assert.h>\nint main(int n, char **v) {\n assert(n < 3);\n return n > 1 ? 0 : n - 1;\n}\n"


def test_shards_from_other_folders_merge_once_remapped(here):
    for shard, arguments in ("one", []), ("two", ["x"]), ("three", ["x", "y"]):
        here.build(SHARD, name=str(here.path / shard / "a.c"), output=f"{shard}/prog")
        here.footpath("run", "-o", f"{shard}.data", "--label", shard, f"{shard}/prog", *arguments, status=None)
        shutil.rmtree(here.path / shard)
    here.write("src/a.c", SHARD)
    rules = [f"--remap={here.path / shard}=src" for shard in ("one", "two", "three")]
    here.footpath("merge", "-o", "all", *rules, "one.data", "two.data", "three.data")
    (main,) = here.json("cover", "all")["functions"]
    assert main["file"] == str(here.path / "src/a.c") and ratio(main["paths"]) == (3, 3)
    assert here.json("where", "all")["threads"][0]["frames"][0]["file"] == main["file"]
    assert "assert(n < 3)" in here.footpath("show", "main", "all").stdout
    assert "nothing was built in /nowhere" in here.footpath("cover", "all", "--remap", "/nowhere=.").stderr


def test_a_prefix_map_keeps_the_build_folder_out_of_the_object(here):
    for shard in "one", "two":
        here.write(f"{shard}/src/a.c", SHARD)
        here.run("sh", "-ec", f'cd {shard}; footpath-cc -ffile-prefix-map="$PWD"=. "$PWD/src/a.c" -c; footpath-cc a.o')
        here.run(f"{shard}/a.out")
    assert (here.path / "one/a.o").read_bytes() == (here.path / "two/a.o").read_bytes()
    assert [(f["file"], f["calls"]) for f in covered(here).values()] == [("src/a.c", 2)]
    assert "assert(n < 3)" in here.footpath("show", "main", "--remap", ".=two").stdout


@pytest.fixture
def mixed(here):
    here.write("lib/marked <&>.c", MARKED.replace("main", "start"))
    here.write("t.hpp", "template <class T> T larger(T a, T b) {\n    return a > b ? a : b;\n}\n")
    here.run("footpath-cc", "-c", "lib/marked <&>.c", "-o", "marked.o")
    source = '#include "t.hpp"\nextern "C" int start();\nint main() {\n start();\n larger(1, 2);\n larger(.2, .3);\n}'
    here.profile(source, "marked.o", name="main.cpp")
    return here.json("cover")["totals"]


def test_genhtml_gives_the_same_totals(here, mixed):
    here.footpath("export", "lcov", "-o", "all.info")
    summary = here.run("genhtml", "--branch-coverage", "-o", "html", "all.info").stdout
    for kind in "lines", "functions", "branches":
        assert "({} of {} {})".format(*ratio(mixed[kind]), kind) in summary


def test_diff_cover_reads_the_cobertura_export(here, mixed):
    here.footpath("export", "cobertura", "-o", "all.xml")
    root = ElementTree.parse(here.path / "all.xml").getroot()
    lines = root.findall(".//class/lines/line")
    conditions = [re.search(r"(\d+)/(\d+)", line.get("condition-coverage", "0/0")).groups() for line in lines]
    for kind in "lines", "branches":
        assert (int(root.get(f"{kind}-covered")), int(root.get(f"{kind}-valid"))) == ratio(mixed[kind])
    assert tuple(sum(map(int, column)) for column in zip(*conditions)) == ratio(mixed["branches"])
    assert "larger<int>(int, int)" in [method.get("name") for method in root.iter("method")]

    git(here, "init", "-qb", "base")
    git(here, "commit", "-qm", "start", "--allow-empty")
    git(here, "add", "lib", "t.hpp", "main.cpp")
    here.footpath("export", "cobertura", "-o", "all.xml", "--no-markers")
    here.run("diff-cover", "all.xml", "--compare-branch=base", "--json-report", "seen.json")
    seen = json.loads((here.path / "seen.json").read_text())
    hit, total = ratio(here.json("cover", "--no-markers")["totals"]["lines"])
    assert (seen["total_num_lines"], seen["total_num_violations"]) == (total, total - hit) and hit < total


def test_the_recipe_in_the_guide_works(here):
    guide = (ROOT / "docs/guides/ci.md").read_text()
    shard, gate = re.findall(r"```sh\n(# (?:In each|After).*?)```", guide, re.S)
    here.write("Makefile", "tests/t: tests/t.c src/a.c\n\t$(CC) $(CFLAGS) -o $@ $^\ncheck: tests/t\n\t$< $(SHARD)\n")
    here.write("tests/t.c", "int f(int); int main(int n, char **v) { f(*v[1] - '1'); }")
    git(here, "init", "-q")
    git(here, "commit", "-qm", "start", "--allow-empty")
    git(here, "update-ref", "refs/remotes/origin/main", "HEAD")
    here.write("src/a.c", "int f(int n) {\n    if (n)\n        return 1;\n    return 0;\n}\n")
    git(here, "add", "src")
    git(here, "commit", "-qm", "add f")
    here.run("sh", "-ec", shard, env={"SHARD": "1"})
    here.run("sh", "-ec", gate, status=1)
    here.run("sh", "-ec", shard, env={"SHARD": "2"})
    here.run("sh", "-ec", gate)
    assert read_lcov((here.path / "coverage.info").read_text())["src/a.c"]["lines"] == {1: 2, 2: 2, 3: 1, 4: 1}


@pytest.mark.parametrize("body", ["Binary files a/main.c and b/main.c differ", "GIT binary patch\nliteral 1"])
def test_a_source_that_the_diff_takes_for_binary_passes_no_threshold(here, body):
    here.profile("int main(void) { return 0; }\n")
    here.write("change.diff", f"diff --git a/main.c b/main.c\nindex 1..2 100644\n{body}\n")
    done = here.footpath("cover", "--diff=change.diff", "--allow-empty", "--fail-under=lines=1", status=1)
    assert "git diff --text" in done.stderr
