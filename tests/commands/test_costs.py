"""Costs that are measured along paths, and pprof's format."""

import gzip
import re

import pytest
from conftest import steps

SLEEPER = """\
#include <unistd.h>
static int wait_if(int waits) { if (waits) usleep(30000); return waits; }
static int long_way(int n) { %s return n; }
int main(void) { int n = 0; for (int i = 0; i < 3; i++) n += wait_if(i == 1) + long_way(i); return n == 1; }
""" % ("n = n * 3 + 1; " * 50)


def test_time_goes_to_the_path_that_spent_it_and_not_to_its_callers(here, level):
    functions = here.profile(SLEEPER, level, "--footpath-cost=time")
    (slept,) = [path for path in functions["wait_if"]["paths"] if steps(path) == [("waits", "true")]]
    assert slept["count"] == 1 and slept["time_ns"] >= 29e6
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
    timed = here.profile(SLEEPER, "-O2", "--footpath-cost=time")
    assert all(path.pop("time_ns") >= 0 for function in timed.values() for path in function["paths"])
    assert timed == exact


@pytest.mark.parametrize("event", ["cache-misses", "mispredictions"])
def test_hardware_events_are_measured_or_time_is_offered(here, event):
    here.build(SLEEPER, f"--footpath-cost={event}")
    complaint = here.run("./prog").stderr
    assert here.functions()["wait_if"]["calls"] == 3
    ranked = here.footpath("report", "--by", event, status=2 if complaint else 0)
    if complaint:
        assert complaint.count("are not being measured") == 1 and "hardware event" in complaint
        assert "--footpath-cost=time" in complaint and "--by time" in ranked.stderr


def test_pprof_has_each_path_as_a_frame_below_its_function(here):
    here.profile(SLEEPER, "--footpath-cost=time")
    here.footpath("export", "pprof", "-o", "out.pb.gz")
    schema = "/usr/share/gocode/src/github.com/google/pprof/proto"
    message = gzip.decompress((here.path / "out.pb.gz").read_bytes())
    decode = "protoc", "--decode=perftools.profiles.Profile", "-I", schema, "profile.proto"
    text = here.run(*decode, input=message).stdout
    strings = re.findall(r'string_table: "(.*)"', text)
    names = {id: strings[int(name)] for id, name in re.findall(r"function \{\s+id: (\d+)\s+name: (\d+)", text)}
    frames = {id: names[function] for id, function in re.findall(r"id: (\d+)\s+line \{\s+function_id: (\d+)", text)}
    samples = re.findall(r"location_id: (\d+)\s+location_id: (\d+)\s+value: (\d+)\s+value: (\d+)\s+value: (\d+)", text)
    assert [strings[int(index)] for index in re.findall(r"  type: (\d+)", text)] == ["runs", "work", "time"]
    assert {
        (frames[outer], frames[inner].partition(":")[0], int(runs), int(work))
        for inner, outer, runs, work, _ in samples
    } == {
        (name, f"{name} #{path['id']}", path["count"], path["count"] * path["cost"])
        for name, function in here.functions().items()
        for path in function["paths"]
    }


def test_time_before_a_jump_stays_with_the_path_that_jumped(here, level):
    source = """#include <setjmp.h>
        #include <unistd.h>
        static jmp_buf back;
        static void slow(void) { usleep(30000); longjmp(back, 1); }
        int main(void) { if (!setjmp(back)) slow(); return 0; }"""
    functions = here.profile(source, level, "--footpath-cost=time")
    slept = functions["slow"]["paths"][0]["time_ns"]
    assert slept >= 29e6 and all(path.get("time_ns", 0) < slept for path in functions["main"]["paths"])
