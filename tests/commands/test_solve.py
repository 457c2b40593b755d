"""Verdicts, and the tests that come of them."""

import json
import random
import re
import signal
import subprocess

import pytest
from conftest import ROOT, steps, wait_until

COUNTING = """\
#include <stdio.h>
int read(void);
void count(void) {
    int x = read(), y = read(), z = read(), count = 0;
    if (x > 0) count++;
    if (y > 0) count++;
    if (z > 0) count++;
    if (count == 3)
        printf("count = 3");
}
"""

# Factoring. Primes just below 2^32 would not do: Z3 finds those within a second.
HARD = "int hard(unsigned long a, unsigned long b) { return a > 1 && b > 1 && !((a | b) >> 32) && a * b == {}ul; }\n"
HARD = HARD.replace("{}", str(2654435761 * 3266489917))


def solve(here, source, *options, name="main.c", flags=()):
    here.build(source, "-c", *flags, name=name, output="a.o")
    return {function["name"]: function for function in here.json("solve", "a.o", *options)["functions"]}


def verdicts(function):
    return "".join(path["verdict"][0] for path in function["paths"])


def run_tests(here, name="tests.c", *flags):
    """Builds and runs the tests, and checks that each path which they claim has run."""
    compiler = "footpath-cc" if name.endswith(".c") else "footpath-c++"
    here.run(compiler, "-w", "-fsanitize=address", *flags, name, "-o", "tests", "-lm")
    here.run("./tests")
    claimed = set(re.findall(r"^ \* (\S.*) #(\d+)$", (here.path / name).read_text(), re.M))
    ran = {(name, path["id"]) for name, function in here.functions().items() for path in function["paths"]}
    assert claimed <= ran
    return claimed, ran


def test_the_counting_example_has_eight_feasible_paths(here, level):
    count = solve(here, COUNTING, "--tests", "tests.c", flags=[level])["count"]
    assert sorted(verdicts(count)) == sorted("f" * 8 + "i" * 8)
    (printing,) = [path for path in count["paths"] if path["inputs"] and ("count == 3", "true") in steps(path)]
    assert len(printing["inputs"]) == 3 and min(printing["inputs"].values()) > 0
    assert steps({"decisions": count["paths"][2]["conflict"]}) == [("z > 0", "false"), ("count == 3", "true")]
    assert "read() #3 = " in here.footpath("solve", "a.o", "--reach", "main.c:9").stdout
    claimed, ran = run_tests(here, "tests.c", level)
    assert len(claimed) == 8 and claimed == ran


class RandomFunction:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def value(self, depth=2):
        pick = self.random.choice
        if not depth or self.random.random() < 0.3:
            return pick(["a", "b", "x", "x", "y", str(self.random.randrange(20)), "table[a & 7]", "box[b & 1]"])
        left, right = self.value(depth - 1), self.value(depth - 1)
        return pick(
            [f"({left} {operator} {right})" for operator in "+-^&|*"]
            + [f"({left} >> 2)", f"({left} % 5)", f"(signed char){left}", f"half({left})"]
        )

    def condition(self):
        tests = [f"{self.value(1)} {self.random.choice(['<', '>', '==', '!=', '>='])} {self.value(1)}" for _ in "ab"]
        return self.random.choice([tests[0], tests[0], " && ".join(tests), " || ".join(tests)])

    def statement(self, depth):
        def inner():
            return "{ " + " ".join(self.statement(depth - 1) for _ in range(self.random.randint(1, 2))) + " }"

        simple = [lambda: f"{self.random.choice(['x', 'y', 'box[a & 1]'])} = {self.value()};"]
        nested = [
            lambda: f"if ({self.condition()}) {inner()}",
            lambda: f"if ({self.condition()}) {inner()} else {inner()}",
            lambda: f"if ({self.condition()}) return x;",
            lambda: f"for (int i = 0; i < (b & 3); i++) {{ x += i; {inner()} }}",
            lambda: f"switch ({self.value(1)} & 3) {{ case 0: {inner()} case 2: {inner()} break; default: y++; }}",
        ]
        return self.random.choice(simple + nested * bool(depth))() + "\n"

    def text(self, name):
        body = "".join(self.statement(depth) for depth in (0, 2, 1, 1))
        variables = "int x = a, y = 3, box[2] = {1, b};"
        return f"int {name}(unsigned char a, signed char b) {{ {variables}\n{body}return x; }}\n"


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_agree_with_running_every_input(here, seed):
    writer, names = RandomFunction(seed), [f"f{number}" for number in range(6)]
    source = "static const int table[8] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
    source += "static int half(int n) { return n < 0 ? -n / 2 : n / 2; }\n" + "".join(map(writer.text, names))
    calls = " ".join(f"{name}(n, n >> 8);" for name in names)
    source += f"int main(void) {{ for (int n = 0; n < 65536; n++) {{ {calls} }} }}\n"
    flags = ["-fwrapv", ["-O0", "-O2"][seed % 2]]
    here.build(source, *flags)
    here.run("./prog", env={"FOOTPATH_DATA": "truth"})
    truth = here.functions("truth")
    solved = here.json("solve", "prog", "--function", "f*", "--tests", "tests.c", "--timeout", "30",
                       "--query-timeout", "10")["functions"]
    found = [
        (path["verdict"], path["id"] in {ran["id"] for ran in truth[function["name"]]["paths"]})
        for function in solved
        for path in function["paths"]
    ]
    assert ("feasible", False) not in found and ("infeasible", True) not in found
    assert sum(verdict != "unknown" for verdict, _ in found) >= 0.95 * len(found)
    assert len(run_tests(here, "tests.c", *flags)[0]) >= 0.9 * found.count(("feasible", True)) > 0


SEMANTICS = """\
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct node { int kind; unsigned flag : 3; struct node *next; const char *name; double weight; };
struct pair { int low, high; };
struct big { long a, b, c; };
static const char *const words[] = {"zero", "one"};
extern int limit;
void elsewhere(int *);
int unknown(void);
#define F(name, ...) static __attribute__((used)) int name(__VA_ARGS__)
F(wraps, unsigned n) { return n + 1 < n; }
F(wrapping, unsigned n) { if (n + 1 < n) return 1; return 0; }
F(narrow, unsigned char c) { if (c > 255) return 1; return 0; }
F(not_a_number, double d) { if (d != d) return 1; return 0; }
F(rounding, float f) { if (f + 1 == f && f < 1e9f && f > 0) return 1; return 0; }
F(square, float f) { if (fabsf(f) < 0) return 1; return 0; }
F(list, const struct node *n) { if (n && n->next && n->next->kind == 77 && n->flag == 5) return 1; return 0; }
F(by_value, struct pair p, struct big b) { if (p.high == 4 && b.c == -9) return 1; return 0; }
F(named, struct node *n) { if (!strcmp(n->name, words[1])) return 1; return 0; }
F(lengths, const char *s) { if (strlen(s) == 3 && s[1] == 0) return 1; return 0; }
F(suffix, const char *s) { const char *dot = strrchr(s, '.'); if (dot && dot != strchr(s, '.')) return 1; return 0; }
F(last_dot, const char *s) { const char *dot = strrchr(s, '.'); if (dot && !strchr(s, '.')) return 1; return 0; }
F(finds, const char *s) { if (strstr(s, "://") == s + 3) return 1; return 0; }
F(finds_nothing, const char *s) { if (strstr(s, "") != s) return 1; return 0; }
F(appends, char *to, const char *from) { if (strlen(strcat(to, from)) == 2) return 1; return 0; }
F(pads, const char *s) { char b[4]; strncpy(b, s, 4); if (!b[1] && b[3]) return 1; return 0; }
F(joins, const char *s) { char b[40] = "a"; strncat(strcat(b, "b"), s, 2); if (!strcmp(b, "abxy")) return 1; return 0; }
F(twin, void) { char *t = strdup("ab"); if (t && t[1] != 'b') return 1; free(t); return 0; }
F(classes, char c) { if (c > 0 && isdigit(c) && isalpha(c)) return 1; return 0; }
F(cases, unsigned char c) { if (toupper(c) == 'Q' && c != 'Q') return 1; return 0; }
F(copied, const char *s) { int n; memcpy(&n, s, 4); if (n == 0x64636261) return 1; return 0; }
F(global, int n) { if (n > limit && limit == 1000) return 1; return 0; }
F(aliased, int *a, int *b) { *a = 1; *b = 2; if (*a == 2) return 1; return 0; }
F(span, const char *from, const char *to) { if (to - from == 5) return 1; return 0; }
F(clobbered, void) { int n = 0; elsewhere(&n); if (n) return 1; return 0; }
F(opaque, void) { if (unknown() == 3) return 1; return 0; }
F(heedless, int n) { elsewhere(0); if (n == 3) return 1; return 0; }
F(assembly, int n) { __asm__("" : "+r"(n)); if (n) return 1; return 0; }
F(shaky, volatile int *p) { if (*p != *p) return 1; return 0; }
F(reads, int fd) { char b[4]; if (read(fd, b, 4) == 4 && b[3] == 'x') return 1; return 0; }
F(scans, void) { int n; if (scanf("%d", &n) == 1 && n == 4242) return 1; return 0; }
F(gets_one, void) { if (getchar() > 255) return 1; return 0; }
F(calls_back, int (*f)(int)) { if (f(1) == 7) return 1; return 0; }
F(allocates, void) { char *p = malloc(4); if (!p) return 1; free(p); return 0; }
F(dies, int n) { if (n == 9) abort(); return 0; }
F(fifth_turn, const char *s) { for (int i = 0; s[i]; i++) if (i == 5) return 1; return 0; }
"""


def test_the_machine_has_exact_semantics(here, level):
    solved = solve(here, SEMANTICS, "--tests", "tests.c", "--timeout", "30", "--query-timeout", "10", flags=[level])
    expected = {"narrow": "if", "square": "if", "lengths": "iff", "classes": "ifff", "gets_one": "if"}
    expected |= {"last_dot": "uff", "pads": "iff", "twin": "iff", "finds_nothing": "if"}
    expected |= {"clobbered": "uu", "opaque": "uu", "assembly": "uu", "shaky": "uf", "fifth_turn": "ifffff"}
    found = {name: verdicts(function) for name, function in solved.items()}
    assert found == {name: expected.get(name, "f" * len(found[name])) for name in found}
    first = {name: function["paths"][0] for name, function in solved.items()}
    assert first["wrapping"]["inputs"] == {"n": 2**32 - 1} and first["named"]["inputs"] == {"n->name": "one"}
    assert first["list"]["inputs"]["n->next->kind"] == 77 and first["cases"]["inputs"] == {"c": ord("q")}
    assert "inline assembly" in first["assembly"]["reason"] and "calls unknown" in first["opaque"]["reason"]
    untested = {name for name, path in first.items() if path["verdict"] == "feasible" and "reason" in path}
    assert untested == {"allocates", "dies"}
    assert len(run_tests(here, "tests.c", level)[0]) == "".join(found.values()).count("f") - 3
    assert verdicts(solve(here, SEMANTICS, "--function", "opaque", "--input", "unknown")["opaque"]) == "ff"


def test_cxx_functions_methods_and_overloads_get_tests(here):
    source = """\
    #include <string>
    namespace shapes {
    enum class Kind { round, flat };
    class Box {
        int side;
        int secret() const { return side ? 1 : 0; }
    public:
        bool holds(const Box &other, Kind kind) const;
    };
    bool Box::holds(const Box &other, Kind kind) const { return kind == Kind::flat && side > other.side + secret(); }
    int size(long n) { return n > 5 ? 1 : 0; }
    int size(const char *s) { return s && *s ? 1 : 0; }
    template <class T> T twice(T n) { return n > 3 ? n : n + n; }
    template short twice(short);
    int seed() { return 3; }
    const int fixed = seed();
    int constant() { return fixed == 3 ? 1 : 0; }
    int text(const std::string &s) { if (s.empty()) return 1; return 0; }
    int guarded(int n) { try { if (n) throw n; } catch (int) { return 1; } return 0; }
    }"""
    solved = solve(here, source, "--tests", "tests.cpp", name="main.cpp")
    assert verdicts(solved["shapes::guarded(int)"]) == "ffu" and verdicts(solved["shapes::constant()"]) == "uu"
    assert "cannot call" in solved["shapes::Box::secret() const"]["paths"][0]["reason"]
    tested = {name.partition("(")[0] for name, _ in run_tests(here, "tests.cpp")[0]}
    assert tested == {f"shapes::{name}" for name in ("Box::holds", "size", "twice<short>", "guarded", "seed")}


def test_other_commands_use_the_verdicts_until_the_code_changes(here):
    source = "static int top(void) { return 9; }\nint f(int n) {\n if (n < 5 && n > top())\n return 1;\n return 0;\n}\n"
    source += "int main(void) { return f(1) + f(7); }"
    here.profile(source)
    before = here.json("cover")["totals"]["paths"]
    assert "`n > top()` is always false" in here.footpath("solve", "prog").stdout
    after = here.json("cover")["totals"]["paths"]
    assert (before["total"], after["total"], after["infeasible"]) == ("5", "4", 1)
    here.footpath("cover", "--fail-under", "paths=100", status=1)
    assert "always false" in here.footpath("cover", "--fail-under", "paths=100", "--use-verdicts").stdout
    assert here.json("complexity", "prog")["functions"][0]["infeasible_paths"] == 1
    assert "cannot all hold" in here.footpath("show", "f", "--path", "0").stdout
    assert "every path through it" in here.footpath("solve", "prog", "--reach", "main.c:4", status=1).stderr
    (shown,) = here.json("show", "f", "--path", "0")["functions"]
    assert (shown["infeasible_paths"], shown["paths"][0]["verdict"]) == (1, "infeasible")
    assert steps({"decisions": shown["impossible_outcomes"]}) == [("n > top()", "true")]
    here.profile(source.replace("return 9", "return 2"))
    assert here.json("cover")["totals"]["paths"]["infeasible"] == 0
    assert here.json("solve", "prog")["totals"]["infeasible"] == 0


def test_an_audit_finds_a_proof_that_undefined_behaviour_breaks(here):
    source = """#include <sys/mman.h>
    static const int fixed = 1;
    int f(void) { const int *p = &fixed; if (*p == 2) return 1; return 0; }
    int main(int n, char **v) { mprotect((void *)((long)&fixed & -4096), 4096, 3);
        *(volatile int *)&fixed = n; f(); }"""
    here.profile(source)
    assert here.json("solve", "prog", "--audit") == {"examined": 2, "refuted": 0, "cut_short": 0}
    here.run("./prog", "x")
    assert "of f were proved impossible" in here.footpath("solve", "prog", "--audit", status=1).stderr


def test_an_audit_counts_apart_the_paths_that_it_could_not_finish(here):
    here.profile(HARD + "int main(void) { return !hard(2654435761, 3266489917); }")
    audit = here.footpath("solve", "prog", "--audit", "--function=hard", "--query-timeout=0.01", "--json", status=1)
    assert json.loads(audit.stdout) == {"examined": 0, "refuted": 0, "cut_short": 1}


def test_a_line_that_ran_is_reached_though_the_first_paths_to_it_are_impossible(here):
    tests = "".join(f"if (n >> {bit} & 1) found++;\n" for bit in range(14))
    source = f"int f(int n) {{ int found = 0;\nif (found) found = 9;\n{tests}return found; }}\n"
    here.build(source + "int main(void) { return f(0); }")
    unknown = here.footpath("solve", "prog", "none", "--reach", "main.c:17", status=1)
    assert unknown.stdout == "" and "no proof" in unknown.stderr and "none does not exist yet" in unknown.stderr
    here.run("./prog")
    assert "feasible" in here.footpath("solve", "prog", "--reach", "main.c:17").stdout


def test_a_line_in_an_included_part_of_a_function_is_reached(here):
    here.write("rules.y", "\n" * 20 + "if (n == 77)\n  return 1;\n")
    here.build('int f(int n) {\n#include "rules.y"\nreturn 0;\n}', "-c")
    assert "n = 77" in here.footpath("solve", "prog", "--reach", "rules.y:22").stdout


def test_a_huge_function_is_sampled(here):
    tests = "".join(f"if (n >> {bit} & 1) found++;\n" for bit in range(40))
    f = solve(here, f"int f(long n) {{ int found = 0;\n{tests}return found; }}")["f"]
    assert not f["complete"] and f["potential_paths"] == str(2**40) and "f" in verdicts(f)
    assert "feasible with" in here.footpath("solve", "a.o", "--reach", "main.c:30").stdout


@pytest.mark.parametrize(
    "limits, reason",
    [
        (["--timeout", "0.3", "--query-timeout", "100"], "its function ran out of time"),
        (["--query-timeout", "1", "--timeout", "100"], "a query ran out of time"),
        (["--memory", "1"], "memory"),
    ],
)
def test_a_limit_gives_unknown_and_the_run_goes_on(here, limits, reason):
    solved = solve(here, HARD + "int easy(int n) { return n ? 1 : 0; }", *limits)
    assert solved["hard"]["paths"][0]["verdict"] == "unknown" and reason in solved["hard"]["paths"][0]["reason"]
    assert "--memory" in limits or verdicts(solved["easy"]) == "ff"


def test_an_interrupt_keeps_the_verdicts_so_far(here):
    here.build(HARD + "int easy(unsigned n) { return n < 0 ? 1 : 0; }", "-c", output="a.o")
    limits = ["--timeout", "100", "--query-timeout", "100", "--jobs=2"]
    solver = here.start("footpath", "solve", "a.o", *limits, stderr=subprocess.PIPE)
    wait_until(lambda: list(here.data.glob("verdicts/[0-9a-f]*")))
    solver.send_signal(signal.SIGINT)
    assert b"are kept" in solver.communicate()[1] and solver.returncode == -signal.SIGINT
    kept = {path: path.stat().st_ino for path in here.data.glob("verdicts/*")}
    assert [f["infeasible_paths"] for f in here.json("complexity", "a.o")["functions"]] == [0, 1]
    assert here.json("solve", "a.o", "--function", "easy", "--memory", "1")["totals"]["unknown"] == 0
    assert kept == {path: path.stat().st_ino for path in here.data.glob("verdicts/*")}


def test_the_recipe_for_shards_works(here):
    source = "".join(f"int f{n}(unsigned n) {{ return n > {n} && n < {n}; }}\n" for n in range(1, 13))
    here.build(source + "int main(void) {}", output="app")
    here.run("./app")
    recipe = re.search(r"```sh\n(seq .*?)```", (ROOT / "docs/guides/solve.md").read_text(), re.S)[1]
    here.run("sh", "-ec", recipe, env={"HOME": str(here.path)})
    assert here.json("cover", "all.footpath")["totals"]["paths"]["infeasible"] == 12
    shares = [len(here.json("solve", "app", "--shard", f"{index}/3")["functions"]) for index in (1, 2, 3)]
    assert sum(shares) == 13 and max(shares) < 13


def test_bad_input_says_what_to_do(here):
    here.build(COUNTING, "-c", "--footpath-no-bitcode", output="bare.o")
    assert "without --footpath-no-bitcode" in here.footpath("solve", "bare.o", status=2).stderr
    here.write("wrapper", "#!/bin/sh\n")
    assert ".libs" in here.footpath("solve", "wrapper", status=2).stderr
    here.build(COUNTING, "-c", output="a.o")
    assert "did not write it" in here.footpath("solve", "a.o", "--tests", "main.c", status=2).stderr
    assert (here.path / "main.c").read_text() == COUNTING
    for options in ["--shard", "0/2"], ["--reach", "main.c"], ["--reach", "main.c:2"], ["--timeout", "0"]:
        assert options[0] in here.footpath("solve", "a.o", *options, status=2).stderr


@pytest.mark.parametrize("flags", [["-flto"], ["-gz", "-Wl,--gc-sections"], ["-fuse-ld=lld", "-Wl,--gc-sections"]])
def test_bitcode_reaches_the_program_and_is_not_loaded(here, flags):
    here.build("int main(int n, char **v) { return n > 1 && n < 0; }", "-O2", *flags)
    assert here.json("solve", "prog")["totals"]["infeasible"] == 1
    assert ".debug.footpath" not in here.run("readelf", "-lW", "prog").stdout
    here.run("strip", "prog")
    assert "has no bitcode" in here.footpath("solve", "prog", status=2).stderr


def test_a_proof_rests_on_the_callees_and_tables_of_every_copy(here):
    here.write("h.h", "static int f(unsigned char x) { if (x > limit()) return 1; return 0; }")
    user = 'static const int table[] = {LIMIT};\nstatic int limit(void) { return *table; }\n'
    user += '#include "h.h"\nint NAME(int n) { return f(n); }'
    here.build(user, "-c", "-DLIMIT=300", "-DNAME=main", output="main.o")
    here.run("footpath-cc", "main.o", "-o", "prog")
    here.run("./prog")
    here.footpath("solve", "prog")
    assert here.json("cover")["totals"]["paths"]["infeasible"] == 1
    here.build(user, "-DLIMIT=100", "-DNAME=other", "main.o", name="other.c", output="both")
    assert here.json("solve", "both")["totals"]["infeasible"] == 0
    here.build(user, "-DLIMIT=100", "-DNAME=main")
    here.run("./prog")
    assert here.json("cover")["totals"]["paths"]["infeasible"] == 0


@pytest.mark.parametrize("solved", ["one", "two"])
def test_the_verdicts_on_any_copy_of_a_function_are_used(here, solved):
    here.write("h.h", "static int f(int x) { if (x > limit()) return 1; return 0; }")
    for name, limit in ("one", 3), ("two", 4):
        user = f'static int limit(void) {{ return {limit}; }}\n#include "h.h"\nint main(int n) {{ return f(n); }}'
        here.build(user, "-w", name=f"{name}.c", output=name)
        here.run(f"./{name}")
    here.footpath("solve", solved)
    cover = here.footpath("cover")
    assert "solve has an input" in cover.stdout and not cover.stderr


def test_verdicts_outlive_an_edit_elsewhere_and_another_level(here):
    source = "int f(unsigned n) { return n > 5 && n < 3; }\nint main(void) { return 0; }"
    here.profile(source)
    here.footpath("solve", "prog")
    here.profile("\n" + source.replace("return 0", "return f(1)"), "-O2")
    assert here.json("cover")["totals"]["paths"]["infeasible"] == 1


def test_a_call_that_exits_makes_no_condition_constant(here):
    source = "#include <stdlib.h>\nstatic void die(void) { exit(1); }\n"
    f = solve(here, source + "int f(int x, int y) {\n if (x < 0)\n die();\n return y ? 1 : 2;\n}")["f"]
    assert verdicts(f) == "iiff" and not f["impossible_outcomes"]
    assert "no input was found" in here.footpath("solve", "a.o", "--reach", "main.c:5", status=1).stderr


def test_what_the_models_leave_open_is_neither_proved_nor_witnessed(here):
    source = """
    #include <errno.h>
    #include <stdlib.h>
    #include <string.h>
    int is_tolower_safe(int);
    int sets_errno(void) { int *e = &errno; *e = 0; free(malloc(-1)); if (*e) return 1; return 0; }
    int like_libc(void) { if (is_tolower_safe('a') == 7) return 1; return 0; }
    int address(char *p, long n) { if ((long)p == (n | 8)) return 1; return 0; }
    int size_of_sign(const char *s) { int order = strcmp(s, "a"); if (order == 1) return 1; return 0; }
    int two_nans(float a, float b) {
        if (__builtin_signbit((double)a) != __builtin_signbit((double)b) && a != a && b != b) return 1;
        return 0;
    }"""
    assert {verdicts(function)[0] for function in solve(here, source).values()} == {"u"}


@pytest.mark.parametrize("suffix", [".c", ".cpp"])
def test_the_tests_of_main_count_as_main(here, suffix):
    source = "#include <stdio.h>\nint main(int n, char **v) { if (n > 1 && getchar() == v[1][0]) puts(v[1]); }"
    solve(here, source, "--tests", "tests" + suffix, name="main" + suffix)
    claimed, ran = run_tests(here, "tests" + suffix)
    assert claimed == ran == {("main", id) for id in "012"}


@pytest.mark.parametrize("name, source", [
    ("main.c", "inline int twice(int n) { return 2 * n; }\n"
               "__attribute__((const)) int big(int n) { return twice(n) > 9 ? 1 : 0; }"),
    ("main.cpp", "struct Shape { virtual int sides(); };\nint some(int n) { Shape shape; return n > 2 ? 1 : 0; }"),
])
def test_tests_of_optimised_code_build_alone_without_optimisation(here, name, source):
    here.build(source, "-O2", "-c", name=name, output="main.o")
    here.footpath("solve", "main.o", "--tests", "t" + name)
    here.run("footpath-cc" if name == "main.c" else "footpath-c++", "-Wunused-value", "-Werror", "t" + name)
    here.run("./a.out")
    assert here.json("cover", "--function=[bs]*")["totals"]["branches"] == {"covered": 2, "total": 2, "percent": 100}


BUILT_INS = [
    "__builtin_popcount(n) == 11", "n && __builtin_clz(n) == 3", "n && __builtin_ctz(n) == 6",
    "__builtin_bswap32(n) == 0x12345678", "__builtin_abs(n | 1) == 77 && n < 0",
    "__builtin_add_overflow(n, 2000000000, &n) && n == -2000000000", "__builtin_sub_overflow(5u, (unsigned)n, &u)",
    "__builtin_mul_overflow((unsigned)n, 3u, &u) && u == 2", "x > -9 && x < 9 && (int)x == -3 && x != -3",
    "x >= 0 && x < 9 && (unsigned)x == 7", "__builtin_isinf(x) && x < 0", "__builtin_isnormal(x) && x < 1e-30f",
    "__builtin_isnan(x)", "__builtin_fabsf(x) == 2 && x < 0", "__builtin_floorf(x) == -2 && __builtin_ceilf(x) == -1",
    "__builtin_roundf(x) == 3 && __builtin_truncf(x) == 2", "x * 2 + 1 == 8",
]
NEVER = ["__builtin_popcount(n) > 32", "n > 0 && __builtin_clz(n) == 0", "n & 1 && __builtin_ctz(n)",
         "__builtin_bswap32(n & 255) & 255", "n > 0 && n < 9 && __builtin_add_overflow(n, 1, &n)",
         "x > 1 && x < 2 && (int)x != 1", "__builtin_isinf(x) && __builtin_isnormal(x)", "__builtin_fabsf(x) < 0"]


def test_built_in_functions_are_solved_as_the_processor_computes_them(here):
    conditions = BUILT_INS + NEVER
    here.build("".join(f"int f{i}(int n, float x) {{ unsigned u; if ({condition}) return 1; return 0; }}\n"
                       for i, condition in enumerate(conditions)), "-c", output="main.o")
    solved = here.json("solve", "main.o", "--tests=tests.c", "--query-timeout=20", "--timeout=60")["functions"]
    taken, claimed = run_tests(here, "tests.c", "-lm")[0], {}
    for function in solved:
        (path,) = (path for path in function["paths"] if {step["outcome"] for step in path["decisions"]} == {"true"})
        claimed[conditions[int(function["name"][1:])]] = path["verdict"]
    assert claimed == dict.fromkeys(BUILT_INS, "feasible") | dict.fromkeys(NEVER, "infeasible")
    assert len(taken) >= 2 * len(BUILT_INS)


def test_merging_keeps_the_fuller_verdicts_in_either_order(here):
    here.write("sensor.c", "int sensor(void) { return 0; }")
    here.build("int sensor(void);\nint f(void) { return sensor() == 6 ? 1 : 0; }\nint main(void) {}", "sensor.c")
    here.run("./prog")
    counts = [here.json("solve", "prog", *options)["totals"] for options in (["a"], ["b", "--input=sensor"])]
    assert counts[0]["unknown"] > counts[1]["unknown"] == 0
    for name, order in ("ab", ["a", "b"]), ("ba", ["b", "a"]):
        here.footpath("merge", "-o", name, "footpath.data", *order)
    assert (here.path / "ab").read_bytes() == (here.path / "ba").read_bytes()
    (function,) = here.json("cover", "ab", "--function=f")["functions"]
    assert [path["verdict"] for path in function["missing_paths"]] == ["feasible", "feasible"]


def test_a_members_initialiser_that_goes_both_ways_is_no_likely_bug(here):
    here.profile("struct Pair { int a, b = a ? 1 : 2; };\nint main() {\n return Pair{1}.b + Pair{0}.b - 3;\n}\n",
                 name="main.cpp")
    here.footpath("solve", "prog")
    (main,) = here.json("cover", "--function=main")["functions"]
    assert main["paths"]["infeasible"] == 3 and main["impossible_outcomes"] == []
