"""The projects, from Debian's sources, and how each is built and tested under the two tools."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Project:
    name: str
    package: str
    language: str
    options: Sequence[str] = ()
    tests: Sequence[str] = ()  # For ctest.
    targets: Sequence[str] = ("all",)


PROJECTS = [
    Project("cjson", "cjson", "C", ["-DENABLE_CJSON_UTILS=ON", "-DENABLE_CUSTOM_COMPILER_FLAGS=OFF"]),
    Project("libyaml", "libyaml", "C"),
    Project("tinyxml2", "tinyxml2", "C++"),
    Project("pugixml", "pugixml", "C++", ["-DPUGIXML_BUILD_TESTS=ON"]),
    Project("jsoncpp", "libjsoncpp", "C++",
            ["-DBUILD_SHARED_LIBS=OFF", "-DBUILD_OBJECT_LIBS=OFF", "-DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF"]),
    # These four build projects of their own.
    Project("fmt", "fmtlib", "C++", ["-DFMT_DOC=OFF", "-DCMAKE_CXX_STANDARD=17"],
            ["-E", "compile-error|find-package|add-subdirectory|static-export"]),
]


def _run(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]) -> None:
    with (folder / "log.txt").open("a") as log:
        done = subprocess.run(command, cwd=folder, env=os.environ | dict(variables), stdout=log, stderr=log)
    if done.returncode:
        raise SystemExit(f"agree: {command[0]} failed; see {folder / 'log.txt'}")


def build_and_test(project: Project, source: Path, folder: Path, compilers: tuple[str | Path, str | Path], flags: str,
                   variables: Mapping[str, str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    tools = {"CC": str(compilers[0]), "CXX": str(compilers[1]), "CFLAGS": flags, "CXXFLAGS": flags}
    _run(["cmake", "-G", "Ninja", "-S", source, "-DCMAKE_BUILD_TYPE=None", *project.options], folder, tools)
    _run(["ninja", *project.targets], folder, {})
    _run(["ctest", "--no-tests=error", "--output-on-failure", *project.tests], folder, variables)
