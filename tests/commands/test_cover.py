"""What cover and complexity count, and what they suggest."""

import pytest
from conftest import steps
from flow_programs import Function, rank

FOUR_TESTS = """\
int f(int A, int B, int C, int D) {
    if ((A || B) && (C || D))
        return 1;
    return 0;
}
int main(void) { f(1, 0, 1, 0); f(0, 1, 0, 1); f(0, 0, 0, 0); f(1, 0, 0, 0); return 0; }
"""


def sequence(count, name="f"):
    tests = "".join(f"    if (n % {i + 2} == 0)\n        found++;\n" for i in range(count))
    return f"int {name}(int n) {{\n    int found = 0;\n{tests}    return found;\n}}\n"


def covered(here, *arguments):
    return {function["name"]: function for function in here.json("cover", *arguments)["functions"]}


def ratio(figures):
    return figures["covered"], int(figures["total"])


def test_full_branch_coverage_still_misses_three_paths(here, level):
    ran = {path["id"]: steps(path) for path in here.profile(FOUR_TESTS, level)["f"]["paths"]}
    f = covered(here)["f"]
    assert [ratio(f[kind]) for kind in ("lines", "branches", "paths")] == [(4, 4), (8, 8), (4, 7)]
    outcomes = {"".join(outcome[0] for _, outcome in steps(path)) for path in f["missing_paths"]}
    assert outcomes == {"tft", "ftt", "ftff"}
    for path in f["missing_paths"]:
        differences = [(one["text"], one["outcome"]) for one in path["differences"]]
        assert differences == [step for step in steps(path) if step not in ran[path["nearest"]]]
        assert sum(text in dict(ran[path["nearest"]]) for text, _ in differences) == 1
    text = here.footpath("cover").stdout
    assert text.count("but with") == 3 and "but with `A` false" in text


def test_complexity_needs_no_run_and_tells_sequence_from_nesting(here):
    nested = "int nested(int a, int b, int c) { if (a) { if (b) { if (c) return 1; } } return 0; }\n"
    here.build(sequence(3, "three") + nested + sequence(70, "seventy"), "-c", output="a.o")
    here.run("ar", "rc", "lib.a", "a.o")
    here.run("footpath-cc", "-shared", "-fPIC", "-s", "main.c", "-o", "lib.so")
    for program in "a.o", "lib.a", "lib.so", ".":
        rows = [(f["name"], f["potential_paths"], f["mccabe"]) for f in here.json("complexity", program)["functions"]]
        assert rows == [("seventy", str(2**70), 71), ("three", "8", 4), ("nested", "4", 4)]
    here.footpath("complexity", "a.o", "--fail-over", f"paths={2**70}", "--fail-over", "mccabe=71")
    for limit in f"paths={2**70 - 1}", "mccabe=70":
        complaint = here.footpath("complexity", "a.o", "--fail-over", limit, status=1).stderr
        assert "seventy" in complaint and "three" not in complaint
    assert "paths=N" in here.footpath("complexity", "a.o", "--fail-over", "npath=3", status=2).stderr


def test_a_program_that_footpath_did_not_build_is_named(here):
    here.build("int main(void) {}")
    here.run("gcc", "main.c", "-o", "plain")
    here.run("footpath-cc", "-flto", "-c", "main.c")
    here.write("cut", (here.path / "prog").read_bytes()[:5000])
    causes = {"plain": "did not build", "main.c": "not a program", "main.o": "bitcode", "cut": "truncated"}
    for name, cause in (causes | {"absent": "No such"}).items():
        complaint = here.footpath("complexity", name, status=2).stderr
        assert f"{name}: " in complaint and cause in complaint


def test_one_huge_function_does_not_swamp_the_figure(here):
    here.profile(sequence(70) + "int main(void) { return f(1) + f(101); }")
    result = here.json("cover")
    f = result["functions"][0]["paths"]
    assert f["total"] == str(2**70) and f["covered"] == 1 and f["covered_is_lower_bound"]
    assert result["totals"]["paths"]["total"] == str(2**70 + 1)
    assert 50 < result["totals"]["paths"]["percent"] < 53
    assert all(len(path["differences"]) == 1 for path in result["functions"][0]["missing_paths"])


@pytest.mark.parametrize("seed", range(24))
def test_random_functions_agree_with_brute_force(here, seed):
    model = Function(seed)
    here.profile("\n".join(model.lines), ["-O0", "-O2"][seed % 2])
    f = covered(here, "--all", "--complete")["f"]

    paths, ran, pairs_run = model.paths(), set(), set()
    for call in model.calls():
        truth = {}
        ran |= set(call)
        pairs_run |= {pair for path in call for pair in model.pairs(path, truth)}
    pairs = {pair for path in paths for pair in model.pairs(path)}
    assert ratio(f["def_use"]) == (len(pairs_run), len(pairs))
    missing = {
        (one["variable"], one["definition"]["line"] if one["definition"] else -one["carried_at"], one["use"]["line"])
        for one in f["missing_def_use"]
    }
    assert missing == pairs - pairs_run

    assert ratio(f["paths"]) == (len(ran), len(paths))
    if len(paths) > 64:
        assert ratio(f["paths"]["basis"]) == (rank(ran), rank(paths))
    else:
        assert len(f["missing_paths"]) == len(paths) - len(ran)
    executed = here.functions()["f"]["paths"]
    assert not {path["id"] for path in executed} & {path["id"] for path in f["missing_paths"]}
    outcomes = {(one["line"], one["outcome"]) for path in executed + f["completing_paths"] for one in path["decisions"]}
    assert len(outcomes) == f["branches"]["total"]

    line = model.random.choice([node.line for path in paths for node in path if node.uses])
    here.write("one.diff", f"+++ b/main.c\n@@ -0,0 +{line} @@\n+{model.lines[line - 1]}\n")
    through = {path for path in paths if any(node.line == line for node in path)}
    assert ratio(covered(here, "--diff", "one.diff")["f"]["paths"]) == (len(through & ran), len(through))


def test_variables_go_by_their_own_names_and_scopes(here, level):
    here.profile(
        """\
        static void fill(int *p) { *p = 1; }
        int f(int tmp, int n) {
            int hidden;
            fill(&hidden);
            for (int i = 0; i < n; i++) {
                int tmp;
                if (i > 5) tmp = 1;
                else if (i > 3) tmp = 2;
                if (i > 3) return tmp;
            }
            return tmp + hidden;
        }
        int main(void) { f(0, 1); }""",
        level,
    )
    pairs = covered(here, "--all")["f"]["missing_def_use"]
    missing = [(pair["variable"], pair["definition"]["line"], pair["use"]["line"]) for pair in pairs]
    assert sorted(pair for pair in missing if pair[0] != "i") == [("tmp", 7, 9), ("tmp", 8, 9)]


def test_code_that_never_ran_or_never_started_is_uncovered(here):
    here.build("int idle(int n) { return n ? 1 : 2; }\nint main(void) { return 0; }")
    here.build("int other(void) { return 1; }", "-c", name="other.c", output="other.o")
    assert "nothing has run" in here.footpath("cover", "--objects", ".", "--fail-under", "lines=0", status=1).stderr
    here.footpath("cover", "--fail-under", "lines=0", status=2)
    here.run("./prog")
    assert {name: ratio(f["lines"]) for name, f in covered(here).items()} == {"idle": (0, 1), "main": (1, 1)}
    everything = covered(here, "--objects", ".")
    assert {name: f["calls"] for name, f in everything.items()} == {"idle": 0, "main": 1, "other": 0}
    assert "Never called: idle, other" in here.footpath("cover", "--objects", ".").stdout
    (here.path / "empty").mkdir()
    assert "empty holds no program" in here.footpath("cover", "--objects", "empty", status=2).stderr


def test_a_threshold_passes_at_equality_and_never_on_nothing(here):
    here.profile(FOUR_TESTS)
    figure = here.json("cover")["totals"]["paths"]["percent"]
    assert figure == pytest.approx((4 / 7 + 1) / 2 * 100)
    here.footpath("cover", "--fail-under", f"paths={figure},lines=100", "--fail-under", "def-use=100%")
    assert "it is 78.571%" in here.footpath("cover", "--fail-under", "paths=78.58", status=1).stderr
    done = here.footpath("cover", "--function", "main", "--fail-under", "branches=0", status=1)
    assert "nothing to measure" in done.stderr
    for bad in "lines=101", "lines=-1", "lines=nan", "lines=", "lines", "regions=5", "":
        assert "--fail-under" in here.footpath("cover", "--fail-under", bad, status=2).stderr


def test_catch_handlers_are_demanded_only_on_request(here, level):
    source = """\
    void risky(int n) { if (n) throw n; }
    int f(int n) {
        try { risky(n); }
        catch (int) { return 1; }
        return 0;
    }
    int main() { return f(0); }"""
    here.profile(source, level, name="main.cpp")
    f, asked = covered(here)["f(int)"], covered(here, "--exceptions")["f(int)"]
    assert [ratio(f[kind]) for kind in ("lines", "branches", "paths")] == [(3, 4), (0, 0), (1, 1)]
    assert [ratio(asked[kind]) for kind in ("lines", "branches", "paths")] == [(3, 4), (0, 1), (1, 2)]


def test_a_path_names_the_runs_that_took_it(here):
    here.build("int main(int argc, char **argv) { return argc > 1 ? 0 : 0 * argc; }")
    for label, arguments in ("b", ["x"]), ("bare", []), ("a", ["x"]):
        here.footpath("run", "--label", label, "./prog", *arguments)
    here.run("./prog", "x")
    runs = here.json("cover", "--function", "main", "--path", "0")["runs"]
    assert [(run["label"], run["count"]) for run in runs] == [("a", 1), ("b", 1), (None, 1)]
    assert "bare" in here.footpath("cover", "--function", "main", "--path", "#1").stdout
    assert "has no path" in here.footpath("cover", "--function", "main", "--path", "99", status=2).stderr


def test_advice_puts_the_product_before_its_tests(here):
    here.write("src/lib.c", "int lib(int n) { return n ? 1 : 0; }")
    here.build(sequence(4) + "int lib(int); int main(void) { return f(1) + lib(0); }", "src/lib.c", name="tests/t.c")
    here.run("./prog")
    text = here.footpath("cover").stdout
    assert text.index("lib #0") < text.index("f #")
    assert set(covered(here, "--exclude", "tests")) == set(covered(here, "--include", "src/*.c")) == {"lib"}


def test_variants_of_a_function_are_told_apart(here):
    for number in 1, 2:
        here.build("int main(int n, char **v) { return n > LIMIT; }", f"-DLIMIT={number}", output=f"prog{number}")
        here.run(f"./prog{number}")
    variants = [function["variant"] for function in here.json("cover")["functions"]]
    assert len(set(variants)) == 2 and ratio(here.json("cover")["totals"]["functions"]) == (1, 1)
    assert all(f"main@{variant}" in here.footpath("cover", "--by=function", "--instantiations").stdout
               for variant in variants)
    assert len(here.json("cover", "--function", f"main@{variants[0]}")["functions"]) == 1


def test_completing_paths_take_a_branch_into_excluded_lines(here):
    here.profile("int main(int n, char **v) {\n if (n < 0)\n return 1; // LCOV_EXCL_LINE\n return 0;\n}")
    assert [steps(path) for path in covered(here, "--complete")["main"]["completing_paths"]] == [[("n < 0", "true")]]


def test_objects_left_as_bitcode_are_named(here):
    here.profile("int main(void) {}")
    here.build("int other(void) { return 1; }", "-c", "-flto", name="other.c", output="other.o")
    assert "other.o" in here.footpath("cover", "--objects", ".").stderr


def test_a_folder_above_the_project_is_not_excluded(here):
    here.profile("int main(void) {}")
    assert set(covered(here, "--exclude", here.path.name)) == {"main"}


@pytest.mark.parametrize("named", ["words.gperf", "./words.gperf", "lib/words.gperf"])
def test_the_source_of_generated_code_is_found_beside_it(here, named):
    grammar = here.write("project/lib/words.gperf", "%%\nreturn 0;\n")
    here.profile(f'#line 2 "{named}"\nint main(void) {{ return 0; }}', name="project/lib/words.c")
    assert {file: counts["lines"] for file, counts in here.lcov().items()} == {str(grammar): {2: 1}}


def test_generated_code_may_name_its_own_file(here):
    here.profile('#line 2 "words.c"\nint main(void) { return 0; }', name="lib/words.c")
    assert list(here.lcov()) == [str(here.path / "lib/words.c")]


def test_an_export_to_standard_output_keeps_its_place_in_a_file(here):
    here.profile("int main(void) {}")
    here.run("sh", "-ec", "(echo before; footpath export lcov -o -; echo after) >log")
    assert (here.path / "log").read_text() == f"before\n{here.footpath('export', 'lcov', '-o', '-').stdout}after\n"


def test_the_first_line_of_a_template_adds_up_its_instantiations(here):
    here.profile("template <class T>\nT same(T x) //=3\n{\nreturn x; //=3\n}\n"
                 "int main() { same(1); same(2); same('a'); }", name="main.cpp")
    here.assert_marked_counts("main.cpp")


@pytest.mark.parametrize("named", ["upstream/other.c", "../old/words.c"])
def test_a_mere_namesake_is_not_taken_for_the_source_of_generated_code(here, named):
    here.write("lib/other.c", "\n\n")
    here.profile(f'#line 2 "{named}"\nint main(void) {{ return 0; }}', name="lib/words.c")
    assert list(here.lcov()) == [str((here.path / named).resolve())]


def test_an_export_names_a_source_that_other_tools_will_not_find(here):
    here.profile('#line 7 "words.gperf"\nint main(void) { return 0; }')
    assert "cannot be read, such as words.gperf" in here.footpath("export", "lcov", "-o", "out").stderr
