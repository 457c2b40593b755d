"""What `cover --against` finds lost and gained, through edits."""

import pytest

BEFORE = """#include <stdio.h>
static int helper(int n) {
  return n + 1;
}
int judge(int a, int b) {
  if (a && b)
    return helper(a);
  switch (a) {
  case 0:
    return 10;
  case 1:
    return 11;
  case 2:
    return 12;
  }
  return 0;
}
int main(int count, char **words) {
  for (int i = 1; i < count; i++)
    judge(words[i][0] - '0', words[i][1] - '0');
}
"""


def record(here, source, *tests, flags=(), name="main.c"):
    here.build(source, *flags, name=name)
    here.footpath("run", "--fresh", "--", "./prog", *tests)


def keep_base(here, *arguments, **options):
    record(here, *arguments, **options)
    here.run("cp", "-r", "footpath.data", "base")


def changes(here, source, key, kind="line"):
    lines = source.splitlines()
    return [
        lines[change["line"] - 1].strip()
        for change in here.json("cover", "--against", "base")[key]
        if change["kind"] == kind
    ]


EDITS = {
    "none": BEFORE,
    "moved down": "// A new comment.\n\n" + BEFORE.replace("  switch", "  // Another.\n\n  switch"),
    "indented": BEFORE.replace("\n  ", "\n      "),
    "a new case first": BEFORE.replace("  case 0:", "  case 7:\n    return 17;\n  case 0:"),
    "new statements": BEFORE.replace("  if (a &&", '  if (a > 8)\n    return -1;\n  puts("");\n  if (a &&'),
    "another parameter": BEFORE.replace("int b) {", "int b, ...) {"),
    "renamed": BEFORE.replace("judge", "verdict"),
    "reordered": "int judge(int, int);\n" + BEFORE[BEFORE.index("int main"):] + BEFORE[:BEFORE.index("int main")],
}


@pytest.mark.parametrize("name", ["main.c", "main.cpp"])
@pytest.mark.parametrize("edit", EDITS)
def test_only_what_the_tests_have_stopped_doing_is_lost(here, edit, name):
    keep_base(here, BEFORE, "11", "00", "10", name=name)
    source = EDITS[edit]
    record(here, source, "11", "00", "10", flags=["-O2"], name=name)
    same = here.json("cover", "--against", "base", "--max-lost", "0")
    assert same["lost"] == same["gained"] == []
    record(here, source, "00", "20", name=name)
    assert changes(here, source, "lost") == [
        "static int helper(int n) {",
        "return n + 1;",
        "return helper(a);",
        "case 1:",
        "return 11;",
    ]
    assert changes(here, source, "gained") == ["case 2:", "return 12;"]
    assert changes(here, source, "lost", "function") == ["static int helper(int n) {"]
    lost = here.json("cover", "--against", "base")["lost"]
    assert [(each["text"], each.get("outcome")) for each in lost if "text" in each] == [
        ("b", "true"),
        ("a", None),
        ("b", None),
        ("a", "1"),
    ]


def test_a_base_that_has_its_source_tells_apart_lines_that_the_map_cannot(here):
    head = "int sink;\nint main(int n, char **v) {\n  if (n > 1) {\n"
    record(here, head + "    sink = 1;\n    sink = 2;\n  }\n}\n", "x")
    here.footpath("merge", "--with-source", "-o", "base")
    edited = head + "    sink = 0;\n    sink = 1;\n    sink = 3;\n    sink = 2;\n    sink = 4;\n  }\n}\n"
    record(here, edited)
    assert changes(here, edited, "lost") == ["sink = 1;", "sink = 2;"]


def test_a_threshold_counts_what_is_lost_and_the_text_says_where(here):
    keep_base(here, BEFORE, "00", "10")
    record(here, "\n" + BEFORE, "00", "20")
    done = here.footpath("cover", "--against", "base", "--max-lost", "2", status=1)
    assert (
        "Lost: 2 lines and 1 outcome\nmain.c:9:11: `a` is no longer ever `1`\nmain.c:12:1: lines 12-13 no longer run\n"
        in done.stdout
    )
    assert "--max-lost 2 fails: 3 lost" in done.stderr
    here.footpath("cover", "--against", "base", "--max-lost", "3")
    assert "needs --against" in here.footpath("cover", "--max-lost", "3", status=2).stderr


def test_deleted_code_is_not_lost_but_code_that_nothing_uses_any_more_is(here):
    source = "template <class T> T twice(T n) {\n  return n * 2;\n}\nstatic int gone() {\n  return 0;\n}\n" \
             "int main() {\n  return twice(0) + gone();\n}\n"
    keep_base(here, source, name="m.cpp")
    edited = "\ntemplate <class T> T twice(T n) {\n  return n * 2;\n}\nint main() {\n  return 0;\n}\n"
    record(here, edited, name="m.cpp")
    assert changes(here, edited, "lost") == ["template <class T> T twice(T n) {", "return n * 2;"]


def test_a_base_may_be_from_another_folder_but_not_of_another_program(here):
    keep_base(here, BEFORE, "10", name="old/main.c")
    here.run("rm", "-r", "old")
    record(here, BEFORE, "00", name="new/main.c")
    assert changes(here, BEFORE, "lost") == ["case 1:", "return 11;"]
    assert "nowhere does not exist" in here.footpath("cover", "--against", "nowhere", status=2).stderr
    record(here, "int other(void) { return 0; }\nint main(void) { return other(); }")
    assert "none of the code" in here.footpath("cover", "--against", "base", "--function", "other", status=2).stderr


def test_a_test_program_that_stops_running_loses_its_files(here):
    here.build("int main(void) {\n  return 0;\n}\n", name="other.c", output="other")
    here.build(BEFORE)
    here.footpath("run", "-o", "base", "--", "sh", "-c", "./prog && ./other")
    record(here, BEFORE)
    done = here.footpath("cover", "--against", "base", "--max-lost", "0", status=1)
    assert "other.c:1:1: lines 1-2 no longer run" in done.stdout and "no program with it has started" in done.stderr
    (here.path / "other.c").unlink()
    here.footpath("cover", "--against", "base", "--max-lost", "0")


def test_a_threshold_never_passes_when_nothing_was_compared(here):
    keep_base(here, BEFORE)
    assert (
        "nothing to measure"
        in here.footpath("cover", "--against=base", "--max-lost=0", "--exclude-lines=.", status=1).stderr
    )
    record(here, "int main(void) { return 0; }", name="unrelated.c")
    assert "none of the code" in here.footpath("cover", "--against=base", "--max-lost=0", status=2).stderr


def test_constructors_that_share_an_initialiser_are_lost_one_by_one(here):
    header = "extern int g;\nstruct S {\n  int n = g + 1;\n  S(bool x) { g++; }\n  S(int a, int b) {\n" \
             "    g = a + b;\n  }\n};\n"
    here.write("s.h", header)
    keep_base(here, '#include "s.h"\nint g;\nint main() { S(true); S(1, 2); }', name="m.cpp")
    assert here.json("cover")["totals"]["definitions"]["total"] == 3
    record(here, '#include "s.h"\nint g;\nint main() { S(true); }', name="m.cpp")
    assert changes(here, header, "lost") == ["S(int a, int b) {", "g = a + b;"]


def test_a_function_is_followed_to_another_file_but_a_namesake_there_is_new(here):
    helper = "static int init(void) {\n  return 0;\n}\n"
    keep_base(here, helper + "int main(void) { return init(); }")
    here.write("b.c", helper + "int other(void) { return init(); }")
    record(here, helper + "int main(void) { return init(); }", flags=["b.c"])
    assert here.json("cover", "--against", "base")["lost"] == []
    record(here, "int main(void) { return 0; }", flags=["b.c"])
    assert {change["file"] for change in here.json("cover", "--against", "base")["lost"]} == {str(here.path / "b.c")}
