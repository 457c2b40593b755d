import json
import os
import re
import resource
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FOOTPATH = Path(os.environ.get("FOOTPATH_UNDER_TEST", ROOT / "build/bin/footpath"))
RECORDINGS = ROOT.parent / "shared/recordings"
# A sanitized build has no compilers of its own.
BIN = FOOTPATH.parent if (FOOTPATH.parent / "footpath-cc").exists() else ROOT / "build/bin"
IS_SANITIZED = BIN != FOOTPATH.parent
# With this set, footpath-cc is a link to footpath-gcc.
GCC = os.environ.get("FOOTPATH_GCC")
# The compiler behind footpath-cc, and the LLVM whose tools to use.
VERSION = "19" if GCC else subprocess.check_output([BIN / "footpath-cc", "-dumpversion"], text=True).split(".")[0]
CLANG, CLANGXX = (GCC, "g++".join(GCC.rsplit("gcc", 1))) if GCC else (f"clang-{VERSION}", f"clang++-{VERSION}")
# Debian installs the OpenMP library of one LLVM at a time. It serves them all.
OPENMP = ("-fopenmp",) if GCC else ("-fopenmp", "-L/usr/lib/llvm-19/lib")
needs_clang = pytest.mark.skipif(bool(GCC), reason="it is about clang, or needs LLVM")
needs_solver = pytest.mark.skipif(IS_SANITIZED, reason="a sanitized build has no solver")


class Workspace:
    """A scratch folder in which to build, run and ask as a user would."""

    def __init__(self, path):
        self.path = path
        self.data = path / "footpath.data"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("FOOTPATH_")}
        self.env |= {"FOOTPATH_GCC": GCC} if GCC else {}
        self.env["PATH"] = f"{FOOTPATH.parent}:{BIN}:{self.env['PATH']}:{ROOT / 'build/bin'}"

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run(self, *command, status=0, env=None, timeout=300, **options):
        done = subprocess.run(
            command, cwd=self.path, env=self.env | (env or {}), capture_output=True, timeout=timeout, **options
        )
        done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        assert status is None or done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
        return done

    def start(self, *command, **options):
        return subprocess.Popen(command, cwd=self.path, env=self.env, **options)

    def build(self, source, *flags, name="main.c", output="prog"):
        self.write(name, source)
        self.run("footpath-cc" if name.endswith(".c") else "footpath-c++", "-w", "-o", output, name, *flags)

    def profile(self, source, *flags, name="main.c", status=0):
        self.build(source, *flags, name=name)
        self.run("./prog", status=status)
        return self.functions()

    def footpath(self, *arguments, **options):
        return self.run("footpath", *arguments, **options)

    def json(self, command, *arguments):
        return json.loads(self.footpath(command, "--json", *arguments).stdout)

    def functions(self, *arguments):
        functions = self.json("report", *arguments)["functions"]
        by_name = {function["name"]: function for function in functions}
        assert len(by_name) == len(functions)
        return by_name

    def lcov(self, *data):
        return read_lcov(self.footpath("export", "lcov", "-o", "-", *data).stdout)

    def assert_marked_counts(self, name="main.c", *data, is_quiet=True):
        """A line that ends in //=N must have run N times."""
        text = (self.path / name).read_text()
        marks = {n: int(m[1]) for n, line in enumerate(text.splitlines(), 1) if (m := re.search(r"//=(\d+)$", line))}
        done = self.footpath("export", "lcov", "-o", "-", *data)
        lines = read_lcov(done.stdout)[str(self.path / name)]["lines"]
        assert marks and {line: lines.get(line) for line in marks} == marks
        assert done.stderr == "" or not is_quiet


def read_lcov(text):
    files = {}
    for line in text.splitlines():
        key, _, value = line.partition(":")
        if key == "SF":
            file = files.setdefault(value, {"lines": {}, "functions": {}, "branches": {}})
        elif key == "DA":
            file["lines"][int(value.split(",")[0])] = int(value.split(",")[1])
        elif key == "FNDA":
            file["functions"][value.split(",", 1)[1].rpartition(":")[2]] = int(value.split(",")[0])
        elif key == "BRDA":
            file["branches"].setdefault(int(value.split(",")[0]), []).append(int(value.split(",")[3].replace("-", "0")))
    return files


def steps(path):
    return [(decision["text"], decision["outcome"]) for decision in path["decisions"]]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@pytest.fixture
def here(tmp_path):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return Workspace(tmp_path.resolve())


@pytest.fixture(params=["-O0", "-O2"])
def level(request):
    return request.param
