"""Data of each released format opens whole. Later releases may add keys to the answers."""

import json
import re

import pytest
from conftest import ROOT, needs_solver

SAMPLES = ROOT / "tests/samples/format-1"
ANSWERS = json.loads((SAMPLES / "modes/answers.json").read_text())


def contains(found, wanted):
    if isinstance(wanted, dict):
        return all(key in found and contains(found[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(contains, found, wanted))
    return found == wanted


@pytest.mark.parametrize("question", ANSWERS)
def test_data_of_every_mode_gives_the_answers_that_it_did(here, question):
    *words, name = question.split()
    assert contains(here.json(*words, SAMPLES / "modes" / name), ANSWERS[question])


@needs_solver
def test_an_object_can_still_be_solved(here):
    (function,) = here.json("solve", SAMPLES / "modes/sample.o", "--function=clamp")["functions"]
    inputs = [path["inputs"] for path in function["paths"]]
    assert sorted(each["value"] > each["most"] for each in inputs) == [False, True]


def test_the_samples_have_every_kind_of_file():
    contents = b"".join(path.read_bytes() for path in SAMPLES.rglob("*") if path.is_file())
    declared = re.findall(rb"FILE_\w+ = '(.)'", (ROOT / "src/abi/files.h").read_bytes())
    assert set(re.findall(rb"footpath\x01\0\0\0(.)", contents)) == set(declared) and len(declared) > 8


@pytest.mark.parametrize("name", ["folder", "merged.footpath"])
def test_data_of_format_1_opens_whole(here, name):
    sample = SAMPLES
    wanted = json.loads((sample / "answers.json").read_text())
    for command in "report", "runs", "where", "cover":
        assert contains(here.json(command, sample / name), wanted[command])


def test_samples_of_memory_models_callees_and_branch_records_still_open(here):
    sample = SAMPLES
    result = here.json("speculate", "--model", sample / "squashes.model", sample / "memory")
    assert [(site["callee"], site["spawns"], site["squashes"], site["prediction"]) for site in result["sites"]] == [
        ("fill", 4, 0, "commit"), ("add", 1, 1, "squash")]
    assert result["sites"][1]["conflict"]["variable"] == "total"
    for name in "callees.footpath", "branches.footpath":
        assert here.lcov(sample / name)["/tmp/sample/sample.c"]["functions"] == {"fill": 4, "add": 1, "main": 1}


@pytest.mark.parametrize("name", ["edges", "paths", "flight"])
def test_traces_of_format_1_open_whole(here, name):
    sample = SAMPLES / "traces"
    wanted = json.loads((sample / "answers.json").read_text())[name]
    assert here.json("trace", "--summary", sample / name).items() >= wanted["summary"].items()
    steps = list(map(json.loads, here.footpath("trace", "--json", "--last=40", sample / name).stdout.splitlines()))
    assert len(steps) == len(wanted["steps"])
    assert all(step.items() >= old.items() for step, old in zip(steps, wanted["steps"]))


def test_one_archive_of_format_1_counts_once(here):
    here.footpath("merge", "-o", "total", SAMPLES / "merged.footpath")
    assert here.json("report", "total", SAMPLES / "merged.footpath") == here.json("report", "total")


@pytest.mark.parametrize("name", ["folder", "merged.footpath"])
def test_data_of_format_2_opens_whole(here, name):
    sample = ROOT / "tests/samples/format-2"
    for command, wanted in json.loads((sample / "answers.json").read_text()).items():
        assert contains(here.json(command, sample / name), wanted)
