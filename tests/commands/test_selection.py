"""Which tests a change can affect. Every edit is also made and run, so that no failing test can have been left out."""

import difflib
import re
import shlex

import pytest

LIBRARY = """#include "lib.h"
#include <pthread.h>

int sign(int x)
{
    if (x < 0)
        return -1;
    else if (x == 0
             || x == 77)
        return 0;
    return 1;
}

int pick(int kind)
{
    int total = 0;
    switch (kind) {
    case 1: total = 10; break;
    case 2:
        total = 20;
        break;
    }
    if (kind > 5) {
        static const int bonus = 4;
        total += bonus;
        total += LIMIT;
    }
    return total; /* the end */
}

static int build(void)
{
    return 42;
}

int cached(void)
{
    static int value;
    if (!value)
        value = build();
    return value;
}

static int setting;
static void set_up(void) { setting = 8; }

int once(void)
{
    static pthread_once_t flag = PTHREAD_ONCE_INIT;
    pthread_once(&flag, set_up);
    return setting;
}

int early(void)
{
    return 5;
}

int unused(void)
{
    return 6;
}
"""
MAIN = """#include "lib.h"
#include <footpath.h>
#include <stdio.h>
#define TEST(name, ok) do { footpath_test_begin(name); int passed = (ok); footpath_test_end(passed); \\
    if (!passed) puts(name); } while (0)
int main(void)
{
    const int start = early();
    TEST("negative", sign(-5) == -1);
    TEST("zero", sign(0) == 0);
    TEST("positive", sign(5) == 1);
    TEST("one", pick(1) == 10);
    TEST("two", pick(2) == 20);
    TEST("three", pick(3) == 0);
    TEST("big", pick(9) == 7);
    TEST("cached1", cached() > 0);
    TEST("cached2", cached() == 42);
    TEST("once1", once() > 0);
    TEST("once2", once() == 8);
    TEST("global", scale == 2 && start == 5);
}
"""
FILES = {
    "lib.c": LIBRARY,
    "lib.h": "#define LIMIT 3\nextern int scale;\nint sign(int), pick(int), cached(void), once(void), early(void);\n",
    "data.c": "int scale = 2;\n",
    "main.c": MAIN,
    "README.md": "Words.\n",
    "Makefile": "all:\n",
}
ALL = " ".join(re.findall(r'TEST\("(\w+)', MAIN))
SIGNS, PICKS = "negative zero positive", "one two three big"


def record(here, files=FILES):
    for name, text in files.items():
        here.write(name, text)
    here.run("footpath-cc", "-w", "-O2", "main.c", "lib.c", "data.c", "-o", "prog")
    assert here.footpath("run", "--each-test", "--", "./prog").stdout == ""


def diff_of(name, before, after, context=3):
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{name}", f"b/{name}", n=context)
    return "".join(lines)


def chosen(here, diff, *options):
    here.write("change.diff", diff)
    return {test["label"] for test in here.json("tests", "--diff", "change.diff", *options)["tests"]}


EDITS = [
    ("lib.c", "return -1;", "return -2;", "negative"),
    ("lib.c", "x < 0", "x <= 0", SIGNS),
    ("lib.c", "|| x == 77", "&& x == 77", "zero positive"),
    ("lib.c", "        return -1;\n    else if", "        return -1;\n    if", SIGNS),
    ("lib.c", "        return 0;\n", "        x++;\n        return 0;\n", SIGNS),
    ("lib.c", "    return 1;\n", "    if (x == 5) { return 9; }\n    return 1;\n", "positive"),
    ("lib.c", "total = 10;", "total = 11;", "one"),
    ("lib.c", "case 2:", "case 3:", PICKS),
    ("lib.c", "    case 2:\n", "    case 3:\n    case 2:\n", PICKS),
    ("lib.c", "        total = 20;\n", "", "two"),
    ("lib.c", "10; break;", "10;", "one"),
    ("lib.c", "bonus = 4", "bonus = 5", PICKS),
    ("lib.c", "LIMIT;\n", "LIMIT;\n        total++;\n", "big"),
    ("lib.c", "        total += bonus;\n", "        /*\n        total += bonus;\n        */\n", "big"),
    ("lib.c", "        total += LIMIT;\n    }\n", "    }\n        total += LIMIT;\n", PICKS),
    ("lib.c", "/* the end */", "// an end", ""),
    ("lib.c", "int total = 0;", "int total\n        = 0 ;", ""),
    ("lib.c", "return 42;", "return 43;", "cached1 cached2"),
    ("lib.c", "setting = 8;", "setting = 9;", "once1 once2"),
    ("lib.c", "return 5;", "return 4;", ALL),
    ("lib.c", "return 6;", "return 7;", ""),
    ("lib.c", "    return 6;\n", "    return 6;\n}\n\nint more(void)\n{\n    return 7;\n", ALL),
    ("lib.c", "    return 6;\n", "#undef LIMIT\n    return 6;\n", ALL),
    ("lib.c", "static int setting;", "static _Bool setting;", ALL),
    ("lib.c", "static int build(", "static _Bool build(", ALL),
    ("lib.h", "LIMIT 3", "LIMIT 4", ALL),
    ("data.c", "= 2", "= 3", ALL),
    ("main.c", "sign(5) == 1", "sign(5) == 2", ALL),
    ("Makefile", "all", "none", ALL),
    ("README.md", "Words", "More words", ""),
]


def test_each_kind_of_edit_chooses_the_tests_that_it_can_break(here):
    record(here)
    for name, old, new, expected in EDITS:
        edited = FILES[name].replace(old, new)
        assert FILES[name].count(old) == 1, old
        before_editing = chosen(here, diff_of(name, FILES[name], edited))
        here.write(name, edited)
        assert chosen(here, diff_of(name, FILES[name], edited, context=0)) == before_editing, new
        here.run("footpath-cc", "-w", "main.c", "lib.c", "data.c", "-o", "edited")
        assert set(here.run("./edited", env={"FOOTPATH_DATA": "other"}).stdout.split()) <= before_editing, new
        assert before_editing == set(expected.split()), new
        here.write(name, FILES[name])


@pytest.mark.parametrize("save", [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text.rstrip()])
def test_a_file_as_users_save_it_is_placed_the_same(here, save):
    record(here, FILES | {"lib.c": save(LIBRARY)})
    here.run("sh", "-c", "git init -q && git add lib.c")
    here.write("lib.c", save(LIBRARY.replace("return -1;", "return -2;").replace("return 6;\n}", "return 7; }")))
    assert chosen(here, here.run("git", "diff").stdout) == {"negative"}


def test_renamed_and_deleted_files_and_edits_outside_the_diff_choose_all_and_say_why(here):
    record(here)
    here.run("sh", "-c", "git init -q && git add *.c && git -c user.name=a -c user.email=a@b commit -qm first")
    for command, why in ("git mv data.c other.c", "no recorded source"), ("git rm -q data.c", "deleted"):
        here.run("sh", "-c", command)
        assert chosen(here, here.run("git", "diff", "HEAD").stdout) == set(ALL.split())
        assert why in here.footpath("tests", "--diff", "change.diff").stdout
        here.run("git", "reset", "-q", "--hard")
    here.write("data.c", "int scale = 3;\n")
    assert chosen(here, "") == set(ALL.split())


def test_settings_and_include_never_hide_a_change(here):
    record(here)
    here.write("footpath.ini", "[footpath]\nexclude = Makefile;lib.h\n")
    for name, text in ("Makefile", "none:\n"), ("lib.h", "#define MORE\n" + FILES["lib.h"]):
        assert chosen(here, diff_of(name, FILES[name], text), "--include", "lib.c") == set(ALL.split())
    assert chosen(here, diff_of("Makefile", FILES["Makefile"], "none:\n"), "--exclude", "Makefile") == set()


def test_a_diff_of_other_source_is_refused(here):
    record(here)
    for diff in (diff_of("lib.c", LIBRARY.replace("-1", "-7"), LIBRARY.replace("-1", "-8")),
                 diff_of("lib.c", LIBRARY.replace("-1", "-7"), LIBRARY), diff_of("far.c", "a\n", "b\n")):
        here.write("change.diff", diff)
        assert re.search(r"(lib|far)\.c", here.footpath("tests", "--diff", "change.diff", status=2).stderr)


def test_tests_of_an_older_build_are_chosen_until_they_run_again(here):
    here.write("lib.h", "int f(int x)\n{\n    if (x)\n        return 0;\n    return 0;\n}\n")
    source = '#include "lib.h"\nint main(int n, char **v) { return f(n > 1); }\n'
    for labels in ["with", "without"], ["with"]:
        source += "int more%d(void) { return 0; }\n" % len(labels)
        here.build(source)
        for label in labels:
            here.footpath("run", "--label", label, "--", "./prog", *["x"] * (label == "with"))
    text = (here.path / "lib.h").read_text()
    diff = diff_of("lib.h", text, text.replace("0", "1", 1))
    assert chosen(here, diff) == {"with", "without"}
    here.footpath("run", "--label", "without", "--", "./prog")
    assert chosen(here, diff) == {"with"}


CXX = """#include <gtest/gtest.h>
#include <memory>
constexpr int twice(int x) { return 2 * x; }
struct Table { int size; Table() : size{3} { size++; } };
const Table &table() { static auto one = std::make_unique<Table>(); return *one; }
template <class T> T half(T x) { auto cut = [&] { return x / 2; }; return x ? cut() : 0; }
TEST(A, Constant) { char room[twice(2)]; EXPECT_EQ(sizeof room, 4); }
TEST(A, First) { table(); }
TEST(B, Second) { EXPECT_EQ(table().size, 4); }
TEST(B, Half) { EXPECT_EQ(half(4L), 2); }
TEST(B, None) { EXPECT_EQ(half(0), 0); }
"""


def test_cxx_edits_and_a_filter_that_lets_new_tests_run(here):
    here.build(CXX, "-lgtest_main", "-lgtest", name="main.cpp")
    here.footpath("run", "--each-test", "--", "./prog")
    everything = {"A.Constant", "A.First", "B.Second", "B.Half", "B.None"}
    for old, new, expected in [
        ("size++", "size--", {"A.First", "B.Second"}), ("x / 2", "x / 3", {"B.Half"}),
        ("x ? cut", "!x ? cut", {"B.Half", "B.None"}), ("half(0), 0", "half(0), 1", {"B.None"}),
        ("2 * x", "3 * x", everything), ("TEST(A, First)", "TEST(A, New) {}\nTEST(A, First)", everything),
    ]:
        assert chosen(here, diff_of("main.cpp", CXX, CXX.replace(old, new))) == expected, new
    printed = here.footpath("tests", "--diff", "change.diff", "--filter", "gtest").stdout
    assert shlex.split(printed) == ["--gtest_filter=*"]


def test_a_minimal_set_keeps_the_coverage_and_needs_each_of_its_tests(here):
    record(here)

    def covered(labels):
        totals = here.json("cover", "--include", "lib.c", *(f"--run={label}" for label in labels))["totals"]
        return totals["lines"]["covered"], totals["branches"]["covered"]

    labels = [test["label"] for test in here.json("tests", "--minimal", "--include", "lib.c")["tests"]]
    assert covered(labels) == covered(ALL.split()) and len(labels) == 9
    assert all(covered(set(labels) - {label}) != covered(labels) for label in labels)


@pytest.mark.parametrize("arguments, message", [
    ([], "give one of"), (["--at", "lib.c"], "FILE:LINE"), (["--at", "lib.c:2"], "no code"),
    (["--at", "nowhere.c:2"], "nowhere.c"), (["--minimal", "--filter", "ctest"], "no tests of ctest"),
])
def test_bad_questions_are_refused(here, arguments, message):
    record(here)
    assert message in here.footpath("tests", *arguments, status=2).stderr


def test_locate_groups_ties_and_puts_changed_code_first(here):
    steps = "".join(f"int step{n}(int x)\n{{\n    return x + 1;\n}}\n" for n in range(9))
    calls = "".join(f"step{n}(" for n in range(9)) + "0" + ")" * 9
    good = steps + f"int main(int n, char **v) {{ return n > 1 && {calls} != 9; }}\n"
    bad = good.replace("step6(int x)\n{\n    return x + 1", "step6(int x)\n{\n    return x + 2")
    here.build(bad)
    here.footpath("run", "--label", "passes", "--", "./prog")
    here.footpath("run", "--label", "fails", "--", "./prog", "x", status=1)
    assert re.search(r"\d+ suspects tie, in 10 places", here.footpath("locate").stdout)
    assert {suspect["group"] for suspect in here.json("locate")["suspects"] if suspect["score"] == 1} == {1}
    here.write("change.diff", diff_of("main.c", good, bad))
    first, second = here.json("locate", "--diff", "change.diff")["suspects"][:2]
    assert (first["function"], first["changed"], second["group"]) == ("step6", "lines", 2)
    here.write("change.diff", diff_of("main.c", bad, good))
    assert "must end at" in here.footpath("locate", "--diff", "change.diff", status=2).stderr


HIDDEN = """#include <footpath.h>
#include <cstdio>
#define KEPT(name, value) static const int name = value
struct Cache { bool full; int value; int get() { if (!full) { value = 6; full = true; } return value; } } cache;
int late(int n) {
    static int table;
    if (n < 0)
        return 0;
    if (!table)
        table = 7;
    return table;
}
auto half(int n) {
    if (n < 0)
        return 0;
    return n / 2;
}
int kept(int n) {
    if (n)
        goto later;
    KEPT(base, 3);
    return 0;
later:
    return base;
}
struct Copied { Copied() {} Copied(const Copied &) { copies++; } static inline int copies; };
int made(bool calls) {
    Copied copied;
    auto job = [=] {
        return 1;
    };
    return calls ? job() : Copied::copies;
}
int worked_out(int n) {
    auto twice = [](int k) {
        return 2 * k;
    };
    constexpr int four = twice(2);
    return n ? twice(n) : four;
}
#define TEST(name, ok) do { footpath_test_begin(name); if (!(ok)) puts(name); footpath_test_end(true); } while (0)
int main() {
    TEST("early", late(-1) == 0); TEST("fills", late(1) > 0); TEST("reads", late(1) == 7);
    TEST("member1", cache.get() > 0); TEST("member2", cache.get() == 6);
    TEST("size", sizeof half(1) == 4); TEST("half", half(-1) == 0);
    TEST("zero", kept(0) == 0); TEST("base", kept(1) == 3);
    TEST("made", made(false) == 0); TEST("called", made(true) == 1);
    TEST("four", worked_out(0) == 4); TEST("twice", worked_out(1) > 0);
}
"""


def test_a_change_that_acts_without_being_run_chooses_the_tests_that_it_breaks(here):
    here.build(HIDDEN, "-std=c++17", name="main.cpp")
    here.footpath("run", "--each-test", "--", "./prog")
    for old, new, broken in [
        ("table = 7", "table = 8", "reads"),
        ("value = 6", "value = 5", "member2"),
        ("return 0;\n    return n / 2;", "return 0L;\n    return n / 2L;", "size"),
        ("base, 3", "base, 4", "base"),
        ("        return 1;", "        return (void)copied, 1;", "made"),
        ("2 * k", "3 * k", "four"),
    ]:
        edited = HIDDEN.replace(old, new)
        found = chosen(here, diff_of("main.cpp", HIDDEN, edited))
        here.write("edited.cpp", edited)
        here.run("footpath-c++", "-w", "-std=c++17", "edited.cpp", "-o", "edited")
        assert here.run("./edited", env={"FOOTPATH_DATA": "other"}).stdout.split() == [broken]
        assert broken in found and ("early" not in found or broken == "size"), new


def test_ctest_has_fixtures_and_tests_that_it_does_not_come_to(here):
    main = """int value(int n) {\n  if (n == 1)\n    return 0;\n  return n == 2;\n}
        int main(int n, char **words) { return value(n); }\n"""
    here.write("main.c", main)
    here.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.25)\nproject(p C)\nenable_testing()
        add_executable(p main.c)\nadd_test(NAME make COMMAND p)\nadd_test(NAME use COMMAND p a b)
        set_tests_properties(make PROPERTIES FIXTURES_SETUP made)
        set_tests_properties(use PROPERTIES FIXTURES_REQUIRED made)
        add_test(NAME fails COMMAND p a)\nadd_test(NAME last COMMAND p a b)""")
    here.run("sh", "-ec", "CC=footpath-cc cmake -S . -B build; cmake --build build")
    here.footpath("run", "--each-test", "--", "ctest", "--test-dir", "build", "--stop-on-failure", status=8)
    assert "use" in chosen(here, diff_of("main.c", main, main.replace("return 0", "return 1")))
    assert "last" in chosen(here, diff_of("main.c", main, main.replace("n == 2", "n == 3")))
