"""All of the user's code is in the total, once, whether the compiler emits it or not."""

import json

import pytest

CXX = {"name": "main.cpp"}


def counts(here, name, *arguments):
    """The count of each line that ends in a comment, by that comment; None if the line is not listed."""
    lines = here.lcov(*arguments)[str(here.path / name)]["lines"]
    text = enumerate((here.path / name).read_text().splitlines(), 1)
    return {line.rpartition("// ")[2]: lines.get(number) for number, line in text if "// " in line}


BODY = """\
    int sum = 0;
    for (int i = 0; i < n && sum < 100; i++) {
        switch (i % 4) {
        case 0:
            continue;
        case 1:
        case 2:
            sum += i > 5 ? 1 : 2;
            break;
        default:
            if (!(i == 3 || i == 7))
                goto done;
        }
    }
    do
    {
        sum--;
    } while (sum > 50);
    while (1)
        if (sum++ > 3)
            break;
    if (sum < 0) {
        __builtin_abort();
        sum = 1;
    }
done:
    return sum;
}
"""


@pytest.mark.parametrize("head", ["static inline int walk(int n) {", "template <class T> int walk(T n) {"])
def test_an_outline_has_the_lines_branches_and_paths_of_the_compiled_function(here, head):
    def measure(call):
        here.footpath("reset", status=None)
        here.profile(f"{head}\n{BODY}int main(int n, char **) {{ return n > 5 ? {call} : 0; }}", **CXX)
        (walk,) = here.json("cover", "--function", "walk")["functions"]
        file = here.lcov("--function", "walk")[str(here.path / "main.cpp")]
        return file["lines"], file["branches"], walk["paths"]["total"], walk["calls"]

    assert measure("1") == measure("walk(n)")
    assert "if (sum < 0)" in here.footpath("show", "walk").stdout


def test_what_a_template_has_and_no_instantiation_does_is_listed(here, level):
    here.profile("""\
template <class T> int size(T value) {
    if constexpr (sizeof(T) > 4) {
        if (value > 0) // wide
            return 8;
    }
    if (sizeof(T) == 1)
        return 1; // byte
    auto later = [&](auto x) {
        return x + value; // lambda
    };
    return 4; // rest
}
template <class T> struct Box {
    T get() { return held; } // used
    void fill(T *values) {
        for (auto &value : *values) // range
            held += value;
    }
    struct Inner { int f() { return 1; } }; // nested
    T held = T();
};
template <class T> struct Box<T *> { int f() { return 2; } }; // partial
int main() { return size(1) + Box<int>().get() - 4; }
""", "-std=c++17", level, **CXX)
    assert counts(here, "main.cpp") == {
        "wide": 0, "byte": 0, "lambda": 0, "rest": 1, "used": 1, "range": 0, "nested": 0, "partial": 0}
    assert here.lcov()[str(here.path / "main.cpp")]["branches"] == {3: [0, 0], 16: [0, 0]}
    assert "Box::fill" in here.footpath("cover").stdout


def test_a_function_that_one_file_leaves_out_and_another_uses_counts_once(here):
    here.write("h.h", "static inline int twice(int n) {\n    return 2 * n; // body\n}\n")
    here.write("idle.c", '#include "h.h"\n')
    here.profile('#include "h.h"\nint main(void) { return twice(0); }', "idle.c")
    assert counts(here, "h.h") == {"body": 1}
    assert here.json("cover")["totals"]["functions"] == {"covered": 2, "total": 2, "percent": 100}


def test_a_file_with_nothing_compiled_is_in_the_total_until_its_header_changes(here):
    here.write("idle.c", '#include "h.h"\n')
    for name in "first", "second":
        here.write("h.h", f"static inline int {name}(void) {{ return 1; }}\n")
        here.profile("int main(void) { return 0; }", "idle.c")
        assert here.lcov()[str(here.path / "h.h")]["functions"] == {name: 0}


def test_functions_from_one_use_of_a_macro_are_told_apart(here):
    here.profile("""\
#define PAIR(name) static inline int get_##name(void) { return 1; } static inline int set_##name(void) { return 0; }
PAIR(x)
int main(void) { return set_x(); }
""")
    assert here.lcov()[str(here.path / "main.c")]["functions"] == {"get_x": 0, "set_x": 1, "main": 1}


def test_initialisers_count_wherever_they_run_and_are_no_functions(here, level):
    here.profile("""\
#include <string>
int made;
int next() { return ++made; }
struct Plain {
    int fixed = 3; // constant
    int serial = made > 100 ? 0 : next(); // implicit
};
struct Unused {
    std::string name = "x"; // unused
};
template <class T> struct Counter { static int start; };
template <class T> int Counter<T>::start = next(); // template
inline int shared = next(); // inline
int early = 2 + 3; // folded
thread_local int own = next(); // thread
struct Base { Base(int) {} };
struct Derived : Base {
    const int &alias;
    Derived(int n)
        : Base(n > 0 ? next() : 0), // base
          alias(made) {} // reference
    Derived()
        : Derived(1) {} // delegating
};
int main() {
    Plain first, second{};
    Plain third = {1};
    Derived derived;
    return Counter<int>::start + Counter<char>::start + shared + own + early + first.serial + third.serial < 0;
}
""", "-std=c++17", level, **CXX)
    assert counts(here, "main.cpp") == {"constant": None, "implicit": 3, "unused": 0, "template": 2, "inline": 1,
                                        "folded": None, "thread": 1, "base": 1, "reference": 1, "delegating": 1}
    assert here.json("cover")["totals"]["functions"]["total"] == 5
    assert here.lcov()[str(here.path / "main.cpp")]["branches"][6] == [0, 3]


def test_a_constant_initialiser_still_comes_before_all_others(here, level):
    here.write("early.cpp", "extern int late, *pointer;\nint seen = late + *pointer;\n")
    here.write("main.cpp", """\
constexpr int pick(int n) { return n > 0 ? 7 : 0; }
int late = pick(1), *pointer = pick(1) ? &late : nullptr;
extern int seen;
int main() { return seen; }
""")
    here.run("footpath-c++", level, "early.cpp", "main.cpp", "-o", "prog")
    here.run("./prog", status=14)


def test_the_head_of_any_loop_counts_its_turns(here, level):
    here.profile("""\
#define EACH(i, n) for (int i = 0; i < n; i++)
int main(void) {
    int n = 0;
    do //=3
    {
        n++;
    } while (n < 3);
    while (1) //=4
        if (n++ > 5)
            break;
    EACH(i, 5) //=5
    {
        n++;
    }
    for (int i = 0; //=1
         i < 2; //=3
         i++) //=2
        n++;
    return 0;
}
""", level)
    here.assert_marked_counts()


def test_the_clones_of_a_cxx_function_are_one(here):
    here.profile('__attribute__((target_clones("avx2", "default"))) int f(int n) { return n; }\n'
                 "int main() { return f(0); }", "-O2", **CXX)
    assert here.lcov()[str(here.path / "main.cpp")]["functions"] == {"_Z1fi": 1, "main": 1}


def test_a_header_that_a_module_and_its_importer_both_include_counts_once(here):
    here.write("h.h", "inline int one(int n) {\n    return n ? 1 : 0; // used\n}\n")
    here.write("m.cppm", """\
module;
#include "h.h"
export module m;
export int f() { return one(1); }
export template <class T> T never(T x) { return x; } // template
export template <class T> T same(T x) { return x ? x : 0; } // instantiated
""")
    here.write("main.cpp", '#include "h.h"\nimport m;\nint main() { return f() - one(1) + same(0); }')
    for first in ["--precompile", "m.cppm", "-o", "m.pcm"], ["-fmodule-output=m.pcm", "-c", "m.cppm"]:
        here.run("footpath-c++", "-std=c++20", *first)
        here.run("footpath-c++", "-std=c++20", "-fmodule-file=m=m.pcm", "main.cpp",
                 "m.pcm" if "--precompile" in first else "m.o", "-o", "prog")
        here.footpath("run", "--fresh", "./prog")
        assert counts(here, "h.h") | counts(here, "m.cppm") == {"used": 2, "template": 0, "instantiated": 1}


def test_the_whole_standard_library_can_be_outlined(here):
    here.write("main.cpp", "#include <bits/stdc++.h>\nint main() { return std::string(\"\").size(); }")
    here.run("footpath-c++", "-std=c++20", "--footpath-include=*", "main.cpp", "-o", "prog")
    here.run("./prog")
    assert here.json("cover", "--top=1")["totals"]["functions"]["total"] > 10000


class TestWhereLlvmCovDiffers:
    """One for each class of difference that scripts/agree allows. Each gives footpath's count, then llvm-cov's."""

    @staticmethod
    def both(here, source):
        here.profile(source, "-std=c++17", **CXX)
        here.run("clang++-19", "-std=c++17", "-w", "-fprofile-instr-generate", "-fcoverage-mapping", "main.cpp")
        here.run("./a.out")
        here.run("llvm-profdata-19", "merge", "-o", "merged", "default.profraw")
        text = here.run("llvm-cov-19", "export", "-format=lcov", "-instr-profile=merged", "a.out").stdout
        theirs = dict(map(int, line[3:].split(",")) for line in text.splitlines() if line.startswith("DA:"))
        marked = {line.rpartition("// ")[2]: n for n, line in enumerate(source.splitlines(), 1) if "// " in line}
        return {name: (count, theirs.get(marked[name])) for name, count in counts(here, "main.cpp").items()}

    def test_a_line_on_which_no_statement_starts_is_not_listed(self, here):
        assert self.both(here, "int f(int n) {\n return n + // start\n  1; // rest\n} // brace\nint main() {}") == {
            "start": (0, 0), "rest": (None, 0), "brace": (None, 0)}

    def test_a_macro_counts_at_its_use(self, here):
        source = "#define MAKE int f() { return 1; } // definition\nMAKE // use\nint main() {}"
        assert self.both(here, source) == {"definition": (None, 0), "use": (0, None)}

    def test_code_that_can_never_run_is_not_listed(self, here):
        source = "int main(int n, char **) {\n if (sizeof(int) == 1)\n  n++; // guarded\n return 0;\n n--; // after\n}"
        assert self.both(here, source) == {"guarded": (None, 0), "after": (None, 0)}

    def test_a_line_does_not_get_the_count_of_what_comes_before(self, here):
        source = "int main(int n, char **) {\n if (n > 0) {\n  n++;\n } else { n--; } // else\n}"
        assert self.both(here, source) == {"else": (0, 1)}

    def test_what_follows_a_call_that_did_not_return_has_not_run(self, here):
        source = "void f() { throw 1; }\nint main(int n, char **) try {\n f();\n n++; // after\n} catch (int) {\n}"
        assert self.both(here, source) == {"after": (0, 2)}

    def test_a_condition_with_one_possible_value_is_no_branch(self, here):
        self.both(here, "int main(int n, char **) {\n if (n++, 1)\n  return 0;\n}")
        assert here.json("cover")["totals"]["branches"]["total"] == 0
        report = json.loads(here.run("llvm-cov-19", "export", "-instr-profile=merged", "a.out").stdout)
        assert report["data"][0]["totals"]["branches"]["count"] == 2


def test_initialisers_of_omitted_elements_templates_and_inline_variables(here, level):
    here.profile("""\
int n; int next() { return ++n; }
struct Element { int x = next(); }; //=5
template <class T> int never = next() ? 1 : 2; //=0
template <class T> struct Holder { static inline int once = next(); }; //=1
inline int guarded = next(); //=1
int main() { Element three[3] = {{}}; delete[] new Element[2]{}; return !Holder<int>::once; }
""", level, "-std=c++20", name="main.cpp")
    here.assert_marked_counts("main.cpp")
    (function,) = here.json("cover", "--function=guarded")["functions"]
    assert (function["paths"]["covered"], function["paths"]["total"]) == (1, "1")
