"""The sessions on Lua in the guides to traces, on Debian's source of it."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from conftest import ROOT, wait_until

GUIDES = "".join((ROOT / f"docs/guides/{name}.md").read_text() for name in ("trace", "protocols", "prediction"))
SESSIONS = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", GUIDES, re.M)
TEST_FOR_METATABLE = "(mt ? luaH_getshortstr(mt, G(L)->tmname[event]) : &G(L)->nilvalue)"
SCRIPTS = {
    "total.lua": "local prices, total = {coffee = 3}, 0\nfor i = 1, 3000000 do total = total + i end\n"
                 "print(total + prices.tea)\n",
    "leak.lua": 'local first = io.open("lvm.h")\nfirst:read("a")\nio.open("ltm.h"):close()\n',
}


@pytest.fixture
def lua(here):
    fetch = "import debian, pathlib; print(debian.source_of('lua5.4', pathlib.Path('../build/sources').resolve()))"
    command = sys.executable, "-B", "-c", fetch
    done = subprocess.run(command, cwd=ROOT / "bench", capture_output=True, text=True)
    if missing := re.search("no Debian repository|(Could not|Unable to|failure) (connect|resolv).*", done.stderr):
        pytest.skip(f"there is no source package of Lua: {missing[0]}")
    assert done.returncode == 0, done.stderr
    shutil.copytree(done.stdout.strip() + "/src", here.path, dirs_exist_ok=True, ignore=lambda *_: ["luac.c"])
    here.write("lua5.4-deb-multiarch.h", '#define DEB_HOST_MULTIARCH ""\n')
    sound = (here.path / "ltm.c").read_text()
    assert TEST_FOR_METATABLE in sound
    here.write("ltm.c", sound.replace(TEST_FOR_METATABLE, "luaH_getshortstr(mt, G(L)->tmname[event])"))
    for name, text in SCRIPTS.items():
        here.write(name, text)
    return here


def assert_shows(output, shown):
    """Numbers of processes and of calls depend on the run, and the page leaves lines out."""
    def lines_of(text):
        return (re.sub(r"(?<![:\d])\d+", "N", " ".join(line.split())) for line in text.splitlines())

    printed = lines_of(output)
    assert [line for line in lines_of(shown) if line not in ("", "…", "⋮") and line not in printed] == [], output


def watch(lua, command):
    output = lua.path / "watched"
    with lua.start("sh", "-c", f"exec {command} >watched 2>&1", start_new_session=True) as watcher:
        try:
            wait_until(lambda: output.exists() and "To end it" in output.read_text())
        finally:
            os.killpg(watcher.pid, signal.SIGKILL)
    return output.read_text()


def test_the_sessions_print_what_the_page_shows(lua):
    (build, _), (crash, _), (where, died), *checks, (watching, stopped), (sequences, _), (simulate, _) = SESSIONS
    lua.run("sh", "-c", build)
    lua.run(*crash.split(), status=-signal.SIGSEGV)
    assert_shows(lua.run("sh", "-c", where).stdout, died)

    lua.footpath("reset")
    lua.run("./lua", "leak.lua")
    for command, shown in checks:
        assert_shows(lua.run("sh", "-c", command, status=int("violations" in shown)).stdout, shown)
    assert "sequences of 16 decisions cover" in lua.run("sh", "-c", sequences).stdout
    assert "two-way decisions, a two-bit predictor misses" in lua.run("sh", "-c", simulate).stdout
    assert_shows(watch(lua, watching), stopped)
