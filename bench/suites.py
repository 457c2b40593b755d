"""Runs the test suites of programs that stress a runtime, built plain and with probes, and compares each result."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from debian import source_of
from programs import BIN, FOOTPATH, PLAIN, WORK, Tool, progress

Results = dict[str, str]


@dataclass(frozen=True)
class Suite:
    package: str
    build: str
    test: str
    result: str  # A pattern with the groups `name` and `outcome`.


REDIS_TESTS = """unit/auth unit/dump unit/expire unit/keyspace unit/multi unit/other unit/pubsub unit/scripting
unit/shutdown unit/type/hash unit/type/list unit/type/set unit/type/string unit/networking unit/lazyfree
integration/aof integration/logging integration/rdb integration/psync2-reg""".split()
SSH_TESTS = """connect proxy-connect connect-privsep agent agent-getpeereid exit-status transfer stderr-data
broken-pipe reexec sftp sftp-cmds sftp-batch scp keygen-change try-ciphers forcecommand localcommand""".split()
PYTHON_TESTS = """faulthandler fork1 wait3 wait4 threading thread threading_local threadsignals signal posix os mmap
resource subprocess exceptions generators coroutines gc json re struct dict list long unicode pickle sys""".split()

SUITES = [
    Suite(
        "redis",
        'make -j2 CC="$CC" MALLOC=libc OPTIMIZATION=-O2',
        f'./runtest --dont-clean --durable --clients 4 --baseport "$PORT" --single {" --single ".join(REDIS_TESTS)}',
        r"^\[(?P<outcome>ok|err|exception)\]: (?P<name>.*?)(?: \(\d+ ms\)| in tests/.*)?$",
    ),
    Suite(
        "openssh",
        "autoreconf && ./configure CFLAGS=-O2 --with-sandbox=seccomp_filter --with-privsep-path=/run/sshd "
        "--with-privsep-user=nobody && make -j2 all regress-prep regress-binaries && mkdir -p /run/sshd",
        f"for name in {' '.join(SSH_TESTS)}; do "
        'TEST_SSH_PORT="$PORT" TEST_SSH_UNSAFE_PERMISSIONS=1 make t-exec LTESTS=$name; echo "result $name $?"; done',
        r"^result (?P<name>\S+) (?P<outcome>\d+)$",
    ),
    Suite(
        "python3.11",
        "autoconf && ./configure OPT='-O2 -DNDEBUG -fwrapv' --without-ensurepip && make -j2",
        f"./python -m test -v --timeout 300 test_{' test_'.join(PYTHON_TESTS)}",
        r"^\w+ \((?P<name>[\w.]+)\)(?:\n[^\n]*?)?? \.\.\. (?P<outcome>ok|FAIL|ERROR|skipped|expected failure)",
    ),
]


def _run(suite: Suite, tool: Tool) -> Results:
    folder = WORK / tool.name / suite.package
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(WORK / "sources" / suite.package, folder, symlinks=True)
    settings = {"CC": str(tool.compilers[0]), "PORT": "21000" if tool is PLAIN else "41000", "TERM": "dumb"}
    for step, command in ("build", suite.build), ("test", suite.test):
        settings["FOOTPATH_DATA"] = str(folder / f"{step}.data")
        with (folder / f"{step}.log").open("wb") as log:
            done = subprocess.run(["sh", "-c", command], cwd=folder, env=os.environ | settings,
                                  stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if done.returncode and step == "build":
            raise SystemExit(f"bench: {suite.package} does not build; see {folder / 'build.log'}")
    text = (folder / "test.log").read_text(errors="replace")
    return {found["name"]: found["outcome"] for found in re.finditer(suite.result, text, re.MULTILINE)}


def compare_suites(names: Sequence[str] = ()) -> None:
    print("\n| test suite | tests | pass plain | differ with probes | footpath's warnings |\n|---|---:|---:|---|---|")
    for suite in (suite for suite in SUITES if not names or suite.package in names):
        progress(f"building and testing {suite.package}")
        source_of(suite.package, WORK / "sources")
        with ThreadPoolExecutor() as pool:
            plain, probed = pool.map(_run, [suite, suite], [PLAIN, FOOTPATH])
        differ = sorted(name for name in plain | probed if plain.get(name) != probed.get(name))
        passed = sum(outcome in ("ok", "0") for outcome in plain.values())
        said = subprocess.run([BIN / "footpath", "cover", "test.data"], cwd=WORK / FOOTPATH.name / suite.package,
                              capture_output=True, text=True).stderr.splitlines()
        print(f"| {suite.package} | {len(plain):,} | {passed:,} | {'; '.join(differ) or 'none'} | "
              f"{'; '.join(said) or 'none'} |", flush=True)
