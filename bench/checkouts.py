"""Real projects that are built with CMake, and tested with their own tests."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from debian import source_of
from programs import BIN, CLANG, WORK, WRAPPERS, progress


@dataclass(frozen=True)
class Checkout:
    package: str
    library: str  # Below the build folder.
    code: str  # A glob of the library's own sources.
    options: Sequence[str] = ()
    suite: Sequence[str] = ("ctest", "--test-dir", "build", "-j2")

    def build(self, with_probes: bool = True) -> Path:
        progress(f"building {self.package}")
        folder = WORK / "checkouts" / (self.package + ("" if with_probes else "-plain"))
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source_of(self.package, WORK / "sources"), folder)
        cc, cxx = WRAPPERS if with_probes else CLANG
        compilers = [f"-DCMAKE_C_COMPILER={cc}", f"-DCMAKE_CXX_COMPILER={cxx}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        for command in (["cmake", "-B", "build", "-G", "Ninja", *compilers, *self.options], ["ninja", "-C", "build"]):
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return folder

    def recorded(self) -> Path:
        folder = self.build()
        command = [str(BIN / "footpath"), "run", "--each-test", "--", *self.suite]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return folder


SHARED = "-DBUILD_SHARED_LIBS=ON"
CJSON = Checkout("cjson", "libcjson.so", "cJSON.c", [SHARED])
LIBYAML = Checkout("libyaml", "libyaml.so", "src/*", [SHARED])
TINYXML2 = Checkout("tinyxml2", "libtinyxml2.so", "tinyxml2.*", [SHARED])
JANSSON = Checkout(
    "jansson", "lib/libjansson.so", "src/*", ["-DJANSSON_BUILD_DOCS=OFF", "-DJANSSON_BUILD_SHARED_LIBS=ON"]
)
YAML_CPP = Checkout(
    "yaml-cpp",
    "libyaml-cpp.so",
    "src/*",
    [
        "-DYAML_BUILD_SHARED_LIBS=ON",
        "-DYAML_CPP_BUILD_TESTS=ON",
        "-DYAML_CPP_BUILD_TOOLS=OFF",
        "-DCMAKE_CXX_STANDARD=14",
    ],
    ["build/test/yaml-cpp-tests"],
)
