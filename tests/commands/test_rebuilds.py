"""Edit, rebuild, run and report, all in one folder."""

import os
import re

from conftest import GCC, OPENMP, needs_clang

SOURCE = """\
#include <assert.h>
#include "limit.h"
int edited(int n) { return n + 1; }
int kept(int n) { assert(n < 100); return n; }
int bounded(int n) { return n < LIMIT; }
int main(void) { edited(1); kept(1); bounded(1); }
"""


def rebuild(here, source, *flags, limit=5, output="prog"):
    here.write("limit.h", f"#define LIMIT {limit}\n")
    here.build(source, *flags, output=output)
    here.clock = getattr(here, "clock", 1_000_000_000) + 10
    os.utime(here.path / output, (here.clock, here.clock))
    here.run(f"./{output}")
    report = here.json("report", "--all")
    return sorted((f["name"], f["calls"]) for f in report["functions"]), [f["name"] for f in report["set_aside"]]


def test_an_edited_function_starts_again_and_the_others_keep_their_counts(here):
    rebuild(here, SOURCE)
    calls, set_aside = rebuild(here, "// moved down\n\n" + SOURCE.replace("n + 1", "n + 2"))
    assert (calls, set_aside) == ([("bounded", 2), ("edited", 1), ("kept", 2), ("main", 2)], ["edited"])
    assert here.functions()["kept"]["line"] == 6
    assert "changed since: edited." in here.footpath("report").stdout


def test_undoing_an_edit_brings_its_counts_back(here):
    rebuild(here, SOURCE)
    rebuild(here, SOURCE.replace("n + 1", "n ? 1 : 2"))
    assert rebuild(here, SOURCE) == ([("bounded", 3), ("edited", 2), ("kept", 3), ("main", 3)], ["edited"])


def test_a_changed_macro_is_an_edit_a_flag_is_a_configuration_and_a_level_is_neither(here):
    rebuild(here, SOURCE)
    assert rebuild(here, SOURCE, "-O2", "-g")[1] == []
    assert rebuild(here, SOURCE, limit=6)[1] == ["bounded"]
    calls, set_aside = rebuild(here, SOURCE, "-DNDEBUG", limit=6)
    assert set_aside == ["bounded"] and [count for name, count in calls if name == "kept"] == [1, 3]


def test_a_deleted_function_goes_and_an_old_program_brings_nothing_back(here):
    rebuild(here, SOURCE, output="old")
    rebuild(here, SOURCE.replace("edited(1);", "").replace("int edited(int n) { return n + 1; }", ""))
    here.run("./old")
    assert {name: f["calls"] for name, f in here.functions("--all").items()} == {"kept": 3, "bounded": 3, "main": 1}


def test_two_programs_built_with_different_flags_both_stand(here):
    rebuild(here, SOURCE, output="checked")
    calls, set_aside = rebuild(here, SOURCE, "-DNDEBUG")
    assert (calls, set_aside) == ([("bounded", 2), ("edited", 2), ("kept", 1), ("kept", 1), ("main", 2)], [])


EDITS = """\
#include <stdio.h>
#define QUOTE(x) #x
#define LINE_TEXT(x) QUOTE(x)
#define JOIN(a, b) a##b
#define UNIQUE(a, b) JOIN(a, b)
typedef [[short|long]] number;
const int limit = [[1|2]];
constexpr bool is_big() { return [[true|false]]; }
struct Flags { unsigned mode : [[2|3]]; int first, second; };
struct Error {}; struct Other {};
namespace a { int f(int) { return 1; } } namespace b { int f(int) { return 2; } }
int scaled(int n, int by = [[2|3]]) { return n * by; }
int release(int *) { return 0; } int keep(int *) { return 0; }
template <class T> int pattern(T n) { return n [[+|-]] 1; }

int alias(int n) { number m = n; return m; }
int constant(int n) { return n < limit; }
int chosen() { if (is_big()) return 1; else return 2; }
int width(Flags flags) { return flags.mode; }
int by_default() { return scaled(1); }
int used_name() { using [[a|b]]::f; return f(0); }
int braces(int n) { [[if (n) { n++; n++; }|if (n) n++; n++;]] return n; }
int handler() { try { return scaled(1, 1); } catch ([[Error|Other]] &) { return 0; } }
int attribute() { __attribute__((cleanup([[release|keep]]))) int n = 0; return n; }
int designator() { Flags flags = {.[[first|second]] = 1}; return flags.first; }
int capture(int n) { [ [[&|=]] ]() mutable { n++; }(); return n; }
int pasted() { return JOIN([[1|2]], u); }
int head() { int n = 0; for (int i = [[0|1]]; i < 3; i++) n++; return n; }
int region() { int n = 0;
#pragma omp parallel num_threads(1)
    { int by = [[1|2]]; n += by; }
    return n;
}
struct Member { int x, y; Member() : [[x|y]](1) {} };
int global = scaled([[1|2]], 1);
struct Pair { int [[a, b|b, a]]; };
int field_order() { Pair pair = {1, 0}; return pair.a; }
[[struct|union]] Both { int a, b; } both;
int overlap() { return both.b; }
struct Item { char bytes[ [[1|2]] ]; } items[2];
void *stride(Item *item) { return item + 1; }
enum class Small : [[char|int]] {};
int underlying(int n) { return (int)(Small)n; }
static const int table[] = {[[0, 1|1, 0]]};
int lookup(int n) { return table[n]; }
constexpr const char *word = "[[ab|ba]]";
int letter(int n) { return word[n]; }
constexpr Flags made() { return {0, [[1|2]], 0}; }
constexpr Flags ready = made();
int worked_out() { return ready.first; }
const long double large = [[1|2]].0L;
int wide() { return large > 1; }
int labelled(int) __asm__("[[abs|toupper]]");
int renamed() { return labelled(1); }

int moved() { int UNIQUE(at, __LINE__) = __LINE__; puts(__FILE__ ":" LINE_TEXT(__LINE__)); return __COUNTER__; }
int main(int n, char **) {
    if (n > 1)
        return 0;
    Member member;
    alias(1), constant(1), chosen(), width({}), by_default(), used_name(), braces(1), handler(), attribute();
    designator(), capture(1), pasted(), head(), region(), pattern(1), moved();
    field_order(), overlap(), stride(items), underlying(1), lookup(1), letter(1), worked_out(), wide(), renamed();
}
"""


def test_no_kind_of_edit_keeps_its_old_counts_and_a_move_does(here):
    for version, arguments in (r"\1", []), (r"\2", ["call nothing"]):
        source = "// moved\n" * 100 * len(arguments) + re.sub(r"\[\[(.*?)\|(.*?)\]\]", version, EDITS)
        # GCC does not say which parts of a string __LINE__ has made.
        source = source.replace(" LINE_TEXT(__LINE__)", "") if GCC else source
        here.build(source, "-std=c++20", *OPENMP, name="main.cpp")
        here.run("./prog", *arguments)
    calls = {name.partition("(")[0]: function["calls"] for name, function in here.functions().items()}
    # GCC has one function for all of a file's globals.
    calls = {"global" if name.startswith("__static_init") else name: count for name, count in calls.items()}
    assert {name for name in calls if "operator" not in name and "$_" not in name and name != "capture"} == {
        "main", "moved", "scaled", "global", "release", "a::f"}
    assert calls["global"] == calls["moved"] == 1


def test_a_warning_flag_is_no_edit(here):
    source = """#include <string.h>
        int main(int n, char **words) {
            const char *name = n > 1 ? "some" : "none";
            return strncmp(name, "none", sizeof("none")) + "abc"[n] - 'b' + !strchr(__func__, 'm');
        }"""
    here.profile(source)
    here.run("footpath-cc", "-Wall", "-Wwrite-strings", "main.c", "-o", "prog")
    here.run("./prog")
    assert here.functions()["main"]["calls"] == 2


def test_a_changed_system_header_is_an_edit(here):
    for body in "x + 1", "100 / x":
        here.write("system/step.h", f"#define STEP(x) {body}\n")
        here.build("#include <step.h>\nint f(int x) { return STEP(x); }\nint main(int n, char **v) { n > 1 && f(n); }",
                   "-isystem", "system")
        here.run("./prog", *["call"] * (body == "x + 1"))
    report = here.json("report", "--all")
    assert [f["name"] for f in report["set_aside"]] == ["f"] and here.functions("--all")["f"]["calls"] == 0


def test_a_generated_source_that_make_has_removed_stays_in_the_total(here):
    here.write("parse.c", "int parse(int n) { return n; }\n")
    here.build("int main(void) { return 0; }", "parse.c", output="first")
    (here.path / "parse.c").unlink()
    here.run("./first")
    here.build("int main(void) { return 0; }", name="other.c", output="second")
    here.run("./second")
    assert here.lcov()[str(here.path / "parse.c")]["lines"] == {1: 0}


@needs_clang
def test_two_sources_with_one_name_in_one_program_are_refused(here):
    for name in "ab":
        here.write(f"{name}/util.c", f"int {name}(void) {{ return 0; }}\n")
        here.run("sh", "-c", f"cd {name} && footpath-cc -ffile-compilation-dir=. -c util.c")
    here.profile("int a(void); int main(void) { return a(); }", "a/util.o", "b/util.o")
    assert "two different sources that are both named" in here.footpath("cover", status=2).stderr


def test_the_newest_build_is_the_one_of_the_source_after_a_copy(here):
    rebuild(here, SOURCE, output="old")
    here.build(SOURCE.replace("edited", "renamed"))
    here.run("./prog")
    here.run("cp", "old", "copy")
    here.run("./copy")
    assert set(here.functions()) == {"renamed", "kept", "bounded", "main"}


def test_the_same_source_in_two_folders_is_one_file_or_the_command_says_why_not(here):
    for folder in "one", "two":
        here.build("int main(void) { return 0; }", name=f"{folder}/src/main.c", output=f"{folder}/prog")
        here.run(f"{folder}/prog")
    advice = re.search(r"built in two folders.*\n *--remap (\S+) makes them one", here.footpath("cover").stderr)
    (file,) = here.lcov("--remap", advice[1]).values()
    assert file["functions"] == {"main": 2}
