"""What is particular to footpath-gcc. Much of the other files runs with it too."""

import json
import os
import re
import shutil

import pytest
from conftest import ROOT, steps

GCC = os.environ.get("FOOTPATH_GCC", "gcc")
GXX = "g++".join(GCC.rsplit("gcc", 1))


def build(here, source, *flags, name="main.c"):
    here.write(name, source)
    return here.run("footpath-gcc" if name.endswith(".c") else "footpath-g++", "-o", "prog", name, *flags)


def test_gccs_own_extensions_are_counted(here, level):
    build(here, """
    #include <stdlib.h>
    #define LARGER(a, b) ({ __auto_type x = (a); __auto_type y = (b); x > y ? x : y; })
    static int released;
    static void release(int *held) {
      released += *held; //=4
    }
    static int apply(int (*function)(int), int n) { return function(n); }
    static int outer(int limit) {
      __label__ out;
      int total = 0;
      int inner(int n) {
        if (n > limit)
          goto out; //=1
        return total += n; //=3
      }
      for (int i = 0; i < 9; i++)
        apply(inner, i); //=4
      abort(); //=0
    out:
      return total; //=1
    }
    int main(void) {
      int sum = ({
        int own = outer(2); //=1
        own + 1; //=1
      });
      for (int i = 0; i < 4; i++) {
        int held __attribute__((cleanup(release))) = LARGER(i, 1); //=4
        if (i & 1)
          continue; //=2
        sum += i ?: 10; //=2
      }
      return sum != 16 || released != 7; //=1
    }""", level, "-w", "-Wl,-z,execstack")
    here.run("./prog")
    here.assert_marked_counts()
    decisions = {text for path in here.functions()["main"]["paths"] for text, _ in steps(path)}
    assert decisions == {"i < 4", "LARGER: x > y", "i & 1", "i", "sum != 16", "released != 7"}


LIBRARY = """
inline int sign(int n) {
    if (n < 0)
        return -1; //=2
    for (int i = 0; i < n; i++)
        n--; //=3
    return n > 0; //=3
}
"""


def test_objects_of_both_compilers_link_and_a_shared_function_is_reported_once(here, level):
    here.write("sign.h", LIBRARY.replace("inline", "static inline"))
    here.write("a.cpp", '#include "sign.h"\nint a() { return sign(-1) + sign(3); }')
    here.write("b.cpp", '#include "sign.h"\nint a(); int main() { a(), sign(-2), sign(0), sign(1); }')
    here.run("footpath-c++", level, "-c", "a.cpp")
    here.run("footpath-g++", level, "-fPIE", "-c", "b.cpp")
    for linker in "footpath-c++", "footpath-g++":
        here.footpath("reset")
        here.run(linker, "a.o", "b.o", "-o", "prog")
        here.run("./prog")
        here.assert_marked_counts("sign.h")
        sign = here.functions()["sign(int)"]
        assert sign["calls"] == 5 and "variant" not in sign
        assert sum(path["count"] for path in sign["paths"] if steps(path) == [("n < 0", "true")]) == 2


@pytest.mark.parametrize("flags", ["-O2 -flto", "-O2 -flto -ffat-lto-objects", "-Os -fPIC",
                                   "-O2 -g -ffunction-sections -Wl,--gc-sections",
                                   "-Og -g", "-O3 -pipe", "-O2 -save-temps", "-O2 --coverage", "-O2 -MD"])
def test_other_ways_to_build_count_the_same(here, flags):
    here.write("sign.h", LIBRARY)
    here.write("a.cpp", '#include "sign.h"\nint a() { return sign(-1) + sign(3); }')
    build(here, '#include "sign.h"\nint a(); int main() { a(), sign(-2), sign(0), sign(1); }', "a.cpp", *flags.split(),
          name="b.cpp")
    here.run("./prog")
    here.assert_marked_counts("sign.h")


def test_a_precompiled_header_is_counted(here):
    here.write("sign.h", LIBRARY)
    here.run("footpath-g++", "-x", "c++-header", "sign.h")
    source = '#include "sign.h"\nint main() { sign(-1), sign(3), sign(-2), sign(0), sign(1); }'
    assert build(here, source, "-Winvalid-pch", "-Werror", name="main.cpp").stderr == ""
    here.run("./prog")
    here.assert_marked_counts("sign.h")


def test_ccache_reuses_objects_and_sees_the_wrappers_flags(here):
    here.write("main.c", "int main(int n, char **words) { return n > 1 ? 1 : 0; }")
    cache = {"CCACHE_DIR": str(here.path / "cache")}
    objects = []
    for flags in [], [], ["--footpath-mode=edges"]:
        here.run("ccache", "footpath-gcc", "-c", "main.c", *flags, env=cache)
        objects.append((here.path / "main.o").read_bytes())
    assert objects[0] == objects[1] != objects[2] and b"footpath2_register" in objects[0]
    assert re.search(r"_cache_hit\t1", here.run("ccache", "--print-stats", env=cache).stdout)


WARNED = """
int f(int a, unsigned b, int *p) {
  int unset, unused;
  if (a = 1) a++;
  if (a < b || a && b) a++;
  if (!a == 3) a++;
  if (a)
    a++;
    b++;
  switch (a) { case 1: a++; case 2: case 3: a--; }
  if (b) unset = a;
  if (&a) a = 1 / 0;
  return a ? unset : p == 0;
}
int g(int a) { if (a) return 1; }
"""


@pytest.mark.parametrize("language", ["c", "c++"])
def test_warnings_and_errors_are_those_of_the_plain_build(here, level, language):
    here.write("main.c", WARNED)
    flags = level, "-Wall", "-Wextra", "-c", "-x", language, "main.c"
    for more, status in ([], 0), (["-Werror"], 1), (["-Dreturn=retrun"], 1):
        wanted = here.run(GCC, *flags, *more, status=status).stderr
        assert here.run("footpath-gcc", *flags, *more, status=status).stderr == wanted and wanted.count("main.c:") > 8


def test_what_needs_llvm_says_so(here):
    build(here, "int main(int n, char **words) { return n > 1; }")
    for flag in "--footpath-mode=trace", "--footpath-mode=memory", "--footpath-callees":
        said = here.run("footpath-gcc", flag, "main.c", status=2).stderr
        assert f"{flag} needs LLVM" in said and "footpath-cc" in said
    here.run("./prog")
    said = here.footpath("solve", "prog", status=2).stderr
    assert "LLVM" in said and "footpath-cc" in said


def test_a_gcc_that_it_was_not_built_for_is_named(here):
    own = here.path / "lib/some-target/99"
    own.mkdir(parents=True)
    (own / "cc1").symlink_to(shutil.which("true"))
    here.write("main.c", "int main(void) {}")
    said = here.run("footpath-gcc", f"-B{own}", "-c", "main.c", status=1).stderr
    assert "not built for GCC 99 for some-target" in said and "scripts/build gcc=" in said


def test_an_installation_can_be_moved(here):
    here.run("cmake", "--install", ROOT / "build", "--prefix", here.path / "some, where")
    here.write("main.c", "int main(void) {\n  return 0; //=1\n}")
    here.run(here.path / "some, where/bin/footpath-gcc", "main.c", "-o", "prog")
    assert "some, where" in here.run("ldd", "prog").stdout
    here.run("./prog")
    here.assert_marked_counts()


def test_templates_and_the_loops_that_gcc_makes_or_rewrites(here, level):
    build(here, """
    #include <vector>
    struct Item { Item() {} ~Item() {} };
    template <class T> constexpr T twice(T n) {
      return n + n; //=1
    }
    template <class T> T first(T n, bool is_left) {
      Item row[3]; //=1
      T left[1] = {n}, right[1] = {};
      const T *chosen = is_left ? left : right;
      while (T rest = n--)
        right[0] += rest; //=2
      for (T each : std::vector<T>{1, 2, 3})
        right[0] += each; //=3
      return *chosen;
    }
    int main(int n, char **) { return first(twice(n), true) - 2; }""", level, "-std=c++11", name="main.cpp")
    here.run("./prog")
    here.assert_marked_counts("main.cpp")
    paths = here.functions()["first<int>(int, bool)"]["paths"]
    assert {text for path in paths for text, _ in steps(path)} >= {"is_left", "T rest = n--"}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_builtin_return_is_a_return(here, level):
    here.write("main.c", """int add(int a, double b) { return a + b; } //=2
        int forward(int a, double b) {
          __builtin_return(__builtin_apply((void (*)())add, __builtin_apply_args(), 64)); //=2
        }
        int main(void) { return forward(3, 4.0) - forward(4, 3.0); } //=1
        """)
    here.run("footpath-gcc", level, "main.c")
    here.run("./a.out")
    here.assert_marked_counts("main.c")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_constant_variable_is_no_decision(here, level):
    here.write("main.c", """static const int on = 5, least = -9;
        int main(int n, char **words) { return n > 1 && on && (n != 7) >= least && (n = on); }""")
    here.run("footpath-gcc", level, "main.c")
    here.run("./a.out")
    assert here.footpath("export", "lcov", "-o", "-").stdout.count("BRDA") == 2


CONVERSIONS = """#include <cassert>
struct Flag { int on; explicit operator bool() const { return on; } };
struct Handle { int *to; operator int *() const { return to; } };
struct Left { int a; }; struct Right { int b; }; struct Both : Left, Right {};
#define BOTH(a, b) (a && b)
Flag made(int on) { return {on}; }
template <class T> bool holds(T &to, int n) { return to && n > 1; }
int main(int n, char **) {
    Flag yes{1}, no{0}, flags[] = {{1}, {0}};
    Handle some{&n}, none{nullptr};
    Both both, *whole = &both;
    Right *part = whole;
    assert(part == whole);
    int sum = yes && no;
    sum += no || yes;
    sum += yes && made(n) && no;
    sum += made(0) || n > 1 || flags[n];
    sum += (no || yes) && flags[n - 1];
    sum += !(none || some);
    sum += some && some != none;
    sum += BOTH(yes, no) + holds(whole, n);
    return sum - 3;
}
"""


FIRST_VALUES = """
#define MIN(a, b) ((a) < (b) ? (a) : (b))
struct Point { int x, y; };
template <class T> T clamped(T a) {
    bool fits = a > 0 && a < 4;
    T most = a > 3 ? 3 : a;
    return fits + most;
}
int f(int a, int b, Point *p) {
    int size = a > 0 ? a : -a;
    long more = 1 + (0 >= a ? -a : a);
    bool both = a > 0 && b > 0;
    bool either = a == 1 || a == 2;
    unsigned long least = 2UL + (b < a ? b : a);
    int few = MIN(a, 3);
    long nearer = 1L + MIN(p->y, p->x);
    int two = 2 <= a ? 2 : a;
    int neither = !(a > 0 && b > 0) ? 3 : 4;
    Point q = {a < 2 ? a : 2, a && b};
    return size + more + both + either + least + few + nearer + two + neither + q.x + clamped(a);
}
int main() {
    for (int i = 0; i < 24; i++) {
        Point p = {i % 8 - 1, i / 8};
        f(p.x, p.y, &p);
    }
}
"""


def branches_by_compiler(here, level):
    branches = []
    for wrapper in "footpath-c++", "footpath-g++":
        here.run(wrapper, level, "main.cpp")
        here.run("./a.out")
        branches.append(re.findall("BRDA:.*", here.footpath("export", "lcov", "-o", "-").stdout))
        here.footpath("reset")
    return branches


def test_decisions_in_first_values_are_as_with_clang(here, level):
    here.write("main.cpp", FIRST_VALUES)
    branches = branches_by_compiler(here, level)
    assert branches[0] == branches[1] and len(branches[0]) == 38


SWAPPED_ARMS = [
    "n > 1 ? 7 : x", "n > 100 ? 100 : (int)wide", "n == 3 ? 0 : n + 1", "!n ? 4 : x", "node ? 4 : x",
    "!(n > 1) ? 3 : x",
    "n > 1 ? ZERO : FIELD", "PICK(n > 1, 3, here.value)", "n > 1 ? x : x + 1", "n > 1 ? x + 1 : x", "n > 1 ? x : one()",
    "n > 1 ? (int)sizeof(x) : x", "n & 4 ? 8 : x", "!one() ? x : one()", "here.flag ? 4 : x", "!here.flag ? one() : -x",
    "*(n > 1 ? \"a\" : text)", "1 + (n == 1 ? 2 : x)", "n > 5 ? 1 : n > 1 ? 9 : x", "n > 1 ? x : 7"]


def test_a_choice_in_a_first_value_is_counted_the_right_way_round(here, level):
    here.write("main.cpp", """
#define ZERO 0
#define FIELD (here.value)
#define PICK(c, a, b) ((c) ? (a) : (b))
struct Node { bool flag; int value; };
int one() { return 1; }
void f(int n, int x, long wide, Node here, Node *node, const char *text) {
""" + "".join(f"    int v{i} = {value};\n" for i, value in enumerate(SWAPPED_ARMS)) + """}
int main() { for (int i = 0; i < 7; i++) f(i, i, i, {i == 2, i}, nullptr, "b"); }
""")
    branches = branches_by_compiler(here, level)
    assert branches[0] == branches[1] and len(branches[0]) == 2 * (len(SWAPPED_ARMS) + 2)


def test_an_argument_is_as_constant_in_a_first_value_as_without_footpath(here):
    here.write("main.cpp", """
#define IS_KNOWN(x) __builtin_constant_p(x)
#ifdef __builtin_constant_p
#error it is no macro
#endif
static inline int direct(int n) { int known = __builtin_constant_p(n); return known; }
template <class T> static inline int by_macro(T n)
{
    int known = IS_KNOWN(n);
    return known;
}
struct Member { int value; Member(int n) : value{n} {
    int known = IS_KNOWN(n); value = known; } };
int main() { return direct(3) + by_macro(3) + Member(3).value != 3; }
""")
    here.run("footpath-g++", "-O2", "main.cpp")
    assert here.run("./a.out").returncode == 0


def test_an_unused_member_that_both_compilers_saw_is_listed_once(here):
    here.write("main.cpp", "struct S { int v; int unused() const { return v; } };\nint main() {}\n")
    for wrapper in "footpath-c++", "footpath-g++":
        here.run(wrapper, "main.cpp")
        here.run("./a.out")
    assert json.loads(here.footpath("cover", "--json").stdout)["totals"]["paths"]["total"] == "2"


def test_operands_that_a_conversion_operator_tests_are_as_with_clang(here):
    here.write("main.cpp", CONVERSIONS)
    missing = []
    for wrapper in "footpath-c++", "footpath-g++":
        here.run(wrapper, "-O2", "main.cpp")
        here.run("./a.out")
        missing.append(here.footpath("cover", "--missing").stdout)
        here.footpath("reset")
    assert missing[0] == missing[1] and "`made(n)` was never false" in missing[0]


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -g", "-O0 -xc++", "-O2 -g -xc++"])
@pytest.mark.parametrize("before", [
    "#pragma GCC push_options\n#pragma GCC pop_options",
    '#pragma GCC optimize ("no-ipa-pure-const")',
    '__attribute__((optimize("O1")))'])
def test_options_that_the_source_sets_lose_no_statement(here, flags, before):
    here.write("main.c", before + """
        static int first(int n) {
          for (int i = 0; i < n; i++)
            if (i == 2) //=3
              break; //=1
          n++; //=1
          return n; //=1
        }
        int main(void) {
          int n = first(5); //=1
          return n - 6; //=1
        }
        """)
    here.run("footpath-gcc", *flags.split(), "main.c")
    here.run("./a.out")
    here.assert_marked_counts("main.c")
