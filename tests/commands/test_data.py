"""run, runs, reset and merge, and data that is missing or damaged."""

import json
import shutil
import signal

import pytest

SOURCE = """
#include <stdio.h>
#include <stdlib.h>
int work(int n) { return n % 2 ? n : 0; }
int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 0;
  for (int i = 0; i < 10; i++) work(i);
  if (n < 0) abort();
  puts("done");
  return n;
}
"""


@pytest.fixture
def built(here):
    here.build(SOURCE)
    return here


def test_the_folder_stands_alone_and_its_name_expands(built):
    built.run("./prog", env={"FOOTPATH_DATA": "deep/er/%h-%p"})
    (folder,) = (built.path / "deep/er").iterdir()
    assert folder.name.rpartition("-")[2].isdigit() and "%" not in folder.name
    (built.path / "prog").unlink()
    (built.path / "main.c").unlink()
    assert built.functions(shutil.copytree(folder, built.path / "copy"))["work"]["calls"] == 10


def test_run_gathers_from_every_directory_and_ends_as_its_command_did(built):
    script = "mkdir sub; cd sub; ../prog; ../prog 3"
    done = built.footpath("run", "-o", "100%p", "--label", "a b", "--", "sh", "-c", script, status=3)
    assert done.stdout == "done\n" * 2
    built.footpath("run", "-o", "100%p", "./prog", "-1", status=-signal.SIGABRT)
    for _ in range(3):
        done = built.footpath("run", "-o", "100%p", "--json", "--", "./prog")
    assert json.loads(done.stdout)["status"] == 0 and done.stderr == "done\n"
    listing = built.json("runs", "100%p")
    assert [(run["label"], run["status"], run["signal"], run["times"]) for run in listing["runs"]] == [
        ("a b", 3, None, 1), (None, None, signal.SIGABRT, 1), (None, 0, None, 3),
    ]
    assert [build["starts"] for build in listing["builds"]] == [6]
    assert "SIGABRT" in built.footpath("runs", "100%p").stdout
    assert built.functions("100%p")["work"]["calls"] == 60
    built.footpath("run", "-o", "100%p", "--fresh", "--", "./prog")
    assert built.functions("100%p")["work"]["calls"] == 10
    assert "absent" in built.footpath("run", "--", "./absent", status=127).stderr


def test_reset_removes_only_what_footpath_wrote(built):
    built.footpath("run", "--label", "x", "./prog")
    built.run("./prog")
    mine = built.write("footpath.data/maps/notes.txt", "mine")
    built.footpath("reset")
    assert [path for path in built.data.rglob("*") if path.is_file()] == [mine]
    assert "holds no runs" in built.footpath("report", status=2).stderr
    assert built.footpath("reset").stderr == "" and "typo does not exist" in built.footpath("reset", "typo").stderr
    assert "main.c" in built.footpath("reset", "main.c", status=2).stderr
    assert (built.path / "main.c").read_text() == SOURCE


def test_merging_is_associative_and_commutative(built):
    built.footpath("run", "-o", "a", "--label", "first", "./prog")
    built.footpath("run", "-o", "b", "./prog", "-1", status=None)
    built.run("./prog", env={"FOOTPATH_DATA": "c"})
    for output, *inputs in ("ab", "a", "b"), ("left", "ab", "c"), ("cb", "c", "b"), ("right", "cb", "a"):
        built.footpath("merge", "-o", output, *inputs)
    assert (built.path / "left").read_bytes() == (built.path / "right").read_bytes()
    assert built.functions("left") == built.functions("a", "b", "c")
    assert built.functions("left")["work"]["calls"] == 30


def test_merge_never_destroys_its_inputs_or_an_old_output(built):
    built.run("./prog")
    built.footpath("merge", "-o", "old")
    old = (built.path / "old").read_bytes()
    built.write("bad", old[:50])
    slot = next((built.data / "slots").iterdir())
    for arguments in (
        ["old", "footpath.data", "bad"], ["old", "absent"], ["old", "--subtract", "old"], ["footpath.data"], [slot],
    ):
        built.footpath("merge", "-o", *arguments, status=2)
    assert (built.path / "old").read_bytes() == old
    built.run("./prog")
    built.footpath("merge", "-o", "old", "old", "footpath.data")
    assert built.functions("old")["work"]["calls"] == 20
    built.footpath("reset")
    built.run("./prog")
    assert "not an earlier snapshot" in built.footpath("merge", "-o", "x", "--subtract", "old", status=2).stderr


DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "corrupt": lambda data: data[:40] + bytes(byte ^ 0x55 for byte in data[40:]),
    "newer footpath": lambda data: data[:8] + b"\x63" + data[9:],
    "not footpath data": lambda data: b"<html>" * 99,
}


@pytest.mark.parametrize("kind", ["maps", "builds", "slots", "runs"])
def test_a_damaged_file_is_named_with_its_cause_and_hides_no_other(built, kind):
    built.run("./prog", "-1", status=None)
    built.footpath("run", "./prog")
    built.write("other.c", "int main(void) { return 0; }")
    built.run("footpath-cc", "-o", "other", "other.c")
    (victim,) = (built.data / kind).iterdir()
    built.footpath("run", "--label", "apart", "./other")
    whole = victim.read_bytes()
    for cause, damage in DAMAGE.items():
        victim.write_bytes(damage(whole))
        done = built.footpath("report", "--json", status=2)
        assert any(victim.name in line and cause in line for line in done.stderr.splitlines()), done.stderr
        assert [f["calls"] for f in json.loads(done.stdout)["functions"] if f["file"].endswith("other.c")] == [1]
    built.run("./prog")


def test_garbage_in_live_counters_is_not_reported_as_counts(built):
    built.run("./prog")
    (slot,) = (built.data / "slots").iterdir()
    data = slot.read_bytes()
    units = [int(path.name, 16).to_bytes(8, "little") for path in (built.data / "maps").iterdir()]
    counters = 32 + next(at for at in range(0, len(data), 64) if data[at] == 2 and data[at + 8:at + 16] in units)
    slot.write_bytes(data[:counters] + b"\xa5" * 8 + data[counters + 8:])
    assert "corrupt" in built.footpath("report", status=2).stderr


def test_missing_data_is_named(here):
    assert "footpath.data does not exist" in here.footpath("report", status=2).stderr
    here.data.mkdir()
    assert "footpath.data holds no runs" in here.footpath("export", "lcov", "-o", "x", status=2).stderr
    assert not (here.path / "x").exists()


def test_an_interval_has_only_the_labelled_runs_that_came_in_it(here):
    here.build("int main(int n, char **v) { return 0; }")
    here.footpath("run", "--label=old", "./prog")
    here.footpath("run", "./prog")
    here.footpath("merge", "-o", "before")
    here.footpath("run", "--label=new", "./prog")
    here.footpath("run", "./prog")
    here.footpath("merge", "-o", "since", "--subtract=before")
    assert {run["label"]: run["times"] for run in here.json("runs", "since")["runs"]} == {"new": 1, None: 1}
    assert here.functions("since")["main"]["calls"] == 2
    assert "not an earlier snapshot" in here.footpath("merge", "-o", "x", "before", "--subtract=since", status=2).stderr
