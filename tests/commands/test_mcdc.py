"""MC/DC, against llvm-cov, GCC and the definitions."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest

from conftest import ROOT, VERSION, needs_clang

# GCC 16.2 counts some outcomes that are masked, and so differs from these.
NEW_GCCS = [shutil.which("gcc-14"), shutil.which("gcc-15"), ROOT / "build/gcc-14/bin/gcc"]
NEW_GCC = next((Path(path) for path in NEW_GCCS if path and Path(path).exists()), None)
USES = [
    "if (E) sink++; return 0;",
    "return E;",
    "int n = 0; while (!n && (E)) n++; return n;",
    "return (E) ? sink : 2;",
    "int x = !(E); return x;",
    "do sink++; while (SAME(E) && sink < 0); return 0;",
    "for (sink = 0; E; sink++) break; return 0;",
]
PLAIN_USES = [use for use in USES if "&&" not in use]


def tree(chance, first, count, negates):
    """A condition's number, or an operator with its operands."""
    if count == 1:
        return ("!", first) if chance.random() < 0.3 else first
    left = chance.randint(1, count - 1)
    node = (
        chance.choice(["&&", "||"]),
        tree(chance, first, left, negates),
        tree(chance, first + left, count - left, negates),
    )
    return ("!", node) if negates and chance.random() < 0.3 else node


def spell(node):
    if isinstance(node, int):
        return f"v[{node}]"
    return f"!{spell(node[1])}" if node[0] == "!" else f"({spell(node[1])} {node[0]} {spell(node[2])})"


def evaluate(node, values):
    """The result, the conditions that were evaluated, and those of them that nothing has masked."""
    if isinstance(node, int):
        return bool(values[node]), {node}, {node}
    result, seen, deciding = evaluate(node[1], values)
    if node[0] == "!" or result == (node[0] == "||"):
        return result != (node[0] == "!"), seen, deciding
    right, more, also = evaluate(node[2], values)
    return right, seen | more, also if right == (node[0] == "||") else deciding | also


def by_definition(node, inputs):
    runs = [(values, *evaluate(node, values)) for values in inputs]
    differences = ([n for n in seen & others if values[n] != second[n]]
                   for values, result, seen, _ in runs for second, other, others, _ in runs if result and not other)
    return (len({each[0] for each in differences if len(each) == 1}),
            len({(n, values[n]) for values, _, _, deciding in runs for n in deciding}))


def program(functions):
    """Each is a body, and the lists of values that it is called with."""
    lines = ["#define SAME(x) (x)", "volatile int sink;"]
    lines += [f"int f{n}(const char *v) {{ {body} }}" for n, (body, _) in enumerate(functions)]
    calls = (f'f{n}("' + "".join(f"\\{value}" for value in values) + '");'
             for n, (_, inputs) in enumerate(functions) for values in inputs)
    return "\n".join([*lines, "int main(void) {", *calls, "}\n"])


def seeded(seed, uses, negates, count=60):
    chance = random.Random(seed)
    sizes = [chance.randint(2, 9) for _ in range(count)]
    nodes = [tree(chance, 0, size, negates) for size in sizes]
    inputs = [
        [[chance.randint(0, 1) for _ in range(size)] for _ in range(chance.randint(0, 2 * size))] for size in sizes
    ]
    return nodes, [(chance.choice(uses).replace("E)", spell(node) + ")").replace(" E;", f" {spell(node)};"), values)
                   for node, values in zip(nodes, inputs)]


def figures(here, *flags):
    return {function["name"]: (function["mcdc"]["covered"], function["mcdc"]["total"])
            for function in here.json("cover", *flags)["functions"]}


def test_random_expressions_count_as_llvm_cov_counts_them(here, level):
    # clang 19 leaves out an expression with a negated one inside it, and llvm-cov 22 overlooks that negation.
    _, functions = seeded(1, USES, negates=False)
    here.profile(program(functions), level)
    here.run(f"clang-{VERSION}", "-w", level, "-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc",
             "main.c")
    here.run("./a.out")
    here.run(f"llvm-profdata-{VERSION}", "merge", "-o", "merged", "default.profraw")
    peer = json.loads(here.run(f"llvm-cov-{VERSION}", "export", "-instr-profile=merged", "a.out").stdout)["data"][0]
    shown = {function["name"]: [flag for record in function["mcdc_records"]
                                for flag in next(part for part in record if isinstance(part, list))]
             for function in peer["functions"]}
    assert figures(here) == {name: (sum(flags), len(flags)) for name, flags in shown.items()}
    totals = here.json("cover")["totals"]["mcdc"]
    assert 50 < totals["covered"] == peer["totals"]["mcdc"]["covered"] < totals["total"] - 50


@pytest.mark.skipif(not NEW_GCC, reason="there is no GCC 14 or 15, nor a micromamba to install one")
def test_the_masking_form_counts_as_gcc_does(here, level):
    _, functions = seeded(2, USES, negates=True)
    here.profile(program(functions), level)
    here.run(NEW_GCC, "-w", "--coverage", "-fcondition-coverage", "main.c")
    here.run("./a.out")
    gcov = NEW_GCC.with_name(NEW_GCC.name.replace("gcc", "gcov"))
    lines = json.loads(here.run(gcov, "--conditions", "-jt", "a-main.gcda").stdout)["files"][0]["lines"]
    peer = {line["function_name"]: tuple(sum(each[key] for each in line["conditions"]) for key in ("covered", "count"))
            for line in lines}
    assert figures(here, "--mcdc", "masking") == peer


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-xc++"],
                                   pytest.param(["--footpath-mode=trace"], marks=needs_clang)], ids=" ".join)
def test_both_forms_follow_their_definitions(here, flags):
    nodes, functions = seeded(3, PLAIN_USES, negates=True)
    here.write("main.c", program(functions))
    here.run("footpath-cc", "-w", *flags, "main.c", "-o", "prog")
    here.run("./prog")
    unique, masking = ([covered for covered, _ in figures(here, *form).values()] for form in ([], ["--mcdc=masking"]))
    assert list(zip(unique, masking))[:-1] == [
        by_definition(node, inputs) for node, (_, inputs) in zip(nodes, functions)
    ]


@pytest.mark.parametrize("form", ["unique-cause", "masking"])
def test_the_values_that_are_advised_show_every_condition(here, form):
    _, functions = seeded(4, PLAIN_USES, negates=True)
    here.profile(program(functions), "-O2")
    missing = here.json("cover", "--mcdc", form)["files"][0]["missing_mcdc"]
    assert len(missing) > 30
    for expression in missing:
        negated = [condition["text"].startswith("!") for condition in expression["conditions"]]
        functions[expression["conditions"][0]["line"] - 3][1].extend(
            [int((value == "T") != flipped) for value, flipped in zip(test, negated)]
            for each in expression["missing"] for test in each["tests"])
    shutil.rmtree(here.data)
    here.profile(program(functions), "-O2")
    here.footpath("cover", "--mcdc", form, "--fail-under", "mcdc=100")


@pytest.mark.parametrize("branches", [0, 30, 70])
def test_a_hundred_conditions_are_exact_even_in_a_function_that_needs_cuts(here, branches):
    node = ("||", 0, 1)
    for n in range(2, 100, 2):
        node = ("&&", node, ("||", n, n + 1))
    chance = random.Random(5)
    inputs = []
    for _ in range(6):
        base = [value for _ in range(50) for value in chance.choice([(1, 0), (0, 1)])]
        inputs += [base, *(base[:n] + [1 - base[n]] + base[n + 1:] for n in chance.sample(range(100), 15))]
    others = "".join(f"if (v[{n}]) sink++;" for n in range(branches))
    here.profile(program([(f"{others} int x = {spell(node)}; {others} return x;", inputs)]), "-O2")
    unique, masking = by_definition(node, inputs)
    assert here.json("cover")["totals"]["mcdc"] == {"covered": unique, "total": 100, "percent": unique} and unique > 30
    assert branches or figures(here, "--mcdc=masking")["f0"] == (masking, 200)


LOOP = "({ int n = 0; for (int i = 0; i < 3; i++) n += v[2]; n; })"


@pytest.mark.parametrize("body, inputs, covered, is_sure", [
    (f"v[0] && v[1] && {LOOP}", ["111", "110", "10-", "0--"], 3, True),
    (f"(v[0] || v[1]) && {LOOP}", ["1-1", "011", "00-"], 2, True),
    (f"(v[0] || v[1]) && {LOOP}", ["1-1", "1-1", "1-0", "1-0", "011", "00-"], 2, False),
    (f"(v[0] || v[1]) && {LOOP}", ["1-1", "010", "00-"], 0, False),
])
def test_a_cut_inside_an_expression_gives_what_is_sure_and_says_if_more_may_be(
    here, level, body, inputs, covered, is_sure
):
    here.profile(program([(f"return {body};", [[int(value == "1") for value in each] for each in inputs])]), level)
    totals = here.json("cover")["totals"]["mcdc"]
    assert (totals["covered"], totals["total"], "covered_is_lower_bound" not in totals) == (covered, 3, is_sure)
    assert ("at least" not in here.footpath("cover").stdout.splitlines()[3]) == is_sure


@needs_clang
def test_an_expression_goes_on_across_a_suspension(here, level):
    here.profile("""#include <coroutine>
        struct Task { struct promise_type {
          Task get_return_object() { return {}; } void return_void() {} void unhandled_exception() {}
          std::suspend_never initial_suspend() { return {}; } std::suspend_never final_suspend() noexcept { return {}; }
        }; };
        std::coroutine_handle<> waiting;
        struct Later { bool value; bool await_ready() { return false; } bool await_resume() { return value; }
                       void await_suspend(std::coroutine_handle<> handle) { waiting = handle; } };
        int sink;
        Task all(bool a, bool b, bool c) { if (a && co_await Later{b} && c) sink++; }
        int main() { all(0, 0, 0); all(1, 1, 1), waiting(); all(1, 0, 1), waiting(); }""",
                 level, "-std=c++20", name="m.cpp")
    assert here.json("cover")["totals"]["mcdc"] == {"covered": 2, "total": 3, "percent": pytest.approx(200 / 3)}


@needs_clang
def test_constants_macros_and_nesting_make_the_expressions_that_were_written(here, level):
    expected = {
        "v[0] && 1 && v[1]": (2, 2), "v[0] || 1 || v[1]": (0, 1), "0 && v[0] && v[1]": (0, 0),
        "v[0] && (sink = 1) && v[1]": (2, 2), "BOTH(v[0], v[1]) || BOTH(v[2], v[2])": (3, 4),
        "v[0] && same(v[1] || v[2])": (4, 4), "__builtin_expect(!!(v[0] || v[1]), 1) && v[2]": (3, 3),
        "(v[0] && v[1]) == v[2]": (2, 2), "v[0] && (v[1] ? v[2] : 0)": (2, 2), "v[0] ? v[1] : v[2]": (0, 0),
    }
    everything = [[n & 1, n >> 1 & 1, n >> 2] for n in range(8)]
    here.profile("#define BOTH(a, b) ((a) && (b))\nstatic int same(int n) { return n; }\n" +
                 program([(f"return {text};", everything) for text in expected]), level)
    found = figures(here)
    assert {text: found[f"f{n}"] for n, text in enumerate(expected)} == expected
    assert "`v[0]` cannot change the result" in here.footpath("cover", "--missing").stdout


def test_an_expression_counts_once_it_has_its_result_whatever_comes_after(here, level):
    here.profile("""#include <cstdlib>
        bool risky(int n) { if (n == 2) throw n; return n; }
        void both(int a, int b) { if (a && risky(b)) std::exit(0); }
        int main() { try { both(1, 2); } catch (int) {} both(0, 0); both(1, 1); }""", level, name="m.cpp")
    (expression,) = here.json("cover")["files"][0]["missing_mcdc"]
    assert (expression["vectors"], expression["missing"]) == (["F-", "TT"], [{"condition": 1, "tests": ["TF"]}])


def test_templates_count_once_and_code_that_was_never_compiled_counts_too(here, level):
    here.profile("""template <class T> bool both(T a, T b) { return a && b; }
        template <class T> bool unused(T a) { return a > 1 || a < -1; }
        template <class T> bool part(T a) { if constexpr (sizeof(T) > 9) return a > 1 && a < 9; else return a; }
        inline bool idle(int a) { return a && a > 2; }
        int main() { both(1, 1), both(0, 1), both(1L, 0L), part(1); }""", level, "-std=c++17", name="m.cpp")
    assert here.json("cover")["totals"]["mcdc"] == {"covered": 1, "total": 8, "percent": 12.5}


def test_each_operand_of_a_fold_is_a_condition_and_advice_names_its_instantiation(here):
    here.profile("template <class... T> bool all(T... t) {\n  return (t && ...); //=2\n}\n"
                 "int main() { all(1, 1, 0), all(0L, 1L); }", "-std=c++17", name="m.cpp")
    here.assert_marked_counts("m.cpp")
    said = here.footpath("cover", "--missing").stdout
    assert "`t #3` is not shown to matter: test `t` true, `t #2` true, `t #3` true\n" in said and ", in `all<" in said


SMALL = "int both(int a, int b) {\n  return a &&\n    b;\n}\nint main(void) { return both(1, 1) + both(0, 1) - 1; }\n"


def test_every_view_gives_the_values_that_would_show_a_condition(here):
    here.profile(SMALL)
    for command in ["cover", "--missing"], ["show", "main.c"], ["show", "both"]:
        assert "`b` is not shown to matter: test `a` true, `b` false\n" in here.footpath(*command).stdout
    here.footpath("cover", "--fail-under", "mcdc=50")
    assert "mcdc=51 fails: it is 50%" in here.footpath("cover", "--fail-under", "mcdc=51", status=1).stderr

    def records(version):
        return re.findall("^MC.*", here.footpath("export", "lcov", "-o", "-", "--lcov-version", version).stdout, re.M)

    assert records("2") == [
        "MCDC:2,1,t,1,0,a",
        "MCDC:2,1,f,1,0,a",
        "MCDC:3,1,t,0,0,b",
        "MCDC:3,1,f,0,0,b",
        "MCF:4",
        "MCH:2",
    ]
    assert records("1") == records("2.0") == []


def test_data_without_paths_says_so_and_fails_a_threshold(here):
    here.build(SMALL, "--footpath-mode=edges")
    here.run("./prog")
    done = here.footpath("cover", "--fail-under", "mcdc=0", status=1)
    assert "no MC/DC" in done.stdout and "no MC/DC" in done.stderr
    assert here.json("cover")["totals"]["mcdc"] == {
        "covered": 0,
        "total": 0,
        "percent": None,
        "functions_without_mcdc": 2,
    }
