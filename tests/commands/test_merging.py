"""However snapshots of folders are merged, each run counts once."""

import random
import shutil

import pytest

SOURCE = "int work(int n) { return n > 1; }\nint main(int n, char **v) { return work(n); }"


def calls(here, *data):
    return here.functions(*data)["work"]["calls"]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_grouping_and_repetition_gives_the_same_bytes(here, seed):
    choose = random.Random(seed)
    here.build(SOURCE)
    runs, parts = 0, []
    for step in range(12):
        folder = f"shard{choose.randrange(3)}"
        options = choose.choice([[], [], ["--label", f"test{step % 2}"], ["--fresh"]])
        here.footpath("run", "-o", folder, *options, "./prog")
        runs += 1
        here.footpath("merge", "-o", f"part{step}", folder)
        parts.append(f"part{step}")
    results = set()
    for attempt in range(3):
        left = choose.sample(parts, len(parts)) + choose.sample(parts, 3)
        while len(left) > 1:
            size = choose.randint(2, 4)
            name = f"group{attempt}-{len(left)}"
            here.footpath("merge", "-o", name, *left[:size])
            left = [*left[size:], name]
        assert calls(here, *left) == runs
        results.add((here.path / left[0]).read_bytes())
    assert len(results) == 1


def test_a_copied_folder_shares_its_past_and_not_its_future(here):
    here.build(SOURCE)
    here.run("./prog")
    shutil.copytree(here.data, here.path / "copy")
    assert calls(here, "footpath.data", "copy") == 1
    here.run("./prog")
    here.run("./prog", env={"FOOTPATH_DATA": "copy"})
    assert calls(here, "footpath.data", "copy") == 3


def test_intervals_add_up_to_the_whole_and_not_past_it(here):
    here.build(SOURCE)
    for name in "first", "second":
        here.run("./prog")
        here.footpath("merge", "-o", name)
    here.footpath("merge", "-o", "between", "second", "--subtract", "first")
    assert [calls(here, *data) for data in (["between"], ["first", "between"], ["second", "between"])] == [1, 2, 2]
