"""Edge profiles and targeted ones, against the default mode's exact counts."""

import json
import re

import pytest
from conftest import BIN, FOOTPATH, ROOT, needs_clang
from random_programs import program

EDGES = "--footpath-mode=edges"
TARGETED = "--footpath-mode=targeted", "--footpath-profile=guide"

BITS = "".join(f"    if (n >> {bit} & 1) found += {bit};\n" for bit in range(20))
WORKLOAD = f"""\
#include <stdio.h>
#include <stdlib.h>
static int wide(unsigned n) {{
    int found = 0;
{BITS}    return found;
}}
static int twice(int n) {{ return 2 * n; }}
static int usual(int n) {{ if (n % 100 == 99) return 0; return twice(n) + twice(1); }}
static int by_pointer(int n) {{ return n; }}
static int deep(int n) {{ if (!n) return 0; return deep(n - 1) ^ n; }}
static int length(const char *text) {{ int n = 0; while (text[n] && text[n] != '.') n++; return n; }}
int (*volatile pointer)(int) = by_pointer;
int main(int argc, char **argv) {{
    unsigned sum = 0, rounds = atoi(argv[1]), mask = strtoul(argv[2], NULL, 16);
    for (unsigned i = 0; i < rounds; i++)
        sum += wide(i * 2654435761u >> 8 & mask) + usual(i) + pointer(i) + deep(i % 50) + length(argv[3] + i % 3);
    printf("%u\\n", sum);
    exit(0);
}}
"""
TRAINING = "4000", "ff", "a long enough text to train on. The rest."
MEASURING = "7000", "7f", "and quite another one, of some other length"


def record(here, data, source, flags, arguments=(), name="main.c", status=0):
    here.build(source, *flags, name=name)
    return here.run("./prog", *arguments, env={"FOOTPATH_DATA": data}, status=status).stdout


def counts(here, data):
    functions = here.functions(data)
    return {(name, path["id"]): path["count"] for name in functions for path in functions[name]["paths"]}


def estimated(here, data):
    return {name for name, found in here.functions(data).items() if any("estimated" in path for path in found["paths"])}


@pytest.mark.parametrize("seed", range(12))
def test_other_modes_agree_with_exact_paths_on_random_programs(here, seed):
    level, name = ["-O0", "-O2"][seed % 2], "main.cpp" if seed % 3 == 0 else "main.c"
    source = program(seed).replace("fuel = 20000", "fuel = 200000").replace("i < 40", "i < 1500")
    printed = record(here, "exact", source, [level], name=name)
    assert record(here, "guide", source, [level, EDGES], name=name) == printed
    assert here.lcov("guide") == here.lcov("exact")
    eager = "--footpath-obvious-share=10", "--footpath-loop-turns=1"
    assert record(here, "targeted", source, [level, *TARGETED, *eager], name=name) == printed
    exact, targeted = counts(here, "exact"), counts(here, "targeted")
    if here.json("report", "targeted")["totals"]["cold_share"]:
        assert all(count == exact[path] for path, count in targeted.items() if path[0].startswith("f"))
    else:
        assert targeted == exact
    assert estimated(here, "targeted")


@needs_clang
def test_an_edge_profile_is_exact_through_exits_forks_and_jumps(here):
    for wrapper in "footpath-cc", "footpath-c++":
        here.write(wrapper, f'#!/bin/sh\nexec "{BIN / wrapper}" {EDGES} "$@"\n').chmod(0o755)
    (here.path / "footpath").symlink_to(FOOTPATH)
    here.run(ROOT / "tests/check-exact", "--bin", here.path, ROOT / "tests/exact")


def test_an_edge_profile_counts_a_line_once_however_many_elements_it_constructs(here, level):
    here.build("""int made; int next() { return made++; }
        struct Item { Item(int = next()) {} ~Item() { made--; } };
        int main(int n, char **) {
            Item fixed[3];
            Item *some = new Item[n + 4];
            if (n > 1) return 1;
            delete[] some;
            return made - 3;
        }""", level, EDGES, name="main.cpp")
    here.run("./prog")
    lines = here.lcov()[str(here.path / "main.cpp")]["lines"]
    assert [lines[line] for line in range(3, 9)] == [1] * 6


def test_an_edge_profile_counts_only_chords_and_says_that_it_holds_no_paths(here):
    source = "int f(int a, int b) { int n = 0; if (a) n++; else n--; if (b) n *= 3; else n /= 3; return n; }"
    here.write("f.c", source)
    assert here.run("footpath-cc", EDGES, "-S", "-o", "-", "f.c").stdout.count("incq") == 3
    record(here, "footpath.data", source + "int main(void) { return f(1, 0); }", [EDGES])
    totals = here.json("cover")["totals"]
    assert (totals["branches"]["covered"], totals["branches"]["total"], totals["paths"]["percent"]) == (2, 4, None)
    assert "holds no paths" in here.footpath("cover", "--fail-under", "lines=100").stdout
    assert "holds no paths" in here.footpath("cover", "--fail-under", "paths=0", status=1).stderr
    assert "holds no paths" in here.footpath("export", "lcov", "-o", "-").stderr
    for refused in ["report"], ["export", "pprof", "-o", "out"], ["cover", "--complete"]:
        assert "holds no paths" in here.footpath(*refused, status=2).stderr
    assert "keep no backtraces" in here.footpath("where", status=2).stderr
    assert "1 call;" in here.footpath("show", "f").stdout
    here.footpath("merge", "-o", "merged")
    assert here.lcov("merged") == here.lcov()


@pytest.fixture
def trained(here):
    record(here, "guide", WORKLOAD, ["-O2", EDGES], TRAINING)
    return here


@pytest.mark.parametrize("guide", [[EDGES], []])
def test_a_targeted_build_keeps_the_path_ids_and_marks_what_it_infers(here, level, guide):
    record(here, "guide", WORKLOAD, ["-O2", *guide], TRAINING)
    printed = record(here, "exact", WORKLOAD, [level], MEASURING)
    assert record(here, "targeted", WORKLOAD, [level, *TARGETED], MEASURING) == printed
    assert counts(here, "targeted") == counts(here, "exact")
    assert estimated(here, "targeted") == {"usual", "twice"}
    assert re.search(r"~13,860  twice #0", here.footpath("report", "targeted", "--all").stdout)
    assert here.json("diff", "--accuracy", "exact", "targeted")["accuracy"] == 1
    here.footpath("merge", "-o", "merged", "targeted")
    assert here.json("report", "merged") == here.json("report", "targeted")


@pytest.mark.parametrize("technique", ["registers", "shared-counts", "late-frames", "fault-table"])
@needs_clang
def test_a_technique_of_the_default_mode_changes_the_code_and_no_count(here, technique):
    source = """#include <stdio.h>
static int half(int n) { return n / 2; }
int sum(const int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }
int say(int n) { if (n > 5) printf("%d", n); return half(n) + half(n + 1); }
int main(int argc, char **argv) { int a[9] = {argc}; return say(sum(a, 8 + argc)) + say(7) == 0; }
"""
    code, reports = [], []
    for flags in [], [f"--footpath-without={technique}"]:
        here.footpath("reset")
        here.build(source, "-O2", *flags)
        here.run("./prog")
        code.append(here.run("objdump", "-d", "prog").stdout)
        reports.append(here.json("report", "--all"))
    assert code[0] != code[1]
    assert reports[0] == reports[1]


@needs_clang
def test_each_technique_can_be_switched_off(trained):
    def code(*flags):
        text = trained.run("footpath-cc", "-w", "-O2", *TARGETED, *flags, "-S", "-o", "-", "main.c").stdout
        return text.partition("\nmain:")[2].partition("footpath.map")[0]

    variants = {name: code(f"--footpath-without={name}") for name in ("cold", "routines", "loops", "placement")}
    assert len({code(), *variants.values()}) == 5
    assert "count_miss" in variants["cold"] and "count_miss" not in code()
    assert "count_miss" in code("--footpath-cold-share=0")
    record(trained, "counted", WORKLOAD, ["-O2", *TARGETED, "--footpath-without=routines"], MEASURING)
    assert not estimated(trained, "counted")


def test_cold_paths_are_counted_and_say_when_the_guide_no_longer_fits(trained):
    other = "7000", "fffff", "x..."
    record(trained, "exact", WORKLOAD, ["-O2"], other)
    record(trained, "targeted", WORKLOAD, ["-O2", *TARGETED], other)
    done = trained.footpath("report", "targeted", "--json")
    (wide,) = [function for function in json.loads(done.stdout)["functions"] if function["name"] == "wide"]
    assert wide["cold"] + wide["calls"] == 7000 and wide["cold"] > 6000
    assert "no longer fits" in done.stderr and "of wide" in done.stderr
    assert counts(trained, "targeted").items() <= counts(trained, "exact").items()
    accuracy = trained.json("diff", "--accuracy", "exact", "targeted")
    assert accuracy["total"] - accuracy["agreed"] == wide["cold"] and accuracy["functions"][0]["name"] == "wide"


def test_functions_that_no_longer_match_are_named_once_and_get_full_probes(trained):
    edited = WORKLOAD.replace("return 2 * n", "return n ? 2 * n : 1")
    trained.write("elsewhere/main.c", edited)
    notes = trained.run("footpath-cc", "-O2", "-Werror", *TARGETED, "-o", "prog", "elsewhere/main.c").stderr
    assert notes.count("\n") == 1 and notes.endswith("gets full probes: twice\n")
    trained.run("./prog", *MEASURING)
    assert estimated(trained, "footpath.data") == {"usual"} and trained.functions()["twice"]["calls"] == 13860


def test_a_missing_or_corrupt_guide_stops_the_build(trained):
    def complaint(*flags):
        done = trained.run("footpath-cc", "-w", *flags, "-c", "main.c", status=None)
        assert done.returncode and not (trained.path / "main.o").exists()
        return done.stderr

    assert "needs --footpath-profile" in complaint(TARGETED[0])
    assert "nowhere does not exist" in complaint(TARGETED[0], "--footpath-profile=nowhere")
    assert "main.c: " in complaint(TARGETED[0], "--footpath-profile=main.c")
    assert "a percentage" in complaint(*TARGETED, "--footpath-cold-share=much")
    assert "cold, routines, loops, placement" in complaint(*TARGETED, "--footpath-without=heat")
    assert "needs --footpath-mode=targeted" in complaint("--footpath-without=cold")
    (damaged,) = (trained.path / "guide/maps").iterdir()
    damaged.write_bytes(damaged.read_bytes()[:-9])
    assert f"guide/maps/{damaged.name}" in complaint(*TARGETED)


def test_a_routine_that_other_code_may_call_or_replace_is_not_inferred(here):
    source = """__attribute__((weak)) int hook(int n) { return n; }
        static int shared(int n) { return n; }
        static int alone(int n) { return n; }
        int (*volatile pointer)(int) = shared;
        int main(int argc, char **argv) {
            for (int i = 0; i < 2000; i++) argc > 1 ? pointer(i) : hook(i) + shared(i) + alone(i);
        }"""
    record(here, "guide", source, [EDGES])
    record(here, "footpath.data", source, TARGETED, ["by pointer"])
    functions = here.functions("--all")
    assert {name for name, found in functions.items() if "estimated" in found} == {"alone"}
    assert functions["shared"]["calls"] == 2000 and "~0 calls" in here.footpath("show", "alone").stdout


def test_the_runs_that_took_an_inferred_path_are_listed(here):
    source = "static int one(int n) { return n; } int main(void) { for (int i = 0; i < 2000; i++) one(i); }"
    record(here, "guide", source, [EDGES])
    here.build(source, *TARGETED)
    here.footpath("run", "--label", "test", "./prog")
    assert estimated(here, "footpath.data") == {"one"}
    runs = here.json("cover", "--function", "one", "--path", "0")["runs"]
    assert [(run["label"], run["count"]) for run in runs] == [("test", 2000)]


def test_adding_an_edge_profile_leaves_path_coverage_as_it_was(here):
    source = "int unused(int n) { return n ? 1 : 2; }\nint main(int n, char **v) { return n > 1 ? 1 : 0; }"
    here.profile(source)
    alone = here.json("cover")["totals"]["paths"]["percent"]
    here.build(source, "--footpath-mode=edges", output="other")
    here.run("./other")
    assert here.json("cover")["totals"]["paths"]["percent"] == alone == 25


def test_a_file_that_no_program_had_is_not_said_to_mismatch(here):
    here.profile("int main(void) { return 0; }")
    here.write("unlinked.c", "int other(int n) { return n ? 1 : 2; }")
    here.write("main.c", "int added(void) { return 1; }\nint main(void) { return 0; }")
    flags = "--footpath-mode=targeted", "--footpath-profile=footpath.data", "-c"
    assert here.run("footpath-cc", *flags, "unlinked.c").stderr == ""
    assert here.run("footpath-cc", *flags, "main.c").stderr.endswith(": added\n")
