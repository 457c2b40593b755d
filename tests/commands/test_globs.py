"""Globs mean what a user means, when compiling and when asking."""

import pytest

FILES = ["src/main.c", "vendor/zip.c", "tests/check.c"]


@pytest.fixture
def project(here):
    """A checkout below a folder called vendor."""
    here.path = here.path / "vendor/src/project"
    for number, name in enumerate(FILES):
        here.write(name, f"int {'main' if not number else f'f{number}'}(void) {{ return 0; }}\n")
    here.write("CMakeLists.txt", "")
    return here


def names(project, *arguments):
    return sorted(path.rpartition("/")[2] for path in project.lcov(*arguments))


@pytest.mark.parametrize("folder", [".", "build", "../../../elsewhere"])
@pytest.mark.parametrize("option, wanted", [
    ("exclude=vendor", ["check.c", "main.c"]), ("exclude=*/vendor/*", ["check.c", "main.c"]),
    ("include=src", ["main.c"]), ("include=project/tests", ["check.c"])])
def test_a_folder_above_the_project_never_matches(project, folder, option, wanted):
    sources = [project.path / name for name in FILES]
    project.path = (project.path / folder).resolve()
    if folder != ".":
        project.write("CMakeCache.txt", "")
    project.run("footpath-cc", *sources, "-o", "whole")
    project.footpath("run", "./whole")
    assert names(project, f"--{option}") == wanted
    project.run("footpath-cc", f"--footpath-{option}", *sources, "-o", "part")
    project.footpath("run", "--fresh", "./part")
    assert names(project) == wanted


def test_a_recursive_make_sees_the_projects_folders(project):
    project.write("vendor/Makefile", "")
    project.run("sh", "-c", "cd vendor && footpath-cc --footpath-exclude=vendor -c zip.c")
    assert "footpath" not in project.run("readelf", "-SW", "vendor/zip.o").stdout


def test_a_link_matches_also_if_the_build_named_where_it_leads(project):
    (project.path / "third_party").symlink_to("vendor")
    project.run("footpath-cc", *FILES, "-o", "prog")
    project.run("./prog")
    assert names(project, "--exclude", "third_party") == ["check.c", "main.c"]


def test_a_glob_that_matches_nothing_is_not_quiet(project):
    project.run("footpath-cc", *FILES, "-o", "prog")
    project.run("./prog")
    assert "matches scr" in project.footpath("cover", "--include=scr", "--fail-under", "lines=0", status=2).stderr
    assert "matches no file" in project.footpath("cover", "--exclude=scr", "--fail-under", "lines=0").stderr
