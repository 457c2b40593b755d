"""Runs the commands of examples/ci as their services would: two shards and a report, on a branch and on a change."""

import re
import shutil
import subprocess

import pytest
import yaml

from conftest import ROOT

PROJECT = """cmake_minimum_required(VERSION 3.20)
project(signs C)
enable_testing()
add_executable(signs signs.c)
add_test(NAME none COMMAND signs)
add_test(NAME some COMMAND signs a)
"""
SOURCE = "int sink;\nint main(int count, char **words) {\n  if (count > 1)\n    sink = 1;\n  else\n    sink = 2;\n}\n"


def script_of(service, job):
    recipe = yaml.safe_load((ROOT / f"examples/ci/{service}.yml").read_text())
    if service == "gitlab":
        return ["\n".join(recipe[job]["script"])]
    return [step["run"] for step in recipe["jobs"][job]["steps"] if "run" in step]


def run_job(here, service, job, folder, **variables):
    """Each job has a checkout of its own, into which its artifacts and its cache come."""
    here.run("git", "clone", "-q", "project", folder)
    for kept in here.path.glob("*.footpath") if job == "report" else []:
        shutil.copy(kept, here.path / folder)
    variables |= {"HOME": str(here.path), "GITHUB_STEP_SUMMARY": "summary.md"}
    for script in script_of(service, job):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=here.path / folder, env=here.env | variables, capture_output=True, text=True
        )
        if done.returncode:
            return done
    for made in (here.path / folder).glob("base.footpath" if job == "report" else "shard-*.footpath"):
        shutil.copy(made, here.path)
    return done


def run_pipeline(here, service, name, source, base):
    here.write("project/signs.c", source)
    here.run("git", "-C", "project", "add", ".")
    here.run("git", "-C", "project", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", name)
    for shard in "12":
        done = run_job(
            here, service, "test", f"{name}-{shard}", SHARD=shard, SHARDS="2", CI_NODE_INDEX=shard, CI_NODE_TOTAL="2"
        )
        assert done.returncode == 0, done.stderr
        log = here.path / f"{name}-{shard}/build/Testing/Temporary/LastTest.log"
        assert "out of 1" in done.stdout + log.read_text()
    return run_job(here, service, "report", name, BASE=base, CI_COMMIT_BEFORE_SHA=base)


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_a_change_that_loses_coverage_fails_and_its_summary_says_where(here, service):
    here.write("project/CMakeLists.txt", PROJECT)
    here.write("project/footpath.ini", "fail-under = lines=50\nmax-lost = 0\n")
    here.run("git", "init", "-q", "project")
    first = run_pipeline(here, service, "first", SOURCE, "0" * 40)
    assert first.returncode == 0, first.stderr
    pattern = yaml.safe_load((ROOT / "examples/ci/gitlab.yml").read_text())["report"]["coverage"].strip("/")
    assert re.search(pattern, first.stdout, re.M)[0].endswith("100.0%")

    base = here.run("git", "-C", "project", "rev-parse", "HEAD").stdout.strip()
    second = run_pipeline(
        here,
        service,
        "second",
        SOURCE.replace("  if (count > 1)", "  if (count > 5)\n    return 1;\n  if (count > 2)"),
        base,
    )
    assert second.returncode == 1 and "--max-lost 0 fails" in second.stderr
    summary = (here.path / "second/summary.md").read_text()
    assert "`signs.c:4`: line 4 did not run" in summary and "`signs.c:6`: line 6 no longer runs" in summary
    assert (here.path / "second/coverage.html").exists()
