"""What cover suggests without the solver."""

import random
import re

import pytest
from conftest import needs_clang


def suggested(here, name, *options):
    function = next(one for one in here.json("cover", "--all", *options)["functions"] if one["name"] == name)
    return function["missing_paths"]


def outcomes(path):
    return "".join(decision["outcome"][0] for decision in path["decisions"])


HEAD = "struct s { int a, b; unsigned char c; _Bool ok; }; int g; void touch(struct s *p) { p->a++; }\n"
MAIN = "int main(int argc, char **argv) { return argc > 5 ? f(0, 0, 0) : 0; }\n"


@pytest.mark.parametrize(
    "body, possible",
    [
        ("if (x > 10) g++; if (x < 5) g++;", "tf ft ff"),
        ("if (x < y) g++; if (y <= x) g++;", "tf ft"),
        ("if ((unsigned)x < 5) g++; if (x < 0) g++;", "tf ft ff"),
        ("if (x) g++; x = y; if (x) g++;", "tt tf ft ff"),
        ("if (x++ > 0) g++; if (x > 0) g++;", "tt tf ft ff"),
        ("p->a = 1; if (p->a != 1) y++;", "f"),
        ("int *a = &p->a; a[a[0]] = 1; if (a[a[0]] != 1) y++;", "t f"),
        ("if ((double)(unsigned)x > 3e9) y++; if ((double)(unsigned long)x > 3e9) y++;", "tt tf ft ff"),
        ("int on = 0; if (x) on = 1; if (on) g++;", "tt ff"),
        ("if (!(x = y / 2)) g++; if (x) g++;", "tf ft"),
        ("if (x & 4) g++; if (!(x & 4)) g++;", "tf ft"),
        ("if (p == 0) y++; if (p) y++;", "tf ft"),
        ("if (p->a) y++; if (p->a) y++;", "tt ff"),
        ("if (p->ok) y++; if (!p->ok) y++;", "tf ft"),
        ("if (p->c == 'a') y++; if (!p->c) y++;", "tf ft ff"),
        ("if (p->a) y++; touch(p); if (p->a) y++;", "tt tf ft ff"),
        ("if (p->a) y++; p++; if (p->a) y++;", "tt tf ft ff"),
        ("volatile int v = x; if (v) y++; if (v) y++;", "tt tf ft ff"),
        ("switch (x) { case 1: y++; break; case 2: y--; } if (x == 2) y++;", "1f 2t df"),
        ("if (p->a < p->b) y++; if (p->b <= p->a) y++;", "tf ft"),
        ("int c = p->c; if (c < 0) y++; if (c > 200) y++;", "ft ff"),
        ("if (p->c > 200) y++; if (p->c < 100) y++;", "tf ft ff"),
        ("if ((signed char)x > 5) y++; if ((signed char)x >= 0) y++;", "tt ft ff"),
        ("double d = x; if (d > 1.5) y++; if (d < -0.0) y++;", "tf ft ff"),
        ("float d = 1.0f / x * y; if (d >= 2) y++; if (d < 2) y++;", "tf ft ff"),
        ("double d = 1.0 / x * y; if (d != d) y++; if (d > 0) y++;", "tf ft ff"),
        ("double d = x, e = y; if (d < e) y++; if (e < d) y++;", "tf ft ff"),
        ("int big = x > 10; if (big) y++; if (x < 5) y++;", "tf ft ff"),
        ("_Bool big = x > 10; if (x > 20) y++; if (!big) y++;", "tf ft ff"),
        ("int big = x > 10; x = y; if (big) y++; if (x < 5) y++;", "tt tf ft ff"),
        ("int old = x; if (old) y++; if (x) y++;", "tt ff"),
        ("int old = p->a; touch(p); if (old) y++; if (p->a) y++;", "tt tf ft ff"),
        ("int ok = x && y; if (ok) y++;", "ttt tff ff"),
        ("int n = x ? 1 : 2; if (n == 1) y++;", "tt ff"),
        ('const char *e = 0; if (x) e = "bad"; if (e) y++;', "tt ff"),
        ("int n = 0; if (x) n++; if (y) n += 1; if (n == 2) y++;", "ttt tff ftf fff"),
        ('int n = 0; __asm__("" : "+r"(n)); if (n) y++;', "t f"),
        ("if (!p) return 0; while (g--) y++; if (p) y++;", "t ft fft t ft"),
        ("if (!p) return 0; while (g--) p = *(struct s **)p; if (p) y++;", "t ft fft t ft ff"),
        pytest.param("unsigned u = x; if (u >= 0) y++;", "t", marks=needs_clang),
    ],
)
def test_paths_that_contradict_themselves_are_left_out(here, body, possible):
    here.profile(f"{HEAD}int f(int x, int y, struct s *p) {{ {body} return y; }}\n{MAIN}")
    assert sorted(map(outcomes, suggested(here, "f"))) == sorted(possible.split())


@pytest.mark.parametrize("seed", range(4))
def test_no_path_that_can_run_is_left_out(here, seed, level):
    chance = random.Random(seed)

    def value():
        return chance.choice(["a", "b", "c", "*p", "g", "(a & 1)", "(unsigned)b", "(signed char)c", "(a + 1)",
                              "(b * 0.5)"])

    def statement():
        target = chance.choice(["a", "b", "c", "*p", "g"])
        new = chance.choice([chance.randint(-1, 2), f"(int){value()}", condition(), f"{condition()} && {condition()}"])
        return chance.choice([f"{target} = {new};", f"{target} = {new};", f"({target})++;", ";"])

    def condition():
        other = chance.choice([value(), str(chance.randint(-1, 2)), "200", "0"])
        return f"{value()} {chance.choice(['<', '<=', '==', '!=', '>', '>='])} {other}"

    def test():
        loop = "for (int i = 0; i < 2; i++)" * (chance.random() < 0.15)
        return f"{loop} if ({condition()}) {{ {statement()} }}"

    names = [f"f{number}" for number in range(40)]
    source = "int g;\n" + "".join(
        f"void {name}(int a, int b, unsigned char c, int *p) {{\n" + "\n".join(test() for _ in range(4)) + "\n}\n"
        for name in names
    )
    calls = " ".join(
        f"g = v[i / 512 % 8]; {name}(v[i % 8], v[i / 8 % 8], v[i / 64 % 8], i & 4096 ? &g : &(int){{i % 3}});"
        for name in names
    )
    source += "int main(int argc, char **argv) { int v[] = {-2, -1, 0, 1, 2, 3, 200, 201};\n"
    here.profile(source + f"if (argc > 1) for (int i = 0; i < 8192; i++) {{ {calls} }} }}\n", level)
    offered = {
        one["name"]: {path["id"] for path in one["missing_paths"]} for one in here.json("cover", "--all")["functions"]
    }
    here.run("./prog", "all")
    ran = here.functions()
    small = [name for name in names if int(ran[name]["potential_paths"]) <= 64]  # Only these have all theirs listed.
    for name in small:
        assert {path["id"] for path in ran[name]["paths"]} <= offered[name], name
    assert len(small) > 15 and sum(len(offered[name]) for name in small) < 0.9 * sum(
        int(ran[name]["potential_paths"]) for name in small
    )


def test_the_paths_that_complete_coverage_agree_with_themselves(here):
    here.profile(f"int g; int f(int x, int y, int z) {{ if (x) g++; if (x) g--; if (!x) g++; return 0; }}\n{MAIN}")
    text = here.footpath("cover", "--complete", "--function", "f").stdout
    assert sorted("".join(re.findall(r"` ([tf])", path)) for path in text.split("  f #")[1:]) == ["fft", "ttf"]


@pytest.mark.parametrize(
    "definitions, use, texts",
    [
        ("#define M(a, b) ((a) > (b) && (b))", "M(x + 1, p->a)", ["M: (x + 1) > p->a", "p->a"]),
        ("#define IS(s, n) ((s).a == (n) || y)\n#define M(s) IS(s, 2)", "M(*p)", ["M: (*p).a == 2", "M: y"]),
        (
            "#define M(f, ...) (f##h(__VA_ARGS__, #f) && y)\nint gh(int, int, char *s) { return 0; }",
            "M(g, x, (1, 2))",
            ['M: gh(x, (1, 2), "g")', "M: y"],
        ),
        ("#define M(t, v) ((t)(v) > 0 && y)", "M(char, x)", ["M: (char)(x) > 0", "M: y"]),
    ],
)
def test_a_macros_condition_has_the_arguments_of_its_use(here, definitions, use, texts):
    here.profile(f"{HEAD}{definitions}\nint f(int x, int y, struct s *p) {{ return {use}; }}\n{MAIN}")
    assert {decision["text"] for path in suggested(here, "f") for decision in path["decisions"]} == set(texts)


def test_a_passing_suite_is_not_asked_to_fail(here):
    here.write("src/sign.c", "#define NEGATIVE(n) ((n) < 0 ? 1 : 0)\nint sign(int n) { return NEGATIVE(n); }\n")
    source = """#include <assert.h>
#define CHECK(condition) if (condition) {} else failures++
int sign(int), failures;
int main(int argc, char **argv) {
    CHECK(sign(1) == 0);
    assert(sign(2) == 0);
    if (argc > 1) CHECK(failures);
    return failures;
}"""
    here.profile(source, "src/sign.c", name="tests/sign_test.c")
    assert re.findall(r"with `(.*)`", here.footpath("cover").stdout)[:2] == ["NEGATIVE: n < 0", "argc > 1"]
    totals = [here.json("cover", *more)["totals"]["branches"] for more in ([], ["--no-markers"])]
    assert [(one["covered"], one["total"]) for one in totals] == [(2, 4), (4, 10)]
