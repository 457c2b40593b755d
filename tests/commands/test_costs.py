"""Builds that sample themselves, and pprof's format."""

import gzip
import re

import pytest
from conftest import steps

SLEEPER = """\
#include <unistd.h>
static int wait_if(int waits) { if (waits) usleep(500000); return waits; }
static int long_way(int n) { %s return n; }
int main(void) { int n = 0; for (int i = 0; i < 3; i++) n += wait_if(i == 1) + long_way(i); return n == 1; }
""" % ("n = n * 3 + 1; " * 50)


def test_time_goes_to_the_path_that_spent_it_and_not_to_its_callers(here, level):
    functions = here.profile(SLEEPER, level, "--footpath-cost=time")
    (slept,) = [path for path in functions["wait_if"]["paths"] if steps(path) == [("waits", "true")]]
    assert slept["count"] == 1 and slept["time_ns"] >= 45e7
    assert all(path["time_ns"] < slept["time_ns"] for path in functions["main"]["paths"])
    hottest = [here.json("report", "--by", by)["functions"][0]["name"] for by in ("work", "time")]
    assert hottest == ["long_way", "wait_if"]
    assert re.search(r"of the time.* ms in all", here.footpath("report", "--by", "time").stdout, re.S)
    here.footpath("merge", "-o", "merged")
    assert here.json("report", "merged") == here.json("report")


def test_measuring_changes_no_count(here):
    exact = here.profile(SLEEPER, "-O2")
    assert "--footpath-cost=time" in here.footpath("report", "--by", "time", status=2).stderr
    here.footpath("reset")
    here.profile(SLEEPER, "-O2", "--footpath-cost=time")
    timed = here.functions("--by", "work")
    assert all(path.pop("time_ns") >= 0 for function in timed.values() for path in function["paths"])
    assert timed == exact
    assert sum(path["time_ns"] for path in here.functions()["wait_if"]["paths"]) >= 45e7


@pytest.mark.parametrize("event", ["cache-misses", "mispredictions"])
def test_hardware_events_are_measured_or_time_is_offered(here, event):
    here.build(SLEEPER, f"--footpath-cost={event}")
    complaint = here.run("./prog").stderr
    assert here.functions()["wait_if"]["calls"] == 3
    ranked = here.footpath("report", "--by", event, status=2 if complaint else 0)
    if complaint:
        assert complaint.count("will not be sampled") == 1 and "hardware event" in complaint
        assert "--by time" in ranked.stderr


def exported(here):
    """The message as pprof's own schema reads it, and its samples as (function, path, line, values)."""
    here.footpath("export", "pprof", "-o", "out.pb.gz")
    schema = "/usr/share/gocode/src/github.com/google/pprof/proto"
    message = gzip.decompress((here.path / "out.pb.gz").read_bytes())
    decode = "protoc", "--decode=perftools.profiles.Profile", "-I", schema, "profile.proto"
    text = " ".join(here.run(*decode, input=message).stdout.split())
    strings = re.findall(r'string_table: "(.*?)"', text)
    text = re.sub(r" (type|unit|name): (\d+)", lambda field: f" {field[1]}: <{strings[int(field[2])]}>", text)
    names = dict(re.findall(r"function { id: (\d+) name: <(.*?)>", text))
    locations = re.findall(r"location { id: (\d+) mapping_id: 1 line { function_id: (\d+)(?: line: (\d+))?", text)
    frames = {id: (names[function], int(line or 0)) for id, function, line in locations}
    samples = []
    for ids, values in re.findall(r"sample { ((?:location_id: \d+ )+)(.*?) }", text):
        stack = [frames[id] for id in ids.split()[1::2]]
        depth = next(depth for depth, (name, _) in enumerate(stack) if name.startswith("#"))
        functions = ";".join(name for name, _ in reversed(stack[depth + 1:]))
        samples.append((functions, *stack[depth], [int(value) for value in values.split()[1::2]]))
    return text, samples


def test_pprof_has_each_path_as_a_frame_below_its_function(here):
    functions = here.profile(SLEEPER.replace("; ", ";\n"), "--footpath-cost=time")
    text, samples = exported(here)
    measures = re.findall(r"type: <(\w+)> unit: <(\w+)>", text)
    assert measures == [("runs", "count"), ("work", "count"), ("time", "nanoseconds")]
    assert "mapping { id: 1 has_functions: true has_filenames: true has_line_numbers: true }" in text
    totals = {}
    assert sum(values[2] for stack, _, _, values in samples if stack == "main;wait_if") >= 45e7
    for stack, path, _, values in samples:
        key = stack.rpartition(";")[2], path.partition(":")[0]
        totals[key] = [sum(pair) for pair in zip(totals.get(key, [0, 0, 0]), values)]
    assert totals == {
        (name, f"#{path['id']} of {name}"):
            [path["count"], path["count"] * path["cost"], pytest.approx(path["time_ns"], abs=100)]
        for name, function in functions.items()
        for path in function["paths"]
    }


def test_pprof_puts_work_on_the_lines_that_a_path_takes_and_names_its_case(here):
    here.profile("""int main(int n, char **v) {
        switch (n) {
        case 1:
            n = n * n * n * n * n * n * n * n * n * n;
            break;
        default:
            n = !v;
        }
        return n - 1; }""")
    _, samples = exported(here)
    work = {line: values[1] for _, _, line, values in samples}
    assert max(work, key=work.get) == 4 and work[9] and 7 not in work
    assert all(path.endswith(" of main: from entry to return, by 1") for _, path, _, _ in samples)


def test_pprof_keeps_functions_of_one_name_apart(here):
    helper = "static int helper(void) { return 0; }\n"
    here.write("other.c", helper + "int other(void) { return helper(); }")
    here.build(helper + "int other(void); int main(void) { return helper() + other(); }", "other.c")
    here.run("./prog")
    functions = {function for function, *_ in exported(here)[1]}
    assert functions == {"main", "other", "helper at main.c:1", "helper at other.c:1"}


def test_time_before_a_jump_stays_with_the_path_that_jumped(here, level):
    source = """#include <setjmp.h>
        #include <unistd.h>
        static jmp_buf back;
        static void slow(void) { usleep(500000); longjmp(back, 1); }
        int main(void) { if (!setjmp(back)) slow(); return 0; }"""
    functions = here.profile(source, level, "--footpath-cost=time")
    slept = functions["slow"]["paths"][0]["time_ns"]
    assert slept >= 29e7 and all(path.get("time_ns", 0) < slept for path in functions["main"]["paths"])
