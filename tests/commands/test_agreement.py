"""The commands take the same options, name things alike, and say which data they need."""

import json
import re
import shutil

import pytest
from conftest import ROOT, needs_solver

MODES = ROOT / "tests/samples/format-1/modes"
MANUAL = (ROOT / "docs/reference/commands.md").read_text()
KINDS = {"paths": "paths", "edges": "edges", "targeted": "targeted", "trace": "trace", "memory": "memory",
         "branches": "../branches.footpath"}
QUESTIONS = {
    "report": "report %", "show": "show main %", "html": "html -o out %", "cover": "cover %", "diff": "diff % %",
    "locate": "locate %", "where": "where %", "trace": "trace %", "check": "check fill* %", "sequences": "sequences %",
    "simulate": "simulate %", "speculate": "speculate %", "runs": "runs %", "merge": "merge -o out %",
    "export lcov": "export lcov -o out %", "export cobertura": "export cobertura -o out %",
    "export sonar": "export sonar -o out %", "export markdown": "export markdown -o out %",
    "export pprof": "export pprof -o out %", "export llvm": "export llvm -o out %", "calls": "calls %",
    "tests": "tests --minimal %",
}


def table(heading):
    rows = MANUAL.partition(f"\n{heading}\n")[2].split("\n## ")[0]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows.splitlines() if row.startswith("| ")]


def ask(here, question, data, *more, **options):
    return here.footpath(*(data if word == "%" else word for word in question.split()), *more, **options)


def test_each_command_reads_the_data_that_the_manual_says_or_names_what_it_needs(here):
    header, *rows = table("## Kinds of data")
    listed = {name: row[1:] for row in rows for name in row[0].split(", ")}
    assert header[1:] == list(KINDS) and set(listed) == set(QUESTIONS)
    for command, cells in listed.items():
        for kind, cell in zip(KINDS, cells):
            done = ask(here, QUESTIONS[command], MODES / KINDS[kind], status=None)
            if not cell:
                assert done.returncode == 2, (command, kind)
                assert re.search("--footpath-mode=|footpath-cc|edges mode", done.stderr), (command, kind)
            elif command in ("locate", "tests"):
                assert re.search("no labelled run|--each-test", done.stderr), (command, kind)
            else:
                assert done.returncode == 0, (command, kind, done.stderr)
                text = ask(here, QUESTIONS[command], MODES / KINDS[kind], "--json").stdout
                assert all(map(json.loads, text.splitlines() if command == "trace" else [text]))


@pytest.mark.parametrize("name", ["absent", "empty", "sample.o", "sample.c"])
def test_each_command_names_what_is_no_data(here, name):
    (here.path / "empty").mkdir()
    for file in "sample.o", "sample.c":
        shutil.copy(MODES / file, here.path)
    for command, question in QUESTIONS.items():
        done = ask(here, question, name, status=0 if (command, name) == ("runs", "empty") else 2)
        assert name in done.stderr + done.stdout and not (here.path / "out").exists()


def test_shared_options_belong_to_the_commands_that_the_manual_says(here):
    commands = re.findall(r"^## ([a-z]+)$", MANUAL, re.M)
    helps = {command: here.footpath(command, "--help").stdout for command in commands}
    for options, names, _ in table("## Shared options")[1:]:
        wanted = set(re.findall(r"\w+", names))
        wanted = set(commands) - wanted if names.startswith("all but") else wanted
        for option in re.findall(r"`(--[\w-]+)", options):
            assert {name for name, text in helps.items() if re.search(rf"^  {option}\b(?!-)", text, re.M)} == wanted


def test_text_is_the_same_in_any_locale(here):
    here.profile("int é(int n) { return n ? 1 : 2; }\nint main(void) { return é(1) - 1; }", name="où/ça.c")
    for question in "cover --by function", "complexity prog", "runs", f"speculate {MODES / 'memory'}":
        texts = [here.footpath(*question.split(), env={"LC_ALL": name}, timeout=20).stdout for name in ("C", "C.UTF-8")]
        assert texts[0] == texts[1]


def test_any_file_to_write_may_be_standard_output(here):
    for question in "merge -o - %", "html -o - %", "export lcov -o - %", "show main --svg - %", "trace --perfetto - %":
        assert len(ask(here, question, MODES / "trace").stdout) > 100 and not (here.path / "-").exists()
        assert "both need standard output" in ask(here, question, MODES / "trace", "--json", status=2).stderr


def test_runs_are_chosen_by_label_glob_or_id(here):
    here.build("void tick(void) {}\nint main(int n, char **v) { while (--n) tick(); }")
    for label, count in ("a1", 1), ("a2", 10), ("b", 100), ("a*", 1000):
        here.footpath("run", "--label", label, "./prog", *"x" * count)
    here.run("./prog", *"x" * 5)
    ids = {run["label"]: run["id"] for run in here.json("runs")["runs"]}
    for names, calls in (["a1"], 1), (["a[12]"], 11), (["a*"], 1000), (["b", ids["a2"][:8]], 110):
        options = [f"--run={name}" for name in names]
        assert here.functions(*options)["tick"]["calls"] == calls
        assert here.lcov(*options)[str(here.path / "main.c")]["functions"]["tick"] == calls
        here.footpath("merge", "-o", "part", *options)
        assert here.functions("part")["tick"]["calls"] == calls
    assert "It has a*, a1, a2, b." in here.footpath("show", "tick", "--run=c", status=2).stderr
    assert here.json("diff", "--run=a1", "--run=b") == here.json("diff", "--label=a1", "--label=b")
    assert "no such thread or run: c" in here.footpath("trace", "--run=c", MODES / "trace", status=2).stderr
    assert "take no --run" in here.footpath("html", "-o", "x", "--run=b", "--against", here.data, status=2).stderr
    here.build("void tick(void) { for (volatile int i = 0; i < 1; i++) {} }\nint main(void) { tick(); }")
    here.run("./prog")
    assert here.json("show", "tick", "--run=b")["functions"][0]["calls"] == 100
    assert [build["newest"] for build in here.json("runs", "--top=1")["builds"]] == [True]
    assert "3 more; --all lists them" in here.footpath("runs", "--top=1").stdout


CXX = """#include <map>
#include <string>
namespace outer { namespace {
struct Lexer {
    int next(const std::map<std::string, int> &words, std::string word) { return words.count(word) ? 1 : 0; }
    template <class T> int as() { return sizeof(T) > 8 ? 1 : 0; }
};
} }
int main() { outer::Lexer lexer; return lexer.next({}, "") + lexer.as<std::string>() + lexer.as<int>() - 1; }"""


def test_every_name_that_is_printed_is_accepted(here):
    here.profile(CXX, name="main.cpp")
    titles = re.findall(r"%\s+1  (.* #\d+)   ", here.footpath("report").stdout)
    assert {title.rpartition(" #")[0] for title in titles} == {
        "main", "outer::Lexer::next(…)", "outer::Lexer::as<std::string>()", "outer::Lexer::as<int>()"}
    for title in titles:
        assert here.json("show", title)["functions"][0]["paths"][0]["id"] == title.rpartition("#")[2]
        assert here.json("cover", "--function", title)["runs"][0]["count"] == 1
    assert len(here.functions("--function=Lexer::*")) == 3
    assert "Did you mean main?" in here.footpath("show", "mian", status=2).stderr
    assert "Did you mean report?" in here.footpath("reprot", status=2).stderr


def test_a_shortened_name_never_picks_another_function(here):
    here.write("other.cpp", "int g(int n) { return n; }")
    here.profile("""#include <functional>
        namespace { int g(int n) { return n; } }
        int h(int n) { return n; }
        int h(int n, std::less<int>) { return n; }
        int main() { return g(0) + h(0) + h(0, {}); }""", "other.cpp", name="main.cpp")
    assert "h(int, std::less<int>) #0" in here.footpath("report").stdout
    assert "2 functions are named g(int)" in here.footpath("show", "g(int)", status=2).stderr


def test_filters_ignore_the_folders_above_a_project_that_is_built_apart(here):
    here.write("src/project/src/a.c", "int a(void) { return 0; }")
    here.write("src/project/lib/b.c", '#include "../../../far.h"\nint a(void);\nint main(void) { return a() + far(); }')
    here.write("far.h", "static int far(void) { return 0; }")
    here.path /= "src/project/build"
    here.path.mkdir()
    here.run("footpath-cc", "../src/a.c", "../lib/b.c")
    here.run("./a.out")
    assert list(here.functions("--include=src")) == ["a"] and set(here.functions("--exclude=src")) == {"main", "far"}
    assert set(here.functions("--include=project")) == {"main", "a"}
    done = here.footpath("report", "--exclude=tests")
    assert "--exclude tests matches no file" in done.stderr and "   ../src/a.c:1   " in done.stdout


def test_commands_on_traces_take_the_filters(here):
    def functions(things, key="function"):
        return {thing[key] for thing in things}

    trace = MODES / "trace"
    assert functions(here.json("simulate", "--function=wei*", trace)["decisions"]) == {"weigh"}
    found = here.json("sequences", "--length=2", "--function=weigh", trace)["sequences"]
    assert functions(sequence["steps"][0] for sequence in found) == {"weigh"}
    steps = map(json.loads, here.footpath("trace", "--json", "--function=wei*", trace).stdout.splitlines())
    assert functions(steps) == {"weigh", "clamp"}
    assert "library call" not in here.footpath("trace", "--no-library-calls", trace).stdout
    whole = here.json("speculate", "--threshold=0", MODES / "memory")
    part = here.json("speculate", "--threshold=0", "--function=twice", MODES / "memory")
    assert functions(part["sites"], "callee") == {"twice"} and part["strategies"] == whole["strategies"]


def test_a_trace_leaves_out_the_steps_of_excluded_files(here):
    here.write("lib.c", "void back(void);\nvoid out(int n) { if (n) back(); }")
    here.profile("void out(int);\nvoid back(void) {}\nint main(void) { out(1); }", "lib.c", "--footpath-mode=trace")
    steps = map(json.loads, here.footpath("trace", "--json", "--exclude=lib.c").stdout.splitlines())
    assert [(step["event"], step["function"]) for step in steps] == [
        ("call", "main"), ("call", "back"), ("return", "back"), ("return", "main")]


@needs_solver
def test_remap_moves_the_sources_of_programs_too(here):
    here.write("old/main.c", "int f(int n) {\n if (n > 1 && n < 0) return 1;\n return 0; }\nint main(void) { f(0); }")
    here.run("footpath-cc", "-o", "prog", "old/main.c")
    here.run("gcc", "-g", "-o", "plain", "old/main.c")
    here.run("./prog")
    (here.path / "old").rename(here.path / "new")
    remap = f"--remap={here.path}/old=new"
    assert here.json("solve", "prog", remap, "--tests=t.c")["totals"] == {"ran": 2, "feasible": 3, "infeasible": 1,
                                                                          "unknown": 0}
    here.run("footpath-cc", "t.c")
    assert here.json("complexity", "prog", remap, "--function=f")["functions"][0]["infeasible_paths"] == 1
    assert "new/main.c:2  if (n > 1" in here.footpath("inspect", remap, "--at=main.c:3", "./plain").stdout


def test_a_slip_in_naming_a_function_is_explained(here):
    here.profile("int idle(int n) { return n ? 1 : 2; }\nint main(void) {}", "--footpath-mode=trace")
    assert "file comes first" in here.footpath("show", "footpath.data", "main", status=2).stderr
    assert "whether they ran" in here.footpath("sequences", "--function", "idle").stderr
