"""Installation, and the manual's recipes for build systems."""

import re

import pytest
from conftest import ROOT
from test_wrappers import MAIN, TWICE

MAKEFILE = "main: main.o lib/twice.o\n"
PROJECTS = {
    "make": ({"Makefile": MAKEFILE}, "./main"),
    "ccache": ({"Makefile": MAKEFILE}, "./main"),
    "autoconf": (
        {
            "configure.ac": "AC_INIT([p], [1])\nAC_PROG_CC\nAC_CHECK_SIZEOF([long])\n"
            "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
            "Makefile.in": "CC = @CC@\n" + MAKEFILE,
        },
        "make && ./main",
    ),
    "CMake": (
        {"CMakeLists.txt": """cmake_minimum_required(VERSION 3.25)\nproject(p C)\ninclude(CheckCSourceRuns)
            check_c_source_runs("int main(void) { return 0; }" RUNS)
            add_library(twice SHARED lib/twice.c)\nadd_executable(p main.c)\ntarget_link_libraries(p twice)"""},
        "cmake --build build && build/p",
    ),
    "Meson": (
        {"meson.build": """project('p', 'c')\nmeson.get_compiler('c').run('int main(void) { return 0; }')
            executable('p', 'main.c', link_with: shared_library('twice', 'lib/twice.c'))"""},
        "ninja -C build && build/p",
    ),
}
GUIDE = (ROOT / "docs/guides/building.md").read_text()
RECIPES = dict(re.findall(r"^\| (\w+) \| `(.*footpath-cc.*)` \|$", GUIDE, re.M))


def follow_recipe(here, system, folder="."):
    files, rest = PROJECTS[system]
    for name, text in ({"main.c": MAIN, "lib/twice.c": TWICE} | files).items():
        if not (here.path / folder / name).exists():
            here.write(f"{folder}/{name}", text)
    script = f"cd {folder}; {'autoconf; ' * (system == 'autoconf')}{RECIPES[system]}; {rest}"
    here.run("sh", "-ec", script, env={"FOOTPATH_DATA": str(here.data), "CCACHE_DIR": str(here.path / "cache")})


@pytest.mark.parametrize("system", RECIPES | PROJECTS)
def test_each_recipe_works_and_feature_tests_never_count(here, system):
    follow_recipe(here, system)
    files = sorted(here.path / function["file"] for function in here.json("report", "--all")["functions"])
    assert files == [here.path / "lib/twice.c", here.path / "main.c"]


def test_ccache_reuses_objects_and_sees_a_new_marker(here):
    follow_recipe(here, "ccache")
    here.write("lib/twice.c", TWICE.rstrip() + " // LCOV_EXCL_LINE\n")
    for name in "main.o", "lib/twice.o":
        (here.path / name).unlink()
    follow_recipe(here, "ccache")
    assert "direct_cache_hit\t1" in here.run("ccache", "--print-stats", env={"CCACHE_DIR": "cache"}).stdout
    assert [function["name"] for function in here.json("cover")["functions"]] == ["main"]


def test_checkouts_in_different_folders_give_the_same_objects(here):
    for folder in "one", "another":
        here.write(f"{folder}/main.c", MAIN)
        here.run("sh", "-ec", f'cd {folder}; footpath-cc -O2 -g -ffile-prefix-map="$PWD"=. -c main.c')
    assert (here.path / "one/main.o").read_bytes() == (here.path / "another/main.o").read_bytes()


def do_the_main_job(here, prefix):
    here.write("main.c", MAIN + TWICE)
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin"}
    here.run("footpath-cc", "-O2", "-o", "prog", "main.c", env=env)
    assert str(prefix) in here.run("ldd", "prog").stdout
    here.footpath("run", "--fresh", "./prog", env=env)
    assert "twice #0" in here.footpath("report", env=env).stdout
    assert "1 more feasible" in here.footpath("solve", "prog", env=env).stdout
    assert "<script" in here.footpath("html", "-o", "-", env=env).stdout
    assert here.footpath("--version", env=env).stdout == here.run("footpath-cc", "--footpath-version", env=env).stdout


def test_an_installation_can_be_moved(here):
    here.run("cmake", "--install", ROOT / "build", "--prefix", here.path / "first")
    do_the_main_job(here, (here.path / "first").rename(here.path / "some, where"))


def test_the_package_declares_its_needs_and_does_not_use_the_build(here):
    here.run("cpack", "--config", ROOT / "build/CPackConfig.cmake")
    (package,) = here.path.glob("footpath_*_amd64.deb")
    needs = set(re.findall(r"(?:^|, )([^ ,]+)", here.run("dpkg-deb", "-f", package, "Depends").stdout.strip()))
    assert {"clang-19", "libllvm19", "libz3-4", "libglib2.0-0", "libjson-c5", "libprotobuf-c1"} <= needs
    assert not any("arm64" in name for name in needs)
    here.run("dpkg-deb", "-x", package, "root")
    assert here.run("grep", "-rlF", ROOT / "build", "root", status=1).stdout == ""
    here.write("one.c", "int f(int n) { return n ? 1 : 2; }")
    for wrapper in (ROOT / "build/bin").glob("footpath-cc-*"):
        here.run(here.path / "root/usr/bin" / wrapper.name, "-c", "one.c")
        assert "2 more feasible" in here.run(here.path / "root/usr/bin/footpath", "solve", "one.o").stdout
    do_the_main_job(here, here.path / "root/usr")


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text)) - {"--help"}


def complete(here, *words):
    script = f"""source "{ROOT}/build/share/bash-completion/completions/footpath"
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _footpath "$1" "${{@: -1}}" "${{@: -2:1}}"
        echo "${{COMPREPLY[*]}}\""""
    return here.run("bash", "-c", script, "bash", *words).stdout.split()


def test_manual_pages_and_completion_have_every_option(here):
    commands = [word for word in complete(here, "footpath", "") if not word.startswith("-")]
    assert "report" in commands and all(f"  {name} " in here.footpath("--help").stdout for name in commands)
    for command in [["footpath", name] for name in commands] + [["footpath-cc"]]:
        told = here.run(*command, "--help" if command[1:] else "--footpath-help").stdout
        real = options_in(" ".join(re.findall(r"^  (?:-\w, )?(--\S+)", told, re.M)))
        page = here.run("man", "--warnings", "-l", ROOT / f"build/share/man/man1/{'-'.join(command)}.1")
        assert real and real <= options_in(page.stdout) and page.stderr == ""
        assert options_in(" ".join(complete(here, *command, "--"))) == real
    assert complete(here, "footpath", "export", "p") == ["pprof"]
    assert complete(here, "footpath", "cover", "--by", "fu") == ["function"]
    assert complete(here, "footpath-cc", "--footpath-mode", "=", "e") == ["edges"]
    assert complete(here, "footpath", "report", "dat") == []
