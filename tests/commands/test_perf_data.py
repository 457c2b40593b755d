"""`branches --from`, on real recordings and on ones made from a single-stepped run."""

import csv
import json
import re

import pytest
from conftest import RECORDINGS
from perf_files import ANY, ANY_CALL, COUNTERS, KERNEL, ROUND, USER, WRONG_PATH, Event, packed, record
from stepping import Stepped

SOURCE = r"""
static volatile int sink;
static void step(int n) {
    if (n < 0)
        sink = 1;
    if (n % 4 == 3)
        sink = 2;
    else
        sink = 3;
}
int main(int argc, char **argv) {
    if (argc > 0)
        sink = 4;
    for (int i = 0; i < 40; i++)
        step(i);
    return 0;
}
"""


def expected():
    table = RECORDINGS / "expected.tsv"
    return list(csv.DictReader(table.read_text().splitlines(), delimiter="\t")) if table.exists() else []


@pytest.mark.parametrize("row", [pytest.param(row, id=row["file"]) for row in expected()])
def test_real_recordings_give_their_known_figures(here, row):
    has_stacks = row["samples"] != "0"
    done = here.footpath("branches", "--json", "--from", RECORDINGS / row["file"], status=0 if has_stacks else 2)
    if has_stacks:
        result = json.loads(done.stdout)
        assert {key: str(result[key]) for key in row if key != "file"} | {"file": row["file"]} == row
        assert result["malformed"] == 0 and ("throttled" in done.stderr) == (row["throttles"] != "0")
        assert ("aarch64" in done.stderr) == ("hw_index" in row["file"])
    else:
        assert row["file"] in done.stderr and done.stdout == ""
        assert ("Intel PT" if "intel_pt" in row["file"] else f"its {row['all_samples']} samples") in done.stderr


@pytest.mark.skipif(not RECORDINGS.exists(), reason="there are no recordings")
def test_one_binary_at_many_addresses_is_one_module(here):
    result = here.json("branches", "--from", RECORDINGS / "propeller_sample.perfdata")
    (module,) = result["modules"]
    assert module["records"] == 148448 - 366 - 338 and "No such file" in module["problem"]


class Subject:
    """A program, and the branches that it takes."""

    def __init__(self, here):
        self.here, self.path = here, here.path / "prog"
        here.write("main.c", SOURCE)
        here.run("gcc", "-g", "-o", "prog", "main.c", "-Wl,-z,now")
        self.stepped = Stepped(here)
        self.branches = [step[1:] for step in self.stepped.taken()]
        self.build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", here.run("readelf", "-n", "prog").stdout)[1])

    def mapping(self, event, process=7, shift=0, **options):
        return event.mapping(process, self.stepped.base + shift + 4096, self.path, 4096, **options)

    def window(self, start=60, count=16):
        return self.branches[start:start + count]

    def read(self, contents, *options):
        self.here.write("perf.data", contents)
        self.here.footpath("reset")
        done = self.here.footpath("branches", "--json", "--from", "perf.data", *options)
        return json.loads(done.stdout) | {"said": done.stderr}

    def lines(self):
        return self.here.lcov()[str(self.here.path / "main.c")]["lines"]

    def lines_of(self, branches, event=None):
        event = event or Event()
        self.read(event.file([self.mapping(event), event.stack(7, branches)]))
        return self.lines()


@pytest.fixture
def subject(here):
    return Subject(here)


def test_bts_gives_exact_counts_until_something_is_lost(subject):
    event = Event(is_bts=True)
    records = [event.mapping(7, 0, b"//anon", size=1 << 47), subject.mapping(event)]
    for branch in subject.branches:
        records += [event.branch(7, thread, *branch) for thread in (7, 8)]
    assert subject.read(event.file(records[1:]))["lower_bound"], "a record with no mapping may be the user's"
    result = subject.read(event.file(records))
    assert not result["lower_bound"] and result["rejected"] == 0 and result["records"] == 2 * len(subject.branches)
    assert [subject.lines()[line] for line in (5, 7, 9, 13)] == [0, 20, 60, 2]

    event = Event(is_bts=True)
    records = [subject.mapping(event), *(event.branch(7, 7, *branch) for branch in subject.branches[:50])]
    records += [event.lost(9), *(event.branch(7, 7, *branch) for branch in subject.branches[59:]), event.throttle()]
    result = subject.read(event.file(records))
    assert [result[key] for key in ("lower_bound", "lost", "throttles", "rejected")] == [True, 1, 1, 0]
    assert "lost 9 samples" in result["said"] and "throttled" in result["said"] and subject.lines()[5] == 0


def test_fall_throughs_and_dominators_add_only_what_ran(subject):
    lines = subject.lines_of(subject.window(count=32))
    assert lines[7] and lines[9], "one is a fall-through"
    assert lines[12] == 1, "it dominates the loop"
    assert not lines[5] and not lines[13] and not lines[16]


def test_entries_that_never_ran_in_the_program_are_dropped(subject):
    clean = subject.window()
    forward = max(index for index, (start, end) in enumerate(clean) if 0 < end - start < 40)
    into_line_5 = clean[0][0], min(at for at, line in subject.stepped.line.items() if line == 5), WRONG_PATH
    dirty = [(0, 0), *clean[:4], (KERNEL, clean[4][0]), *clean[4:8], into_line_5, *clean[8:forward + 1], clean[forward]]
    assert subject.lines_of(dirty, Event(branches=USER | ANY | COUNTERS)) == subject.lines_of(clean[:forward + 1])


def test_nothing_is_inferred_across_a_hole_or_a_filter(subject):
    calls = [branch for branch in subject.branches if branch[1] == subject.stepped.entries["step"]]
    returns = [branch for branch in subject.branches if subject.stepped.line.get(branch[0]) == 10]
    event = Event()
    assert subject.read(event.file([subject.mapping(event), event.stack(7, [calls[0], returns[0]])]))["rejected"] == 1
    assert not subject.lines()[5] and not subject.lines()[7]
    event = Event(branches=USER | ANY_CALL)
    result = subject.read(event.file([subject.mapping(event), event.stack(7, calls[:9])]))
    assert "branch filter" in result["said"] and result["rejected"] == 0 and not subject.lines()[5]


def test_mappings_follow_time_forks_and_execs(subject):
    expected_lines = subject.lines_of(subject.window())
    event, shift = Event(), 1 << 32
    moved = [(start + shift, end + shift) for start, end in subject.window()]
    early = [subject.mapping(event, shift=shift), event.fork(7, 9), event.exec(7)]
    early.append(event.mapping(9, subject.stepped.base + shift + 8192, b"/other", size=4096))
    late = [event.stack(9, moved), event.stack(7, moved)]
    result = subject.read(event.file([*late, ROUND, *early, ROUND]))
    assert subject.lines() == expected_lines and result["unmapped"] == 16


def test_pipes_compression_and_unfinished_files_read_alike(subject, here):
    event = Event()
    records = [subject.mapping(event), *(event.stack(7, subject.window(start)) for start in range(0, 200, 3))]
    subject.read(event.file(records))
    lines = subject.lines()
    for contents in event.pipe(records), event.file(packed(records, 50)), event.file(records, is_finished=False):
        assert subject.read(contents)["samples"] == 67 and subject.lines() == lines
    piped = here.footpath("branches", "--json", "--from", "-", input=event.pipe(records))
    assert json.loads(piped.stdout)["samples"] == 67
    assert "Give its path" in here.footpath("branches", "--from", "-", input=event.file(records), status=2).stderr


def test_another_build_is_refused_and_a_copy_is_taken(subject, here):
    event = Event()
    plain = [subject.mapping(event), event.stack(7, subject.window())]
    carried = [subject.mapping(event, build_id=subject.build_id), event.stack(7, subject.window())]
    files = event.file(plain, [(subject.path, subject.build_id)]), event.file(carried)
    assert all(subject.read(contents)["modules"][0]["problem"] is None for contents in files)
    subject.path.rename(here.path / "old")
    assert "No such file" in subject.read(files[0])["said"]
    here.run("gcc", "-g", "-O1", "-o", "prog", "main.c")
    for contents in files:
        result = subject.read(contents)
        assert "build id" in result["said"] and subject.build_id.hex() in result["said"] and result["records"] == 16
        assert "lines" not in result["modules"][0]
        assert subject.read(contents, "--binary", "old")["modules"][0]["lines"]["covered"]


def test_a_file_that_is_cut_or_damaged_is_read_as_far_as_it_goes(subject, here):
    event = Event()
    records = [subject.mapping(event), *(event.stack(7, subject.window(start)) for start in range(5))]
    whole = event.file(records, [(subject.path, subject.build_id)])
    for size in range(0, len(whole), 97):
        here.write("cut é.data", whole[:size])
        done = here.footpath("branches", "--json", "--from", "cut é.data", status=None)
        assert done.returncode in (0, 2) and re.search("cut é.data is (cut short|not a perf recording)", done.stderr)
    malformed = record(9, bytes(24) + b"\xff" * 8)
    result = subject.read(event.file([*records[:3], malformed, *records[3:5], bytes(8), records[5]]))
    assert (result["samples"], result["malformed"]) == (4, 1) and "is damaged at byte" in result["said"]
    assert "Is a directory" in here.footpath("branches", "--from", ".", status=2).stderr
    assert "big-endian" in here.footpath("branches", "--from", here.write("b", b"2ELIFREP" * 20), status=2).stderr


def test_inspection_joins_samples_into_longer_paths(subject, here):
    event = Event()
    windows = [subject.window(start) for start in range(len(subject.branches) - 16)]
    here.write("perf.data", event.file([subject.mapping(event), *(event.stack(7, each) for each in windows * 2)]))
    result = here.json("inspect", "--at", "main.c:7", "--from", "perf.data")
    assert result["sampled"] and result["concrete"][-1]["line"] == 7
    assert max(path["branches"] for path in result["fuzzy"]) > 32
    assert all(step["line"] != 5 for path in result["fuzzy"] for step in path["steps"])
