"""--footpath-mode=optimize. The examples are those of Ball and Larus, "Using Paths to Measure, Explain, and Enhance
Program Behavior". They are checked on the IR that the whole pipeline leaves."""

import re
import shutil
from pathlib import Path

import pytest
import random_programs
from conftest import CLANG, ROOT

GUIDED = "--footpath-mode=optimize", "--footpath-profile=footpath.data"
TRANSFORMS = "superblocks", "hyperblocks", "separation", "constants", "dead-code"

PRELUDE = r"""#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
#define STEP(name) APART void name(int n) { sum = sum * 31 + n + __LINE__ + sizeof #name; }
unsigned sum;
STEP(a) STEP(bb) STEP(ccc) STEP(dddd) STEP(print)
static unsigned seed = 1;
APART int draw(int range) { return ((seed = seed * 1103515245 + 12345) >> 16) % range; }
"""

FIGURE_3 = PRELUDE + r"""
APART void subject(int first, int second) {
    if (first) a(1); else bb(2);
    print(3);
    if (second) ccc(4); else dddd(5);
    print(6);
}
int main(void) { for (int i = 0; i < 9000; i++) subject(i % 10, i % 13); printf("%u", sum); }
"""

MUELLER_WHALLEY = PRELUDE + r"""
APART int f(int i) { return i > 20 + draw(20); }
APART void subject(void) {
    int x, i;
    for (x = 0, i = 1; i < 100; i++)
        if (x != 0) {
            print(i / x);
        } else {
            if (f(i)) x = i;
        }
}
int main(void) { for (int i = 0; i < 100; i++) subject(); printf("%u", sum); }
"""

FIGURE_4 = PRELUDE + r"""
APART void subject(int usual, int n) {
    int x;
    if (usual) { a(n); x = 1; } else { bb(n); x = 2; }
    ccc(n);
    print(USE);
}
int main(void) { for (int i = 0; i < 9000; i++) subject(i % 10, i); printf("%u", sum); }
"""

# Block 2 computes x, and only block 6 uses it. Either way, each branch goes each way half the time.
FIGURE_5 = PRELUDE + r"""
APART void subject(int to_2, int to_6, int p, int q) {
    int x;
    if (to_2) { a(2); x = p + q; } else { bb(3); x = p; }
    ccc(4);
    if (to_6) print(x); else dddd(5);
}
int main(int argc, char **argv) {
    for (int i = 0; i < 9000; i++) subject(i % 2, (i + atoi(argv[1])) % 2, i, 7);
    printf("%u", sum);
}
"""

SIEVE = PRELUDE + r"""
APART int subject(const int *in, int *out, const int *extra, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (CONDITION)
            out[kept++] = *extra;
    return kept;
}
int main(int argc, char **argv) {
    static int in[999], out[999], zeros[999];
    for (int i = 0; i < 999; i++) in[i] = draw(2);
    for (int i = 0; i < 30; i++) sum += subject(in, out, &i, 999) + out[5];
    printf("%u %d", sum, argc > 1 ? subject(zeros, NULL, NULL, 999) : 0);
}
"""


class Optimized:
    """A program that has been trained and optimised, and prints the same."""

    def __init__(self, here, source, *flags, arguments=(), training=(), name="main.c", defines=()):
        compiler = "footpath-cc" if name.endswith(".c") else "footpath-c++"
        shutil.rmtree(here.data, ignore_errors=True)
        here.build(source, *defines, *training, name=name)
        expected = here.run("./prog", *arguments).stdout
        command = compiler, "-O2", "-w", name, *defines, *GUIDED, *flags
        self.remarks = here.run(*command, "-o", "fast", "-Rpass=footpath", "-Rpass-missed=footpath").stderr
        assert here.run("./fast", *arguments).stdout == expected
        self.module = here.run(*command, "-S", "-emit-llvm", "-o", "-").stdout
        self.made = set(re.findall(r"\[-Rpass=footpath-(.*)\]", self.remarks))

    def blocks(self, function="subject"):
        body = re.search(rf"^define [^\n]*@{function}\(.*?\n(.*?)^}}", self.module, re.M | re.S)[1]
        return dict(re.findall(r"^([\w.]+):.*\n((?:.+\n)*)", body, re.M))

    def with_text(self, text):
        return [code for code in self.blocks().values() if re.search(text, code)]


def only(transform):
    return "--footpath-without=" + ",".join(each for each in TRANSFORMS if each != transform)


def calls(code):
    return re.findall(r"call [^@]*@(\w+)\(", code)


def test_figure_3_gives_the_hot_path_one_entry(here):
    result = Optimized(here, FIGURE_3)
    assert result.made == {"superblocks"} and "83% of the calls" in result.remarks
    assert calls(result.with_text(r"@a\(")[0]) == ["a", "print"], "no side entrance comes between the two"
    assert len(result.with_text(r"@print\(i32 noundef 3")) == 2


def test_no_superblock_makes_a_function_too_large_to_inline(here):
    assert not Optimized(here, FIGURE_3.replace("APART void subject", "void subject")).made


def test_mueller_and_whalleys_loop_becomes_two_without_the_test(here):
    result = Optimized(here, MUELLER_WHALLEY)
    assert "separation" in result.made and "decides 'x != 0'" in result.remarks
    (name, printing), = [each for each in result.blocks().items() if "@print" in each[1]]
    assert f"label %{name}" in printing and printing.count("icmp") == 1, "it is a loop of one block"
    assert not result.with_text(r"icmp (eq|ne) i32 %x")
    assert Optimized(here, MUELLER_WHALLEY, only(None)).with_text(r"icmp (eq|ne) i32 %x")


def test_figure_4_finds_the_constant_on_the_hot_path(here):
    result = Optimized(here, FIGURE_4, only("constants"), defines=["-DUSE=n / x + (x + 40)"])
    assert "'x' is 1 on a hot path" in result.remarks and result.made == {"constants"}
    hot, = result.with_text(r"@a\(")
    assert re.search(r"add nsw i32 %n, 41", hot) and "div" not in hot


def test_a_constant_divisor_is_not_merged_back(here):
    result = Optimized(here, PRELUDE + """APART unsigned subject(unsigned n) {
            unsigned unit = 1000;
            if (n % 64 == 0) unit = 1 + draw(9);
            return n / unit;
        }
        int main(void) { for (int i = 0; i < 9000; i++) sum += subject(i); printf("%u", sum); }""")
    assert result.with_text(r"udiv i32 %n, 1000")


def test_a_copy_that_gains_nothing_is_folded_back(here):
    result = Optimized(here, FIGURE_4, only("constants"), defines=["-DUSE=x"])
    assert not result.made and "folded back" in result.remarks and len(result.with_text("@ccc")) == 1


def test_figure_5_has_equal_edges_and_opposite_decisions(here):
    apart = Optimized(here, FIGURE_5, only("dead-code"), arguments=["1"])
    edges = here.lcov()[str(here.path / "main.c")]
    together = Optimized(here, FIGURE_5, only("dead-code"), arguments=["0"])
    assert here.lcov()[str(here.path / "main.c")] == edges
    assert apart.made == {"dead-code"} and "goes unused 100% of the time" in apart.remarks
    assert not together.made and "the hot paths through it use its result" in together.remarks
    assert ["a" in calls(each.with_text("add nsw")[0]) for each in (apart, together)] == [False, True]


def test_an_even_branch_on_data_becomes_moves_that_touch_no_memory_of_the_arm(here):
    result = Optimized(here, SIEVE, arguments=["nulls"], defines=["-DCONDITION=in[i]"])
    assert "hyperblocks" in result.made and result.with_text("select .*!unpredictable")
    assert "cmov" in here.run("objdump", "-d", "--disassemble=subject", "fast").stdout


def test_an_even_branch_on_a_counter_stays(here):
    result = Optimized(here, SIEVE, defines=["-DCONDITION=i & 1"])
    assert "hyperblocks" not in result.made and "follows a counter" in result.remarks


@pytest.mark.parametrize("source, options", [
    (FIGURE_3, {}), (MUELLER_WHALLEY, {}), (FIGURE_4, {"defines": ["-DUSE=n / x"]}), (FIGURE_5, {"arguments": ["1"]}),
    (SIEVE, {"defines": ["-DCONDITION=in[i]"]})], ids=range(5))
def test_transforms_can_be_switched_off(here, source, options):
    assert not Optimized(here, source, only(None), **options).made


@pytest.mark.parametrize("store, is_separated", [("out[i] = 1.5f", True), ("*alias = i == 900", False)])
def test_a_setting_in_memory_is_tested_once_unless_the_loop_may_change_it(here, store, is_separated):
    result = Optimized(here, PRELUDE + """APART void subject(const int *clamp, int *alias, float *out, int count) {
            for (int i = 0; i < count; i++) {
                if (*clamp) out[i] /= 7;
                %s;
            }
        }
        int main(void) {
            static float out[999];
            for (int i = 0, clamp = 0; i < 99; clamp = i++ %% 2) subject(&clamp, &clamp, out, 999), sum += out[901];
            printf("%%u", sum);
        }""" % store, only("separation"))
    assert bool(result.made) == is_separated


def test_a_loop_with_two_entries_stays_sound(here):
    result = Optimized(here, PRELUDE + """APART long subject(int a, int n, int skips) {
            int k = a * 3, i = 0;
            long total = k;
            if (skips) goto middle;
        top:
            if (k > i) print(i);
        middle:
            if (k > i + 9) total ^= i;
            if (++i < n) goto top;
            return total;
        }
        int main(void) { for (int i = 0; i < 99; i++) sum += subject(i, 999, i & 1); printf("%u", sum); }""")
    assert "irr_loop" in result.module


def test_an_edge_profile_gives_no_superblocks(here):
    assert "superblocks" not in Optimized(here, FIGURE_3, training=["--footpath-mode=edges"]).remarks


def test_a_target_that_must_be_inlined_with_other_instructions_stays_indirect(here):
    result = Optimized(here, PRELUDE + """#include <nmmintrin.h>
        static inline __attribute__((always_inline, target("sse4.2"))) int fast(int n) { return _mm_crc32_u32(n, 5); }
        int (*pointer)(int) = fast;
        int main(void) { for (int i = 0; i < 999; i++) sum += pointer(i); printf("%u", sum); }""",
                       training=["--footpath-callees"])
    assert "callees" not in result.made and "stays indirect" in result.remarks


def test_callees_leave_out_what_the_linker_may_discard(here):
    shared = "int g(); inline int v = g(); extern void (*volatile pointer)();\n"
    here.write("other.cpp", shared + "int g() { return 1; } void one() { pointer(); }")
    here.build(shared + "void idle() {} void (*volatile pointer)() = idle; int main() { pointer(); return v - 1; }",
               "other.cpp", "--footpath-callees", name="main.cpp")
    here.run("./prog")


def test_the_budget_bounds_copies(here):
    result = Optimized(here, FIGURE_3, "--footpath-growth=0")
    assert not result.made and "over the budget" in result.remarks


@pytest.mark.parametrize("mode", ["paths", "edges", "trace"])
def test_llvm_gets_weights_and_the_program_no_probes(here, mode):
    source = FIGURE_3 + "void idle(void) { puts(\"\"); }"
    result = Optimized(here, source, only(None), "-fsplit-machine-functions", training=[f"--footpath-mode={mode}"])
    for text in '"function_entry_count", i64 9000}', '"branch_weights", i32 900, i32 8100}', '"ProfileFormat"':
        assert text in result.module
    assert "footpath" not in here.run("readelf", "-aW", "fast").stdout and "!dbg" not in result.module
    assert ".text.unlikely" in here.run("footpath-cc", "-O2", "main.c", *GUIDED, "-S", "-o", "-").stdout


def test_the_staged_chain_works_on_real_code(here):
    shutil.copy("/usr/include/stb/stb_sprintf.h", here.path)
    source = """#define STB_SPRINTF_IMPLEMENTATION
        #include "stb_sprintf.h"
        #include <stdio.h>
        int main(void) {
            for (int i = 0; i < 3000; i++) { char b[99]; stbsp_snprintf(b, 99, "%5.2f %x %d", i / 7., i, i); puts(b); }
        }"""
    here.build(source, "-O2", "--footpath-mode=edges")
    here.run("./prog", env={"FOOTPATH_DATA": "edges"})
    result = Optimized(here, source, training=["-O2", "--footpath-mode=targeted", "--footpath-profile=edges"])
    assert result.made and "does not match" not in result.remarks


SHAPES = r"""#include <cstdio>
#include <stdexcept>
struct Shape { virtual int area(int n) const = 0; };
struct Square : Shape { int area(int n) const override { return n * n; } };
struct Hole : Shape { int area(int n) const override { if (n == 50) throw std::range_error("no"); return -n; } };
extern "C" __attribute__((noinline)) int subject(const Shape &shape, int n) {
    try { return shape.area(n); } catch (const std::exception &) { return 7; }
}
int main() {
    Square square; Hole hole; unsigned sum = 0;
    for (int i = 0; i < 9000; i++) sum += subject(i % 10 ? static_cast<Shape &>(square) : hole, i);
    std::printf("%u", sum);
}
"""


@pytest.mark.parametrize("mode", ["paths", "edges"])
def test_recorded_callees_are_called_directly(here, mode):
    result = Optimized(here, SHAPES, name="main.cpp", training=["-O2", "--footpath-callees", f"--footpath-mode={mode}"])
    assert "90% of these calls go to Square::area" in result.remarks and result.with_text("mul nsw")
    here.footpath("merge", "-o", "all.fp", "footpath.data")
    assert here.lcov("all.fp") == here.lcov()
    assert "Square::area" in here.run("footpath-c++", "-O2", "-c", "main.cpp", GUIDED[0], "--footpath-profile=all.fp",
                                      "-Rpass=footpath").stderr
    assert "train with --footpath-callees" in Optimized(here, SHAPES, name="main.cpp").remarks


SIZES = PRELUDE + r"""#include <string.h>
char from[999] = "some text", to[999];
APART void subject(int cleared, int copied, int spread) {
    char *volatile room = __builtin_alloca(spread);
    memset(to, 1, cleared); print(to[8]); memcpy(to, from, copied); print(to[5]); memcpy(to + 1, from, spread);
}
int main(void) {
    for (int i = 0; i < 9000; i++) subject(i % 10 ? 64 : i % 999, i % 10 ? 3 : 7 + i % 99, draw(900));
    printf("%u", sum);
}"""


@pytest.mark.parametrize("training", [["-O0"], ["-O2"], ["-O2", "--footpath-mode=edges"]])
def test_memcpy_and_memset_get_a_version_for_their_usual_size(here, training):
    def constant_sizes(*flags):
        result = Optimized(here, SIZES, *flags, training=["--footpath-callees", *training])
        return re.findall(r"llvm\.(mem...).*, i64 (\d+), i1", result.module)

    assert constant_sizes() == [("memset", "64"), ("memcpy", "3")]
    assert constant_sizes("-ftrivial-auto-var-init=zero") == constant_sizes()
    assert constant_sizes("--footpath-without=sizes") == []
    counted = here.lcov(), here.footpath("calls").stdout
    Optimized(here, SIZES, training=training)
    assert counted == (here.lcov(), here.footpath("calls").stdout)


@pytest.mark.parametrize("seed", range(6))
def test_random_programs_do_the_same_under_any_profile(here, seed):
    here.build(random_programs.program(seed))
    expected = here.run("./prog").stdout
    here.run(ROOT / "build/tests/scramble", str(seed), "footpath.data", "scrambled")
    for profile in "footpath.data", "scrambled":
        here.run("footpath-cc", "-O2", "-g", "-w", "main.c", GUIDED[0], f"--footpath-profile={profile}", "-o", "fast")
        assert here.run("./fast").stdout == expected


@pytest.mark.parametrize("flags", [
    ["-O0"], ["-Os"], ["-O3", "-flto", "-fuse-ld=lld"], ["-O2", "-flto=thin", "-fuse-ld=lld"]])
def test_several_files_build_at_any_level(here, flags):
    here.write("other.c", "int other(int n) { return n % 3 ? n : 0; }")
    source = FIGURE_3.replace("i % 13", "other(i)").replace("int main", "int other(int);\nint main")
    here.build(source, "other.c")
    expected = here.run("./prog").stdout
    said = here.run("footpath-cc", *flags, "main.c", "other.c", *GUIDED, "-o", "fast").stderr
    assert "does nothing without" in said if flags == ["-O0"] else said == ""
    assert here.run("./fast").stdout == expected


def test_an_edited_function_is_named_once_and_compiled_as_usual(here):
    here.profile(FIGURE_3)
    here.write("main.c", FIGURE_3.replace("print(3)", "print(33)"))
    done = here.run("footpath-cc", "-O2", "-Werror", "main.c", *GUIDED, "-S", "-emit-llvm", "-o", "-")
    assert done.stderr.count("\n") == 1 and "is compiled as usual: subject" in done.stderr
    assert "!prof" not in re.search("define .*@subject.*", done.stdout)[0]
    assert "!prof" in re.search("define .*@main.*", done.stdout)[0]


@pytest.mark.parametrize("flags, words", [
    ([GUIDED[0]], "needs --footpath-profile"),
    ([GUIDED[0], "--footpath-profile=absent"], "absent does not exist"),
    ([GUIDED[0], "--footpath-profile=cut.fp"], "cut.fp"),
    ([GUIDED[0], "--footpath-profile=main.c"], "main.c"),
    ([*GUIDED, "--footpath-without=cold"], "needs --footpath-mode=targeted"),
    ([*GUIDED, "--footpath-growth=lots"], "percentage"),
    ([*GUIDED, "--footpath-callees"], "the build that records"),
    (["--footpath-without=constants"], "needs --footpath-mode=optimize"),
])
def test_a_bad_profile_or_option_stops_the_build(here, flags, words):
    here.profile(FIGURE_3)
    here.footpath("merge", "-o", "all.fp", "footpath.data")
    here.write("cut.fp", (here.path / "all.fp").read_bytes()[:-9])
    done = here.run("footpath-cc", "-O2", "-c", "main.c", *flags, status=None)
    assert done.returncode and words in done.stderr and not Path(here.path / "main.o").exists()


def test_report_lists_correlated_decisions(here):
    here.build(FIGURE_5)
    here.run("./prog", "1")
    pair, = here.json("report", "--correlated")["correlations"]
    assert (pair["function"], pair["earlier"]["text"], pair["later"]["text"]) == ("subject", "to_2", "to_6")
    assert (pair["count"], pair["predicted"], pair["predicted_alone"]) == (9000, 9000, 4500)
    assert "true → false, in 100% of 4,500 times" in here.footpath("report", "--correlated").stdout
    here.run("./prog", "0")
    assert "settles none" in here.footpath("report", "--correlated").stdout


def test_stock_clang_reads_the_exported_profile(here):
    here.profile(PRELUDE + """APART void subject(int n) {
            if (n % 10)
                a(n);
            else
                bb(n);
        }
        int main(void) { for (int i = 0; i < 9000; i++) subject(i); }""")
    here.footpath("export", "llvm", "-o", "app.prof")
    assert "subject:27000:9000\n 0: 9000\n 1: 9000\n 2: 8100\n 4: 900\n" in (here.path / "app.prof").read_text()
    done = here.run(CLANG, "-O2", "-fprofile-sample-use=app.prof", "main.c", "-S", "-emit-llvm", "-o", "-")
    weights = re.search(r"define [^\n]*@subject.*?br i1[^\n]*!prof (!\d+)", done.stdout, re.S)[1]
    found = re.search(rf'{weights} = !{{!"branch_weights", i32 (\d+), i32 (\d+)', done.stdout)
    rare, usual = sorted(map(int, found.groups()))
    assert done.stderr == "" and usual / rare == pytest.approx(9, rel=0.01)


def weights_in(result, function):
    """The share of its first way, for each branch that has weights."""
    shares = []
    for name in re.findall(r"br i1[^\n]*!prof (!\d+)", "".join(result.blocks(function).values())):
        found = re.search(rf'^{name} = !{{!"branch_weights", i32 (-?\d+), i32 (-?\d+)', result.module, re.M)
        first, second = (int(weight) % 2**32 for weight in found.groups())
        shares.append(round(first / (first + second), 2))
    return shares


TWO_CALLERS = PRELUDE + r"""
static void work(int is_text, int n) {
    if (is_text) a(n); else bb(n);
    if (n) ccc(n); else dddd(n);
}
APART void text(int n) { work(1, n); }
APART void binary(int n) { work(0, n); }
int main(void) { for (int i = 0; i < 9000; i++) text(i % 10), binary(i % 10 == 0); printf("%u", sum); }
"""


def test_each_inlined_copy_has_the_weights_of_its_own_calls(here):
    result = Optimized(here, TWO_CALLERS, only(None))
    assert "rules out 50% of the usual paths of work" in result.remarks
    assert {*weights_in(result, "text"), *weights_in(result, "binary")} == {0.1, 0.9}
    shared = Optimized(here, TWO_CALLERS, only(None) + ",contexts")
    assert weights_in(shared, "text") == weights_in(shared, "binary") == [0.5]


def test_a_loop_in_an_inlined_copy_keeps_its_turns(here):
    source = TWO_CALLERS.replace("    if (is_text)", "for (int i = 0; i < n + 9; i++) { if (is_text)")
    result = Optimized(here, source.replace("dddd(n);\n}", "dddd(n); }\n}"), only(None), "-fno-unswitch-loops")
    assert "contexts" in result.made
    for function in "text", "binary":
        assert 0.09 in [min(share, round(1 - share, 2)) for share in weights_in(result, function)]


def test_a_test_that_a_callee_repeats_is_separated(here):
    source = PRELUDE + r"""
    static void finish(int fast) { if (fast) ccc(4); else dddd(5); }
    APART void subject(int fast) {
        if (fast) a(1); else bb(2);
        print(1); print(2); print(3); print(4); print(5); print(6); print(7);
        finish(fast);
    }
    int main(void) { for (int i = 0; i < 9000; i++) subject(draw(2)); printf("%u", sum); }"""
    result = Optimized(here, source)
    assert {"contexts", "separation"} <= result.made and len(result.with_text("br i1")) == 1
    assert len(Optimized(here, source, "--footpath-without=contexts").with_text("br i1")) == 2


@pytest.mark.parametrize("attribute", ["noinline", "weak", 'target("avx2")'])
def test_what_llvm_would_not_inline_is_left(here, attribute):
    if "avx2" in attribute and " avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs AVX2")
    result = Optimized(here, TWO_CALLERS.replace("static void work", f"__attribute__(({attribute})) void work"))
    assert "contexts" not in result.made and "@work(" in str(result.blocks("text"))


def test_each_operand_of_a_loops_condition_has_its_own_weights(here):
    source = PRELUDE + r"""
    APART void subject(int n) { do a(n); while (n++ % 4 && draw(9) < 20); }
    int main(void) { for (int i = 0; i < 9000; i++) subject(1); printf("%u", sum); }"""
    shares = weights_in(Optimized(here, source, only(None)), "subject")
    assert [min(share, 1 - share) for share in shares] == [0.25, 0]


def test_hot_functions_and_loops_start_a_cache_line(here):
    Optimized(here, MUELLER_WHALLEY + 'void idle(void) { puts(""); }')

    def alignments(*flags):
        code = here.run("footpath-cc", "-O2", "main.c", *GUIDED, *flags, "-S", "-o", "-").stdout
        return {name: re.findall(r"p2align\s+(\d)", text) for name, text in
                re.findall(r"Begin function (\w+)(.*?)End function", code, re.S)}

    assert alignments()["subject"][:2] == ["6", "6"] and "6" not in alignments()["idle"]
    assert "6" not in alignments("--footpath-without=layout")["subject"]
    assert alignments("-falign-loops=32")["subject"][:2] == ["6", "5"]
    assert alignments("-falign-functions=32")["subject"][:2] == ["5", "6"]


def test_hot_code_from_a_system_header_gets_an_estimate(here):
    here.write("system/library.h", """
        __attribute__((noinline)) static int inner(int n) { return n * 3; }
        __attribute__((noinline)) static int outer(int n) { return inner(n) + inner(n + 1); }
        __attribute__((noinline)) static int rare(int n) { return n * 5; }""")
    source = PRELUDE + """#include <library.h>
        int main(void) { for (int i = 0; i < 9000; i++) a(outer(i)); printf("%u", rare(sum)); }"""
    module = Optimized(here, source, defines=["-isystem", "system"]).module
    name = re.search(r"define [^\n]*@inner\([^\n]*!prof (!\d+)", module)[1]
    assert int(re.search(rf'{name} = !{{!"function_entry_count", i64 (\d+)', module)[1]) == pytest.approx(18000, abs=9)
    assert not re.search(r"define [^\n]*@rare\([^\n]*!prof", module)


def test_a_break_does_not_become_a_conditional_move(here):
    source = PRELUDE + r"""
    APART int subject(const int *in) {
        int total = 0;
        for (int i = 0; i < 9; i++) { int value = in[i]; if (value) break; total += i + 3; }
        return total;
    }
    int main(void) {
        static int in[999];
        for (int i = 0; i < 999; i++) in[i] = draw(2);
        for (int i = 0; i < 90000; i++) sum += subject(in + i % 990);
        printf("%u", sum);
    }"""
    result = Optimized(here, source)
    assert "hyperblocks" not in result.made and "would be as hard to predict" in result.remarks


def test_inlined_copies_keep_to_the_budget(here):
    result = Optimized(here, TWO_CALLERS, "--footpath-growth=0")
    assert "contexts" not in result.made and "a copy is over the budget" in result.remarks


def test_a_path_that_never_returns_keeps_its_weight_in_a_copy(here):
    source = PRELUDE + r"""#include <setjmp.h>
    static jmp_buf back;
    static void work(int is_text, int n) { if (is_text) a(n); else bb(n); if (n) longjmp(back, 1); }
    APART void text(int n) { work(1, n); print(1); }
    APART void binary(int n) { work(0, n); print(2); }
    int main(void) {
        for (volatile int i = 0; i < 18000; i++) if (!setjmp(back)) (i % 2 ? text : binary)(i % 8 < 2);
        printf("%u", sum);
    }"""
    result = Optimized(here, source, only(None))
    assert "rules out 50%" in result.remarks and weights_in(result, "text") in ([0.25], [0.75])
    assert "contexts" not in Optimized(here, source.replace("if (is_text) a(n); else bb(n);", ""), only(None)).made


def test_a_loop_that_inlining_makes_one_block_keeps_its_turns(here):
    source = TWO_CALLERS.replace("    if (is_text)", "do { if (is_text)").replace(
        "if (n) ccc(n); else dddd(n);", "} while (--n);").replace("(i % 10)", "(4)").replace("(i % 10 == 0)", "(4)")
    result = Optimized(here, source, only(None), "-fno-unroll-loops")
    assert "contexts" in result.made and weights_in(result, "text") in ([0.25], [0.75])


def test_hooks_for_entry_and_exit_are_all_called(here):
    hook = "__attribute__((no_instrument_function)) void __cyg_profile_func_NAME(void *f, void *c) { sum++; }"
    hooks = hook.replace("NAME", "enter") + hook.replace("NAME", "exit")
    assert "contexts" not in Optimized(here, TWO_CALLERS + hooks, defines=["-finstrument-functions"]).made


@pytest.mark.parametrize("old, new", [
    ("dddd(n);", "take(large);"),
    ("dddd(n);", "{ Large own = large; own.bytes[n] = 1; print(own.bytes[sum % 9]); }"),
    ("work(", "work(LARGE, "),
])
def test_no_copy_grows_its_callers_frame(here, old, new):
    large = "typedef struct { char bytes[16000]; } Large; Large large;"
    large += "APART void take(Large l) { a(l.bytes[sum % 9]); }"
    source = TWO_CALLERS.replace(old, new).replace("LARGE, int", "Large own, int").replace("LARGE", "large")
    assert "contexts" not in Optimized(here, source.replace("static void work", large + "static void work")).made
