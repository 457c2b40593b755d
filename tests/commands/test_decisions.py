"""What counts as a decision and as a path."""

from conftest import OPENMP, steps

EVEN_NUMBERS = """\
int add_even_numbers(int n) {
  int sum = 0;
  for (int j = 1; j <= n; j += 1) {
    if ((j % 2) == 0) {
      sum += j;
    }
  }
  return sum;
}
int main(void) { return add_even_numbers(3) != 2; }
"""


def test_the_even_numbers_function_runs_four_of_six_paths_once_each(here, level):
    function = here.profile(EVEN_NUMBERS, level)["add_even_numbers"]
    assert (function["potential_paths"], function["calls"], function["line"]) == ("6", 1, 1)
    assert sorted((path["start"], path["end"], path["count"], steps(path)) for path in function["paths"]) == [
        ("entry", "loop", 1, [("j <= n", "true"), ("(j % 2) == 0", "false")]),
        ("loop", "loop", 1, [("j <= n", "true"), ("(j % 2) == 0", "false")]),
        ("loop", "loop", 1, [("j <= n", "true"), ("(j % 2) == 0", "true")]),
        ("loop", "return", 1, [("j <= n", "false")]),
    ]
    assert function["paths"][0]["decisions"][0] == {"line": 3, "column": 19, "text": "j <= n", "outcome": "true"}


def potential_paths(here, source, *flags, name="main.c"):
    here.profile(source + "\nint main(void) { return 0; }\n", *flags, name=name)
    return {f["name"].split("(")[0]: int(f["potential_paths"]) for f in here.json("report", "--all")["functions"]}


def test_only_the_users_decisions_multiply_paths_in_c(here, level):
    source = """
    #include <assert.h>
    #include <ctype.h>
    #include <stdarg.h>
    #include <sys/param.h>
    #include <sys/select.h>
    #define likely(x) __builtin_expect(!!(x), 1)
    void release(int *p) {}
    int operands(int a, int b, int c, int d) { if ((a || b) && (c || d)) return 1; else return 2; }
    int counting(int x, int y, int z) {
      int count = 0;
      if (x > 0) count++;
      if (y > 0) count++;
      if (z > 0) count++;
      if (count == 3) return 1;
      return 0;
    }
    int as_value(int a, int b) { return a && b; }
    int in_loop(int a, int b) { while (a && b) a--; return a; }
    int selected(int a) { return a ? 1 : 5; }
    int elvis(int a) { return a ?: 4; }
    int hinted(int a, int b) { if (likely(a && b)) return 1; return 0; }
    int constant(int a) { do { a++; } while (0); if (sizeof a > 1) a++; return __builtin_constant_p(a) ? 1 : a; }
    int variadic(int n, ...) { va_list v; va_start(v, n); n = va_arg(v, int); va_end(v); return n; }
    int system_macros(int a, int b) { fd_set s; FD_ZERO(&s); return MAX(a, b) + tolower(a) + isspace(b); }
    int asserted(int a) { assert(a > 0); return a; }
    int scopes(int a) { { int x __attribute__((cleanup(release))) = a; if (x) return 1; }
      { int y = a; if (y) return 2; } return 3; }
    """
    assert potential_paths(here, source, level) == {
        "operands": 7, "counting": 16, "as_value": 3, "in_loop": 6,
        "selected": 2, "elvis": 2, "hinted": 3, "constant": 1,
        "variadic": 1, "system_macros": 1, "asserted": 2, "scopes": 3, "release": 1, "main": 1,
    }


def test_only_the_users_decisions_multiply_paths_in_cxx(here, level):
    source = """
    #include <string>
    struct Base { virtual ~Base() {} };
    struct Derived : Base { std::string text; ~Derived() {} };
    int guarded() { static std::string text("x"); return text.size(); }
    void deleted(Base *p, Derived *many) { delete p; delete[] many; }
    void *cast(Base *p) { Derived row[3]; return dynamic_cast<Derived *>(p); }
    int destructors(int a, int b) { std::string x; if (a) return 1; std::string y; if (b) return 2; return 3; }
    int temporaries(int a) { if (a && std::string("x").empty()) return 1; return 0; }
    std::string named_result(int a) { std::string result; if (a) result = "x"; return result; }
    int caught(int a) { try { return std::stoi("1"); } catch (...) { return a ? 1 : 2; } }
    constexpr int folded(int n) { return n < 2 ? 1 : n * folded(n - 1); }
    static_assert(folded(5) == 120);
    int uses_folded(int n) { if (folded(3) == 6) return folded(n); return 0; }
    """
    found = potential_paths(here, source, level, "-fsanitize=undefined", name="main.cpp")
    assert found.items() >= {
        "guarded": 1, "deleted": 1, "cast": 1, "destructors": 3, "temporaries": 3, "named_result": 2, "caught": 3,
        "folded": 2, "uses_folded": 1, "Derived::~Derived": 1,
    }.items()
    assert not any(name.startswith("std::") for name in found)


def test_text_and_outcome_are_as_the_user_wrote_them(here, level):
    source = """\
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
enum { RED = 7 };
int f(int *p, int n, unsigned char c) {
  if (!p &&
      n /* why */
        > 1) n++;
  n = LARGER(n, 2);
  switch (c) { case 1: case RED: n++; break; case 100 ... 250: n--; }
  static void *const labels[] = {&&add, &&done};
  goto *labels[c & 1];
add: n++;
done: return n;
}
int main(void) { f(0, 5, 7); f(0, 5, 200); f(0, 5, 2); }
"""
    paths = sorted(here.profile(source, level)["f"]["paths"], key=steps)
    common = [("!p", "true"), ("n > 1", "true"), ("LARGER: n > 2", "true")]
    assert [steps(path) for path in paths] == [
        common + [("c", "100 ... 250"), ("labels[c & 1]", "add")],
        common + [("c", "7"), ("labels[c & 1]", "done")],
        common + [("c", "default"), ("labels[c & 1]", "add")],
    ]
    assert [(d["line"], d["column"]) for d in paths[0]["decisions"][:3]] == [(4, 7), (5, 7), (7, 7)]
    assert paths[1]["decisions"][3]["label"] == "RED"


def many_ifs(count):
    tests = "".join(f"if (n % {i + 2} == 0) found += note({i});\n" for i in range(count))
    return f"""int note(int i) {{ return i; }}
    int f(int n) {{ int found = 0;\n{tests}return found; }}
    int main(void) {{ for (int n = 1; n <= 3000; n++) f(n); }}"""


def test_a_function_is_cut_only_past_64_bits(here, level):
    for count, is_cut in (20, False), (64, False), (65, True), (150, True):
        function = here.profile(many_ifs(count), level)["f"]
        assert function["potential_paths"] == str(2**count)
        assert any(path["end"] == "cut" for path in function["paths"]) == is_cut
        for divisor in range(2, count + 2):
            taken = (f"n % {divisor} == 0", "true")
            assert sum(path["count"] for path in function["paths"] if taken in steps(path)) == 3000 // divisor


def test_a_function_in_many_objects_is_reported_once_and_namesakes_stay_apart(here, level):
    here.write("both.h", "template <class T> T twice(T x) { return x + x; }\nstatic int variant() { return VALUE; }\n")
    for name, value in ("a", 1), ("b", 2):
        here.write(f"{name}.cpp", f"""#define VALUE {value}\n#include "both.h"
            static int own() {{ return 0; }}\nint {name}() {{ return twice(1) + variant() + own(); }}""")
    here.build("int a(), b(); int main() { a(); b(); b(); }", level, "a.cpp", "b.cpp", name="main.cpp")
    here.run("./prog")
    calls = sorted((f["name"], f["calls"]) for f in here.json("report")["functions"] if f["name"][0] in "tvo")
    assert calls == [("own()", 1), ("own()", 2), ("twice<int>(int)", 3), ("variant()", 1), ("variant()", 2)]


def test_statements_in_a_macros_arguments_count_as_they_would_outside(here, level):
    here.profile("""
    #define SAME(x) x
    #define TWICE(x) { x x }
    #define DOUBLE(x) ((x) + (x))
    #define WRAP(x) do { x } while (0)
    int main(int n, char **argv) {
      SAME( //=1
        if (n > 5) { //=1
          n++; //=0
        }
      )
      WRAP( //=1
        for (int i = 0; i < 3; i++) { //=4
          if (i == 7 || //=3
              i == 1) { //=3
            n++; //=1
          }
        }
      );
      SAME( //=1
        n++ //=1
      );
      if (DOUBLE(n > 0 && n < 9)) //=1
        n++;
      TWICE( //=1
        n++; //=2
        if (n) n--; //=2
      )
    }""", level)
    here.assert_marked_counts()


def test_one_use_of_a_macro_is_one_statement(here, level):
    here.profile("""
    #define BLOCKS(n) { { n++; } { n++; } if (n) n--; }
    #define STAGE(k, n) case k: case k + 10: n++; n++
    #define AGAIN(n) n = 3; again: if (n--) goto *(n ? &&again : &&again)
    #define CLEAR(a) for (int i = 0; i < 4; i++) a[i] = 0
    int main(int n, char **argv) {
      int a[4];
      BLOCKS(n); //=1
      if (n)
        BLOCKS(n) //=1
      CLEAR(a); //=1
      AGAIN(n); //=1
      switch (n * 0) {
        STAGE(0, n); //=1
      }
    }""", level)
    here.assert_marked_counts()


def test_pure_functions_and_openmp_bodies_are_counted(here, level):
    here.profile("""
    __attribute__((const, noinline)) int square(int n) {
      return n * n; //=200
    }
    int main(int argc, char **argv) {
      int sum = 0;
      #pragma omp parallel for reduction(+ : sum) num_threads(2)
      for (int i = 0; i < 100; i++) {
        if (i % 4) {
          sum++; //=75
        }
        sum += square(argc) - square(argc); //=100
      }
      return sum != 75; //=1
    }""", level, *OPENMP)
    here.assert_marked_counts()


def test_files_as_people_save_them_give_the_same_report(here):
    def report(source, name):
        here.footpath("reset")
        here.profile(source, name=name)
        assert "sum += j" in here.footpath("show", "add_even_numbers").stdout
        return [{**function, "file": None} for function in here.json("report")["functions"]]

    clean = ("int first(int a) { return a ? 1 : 2; }\n" + EVEN_NUMBERS).replace("(3)", "(2 + first(1))").encode()
    wanted = report(clean, "main.c")
    assert report(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"), "mon café/a b.c") == wanted
    assert report(clean.replace(b"= 0;", b"= 0;\t// d\xe9j\xe0 \x1b[2J"), "latin.c") == wanted
    assert "\x1b" not in here.footpath("show", "add_even_numbers").stdout


def test_a_condition_in_a_macro_that_is_another_macros_argument_has_its_own_text(here):
    function = here.profile("""
    #define SAME(x) (x)
    #define SIZE(n) (SAME(n) == 0 ? 1 : 2)
    #define TOTAL(n) (SIZE(n) + 1)
    #define KEEP(x) sink = (x)
    int sink;
    int main(int n, char **argv) { KEEP(TOTAL(n)); }""")["main"]
    assert steps(function["paths"][0]) == [("KEEP: SAME(n) == 0", "false")]
