"""Other tools take the exports, and a gate on a diff measures the right lines or fails."""

import re
from xml.etree import ElementTree

import pytest
from conftest import ROOT

AWKWARD = """\
#include <cstdlib>
int unused() {
    return 1;
}
int width = std::getenv("NO_SUCH_VARIABLE") ? 1 : 2;
int main(int n, char **) {
    struct Local {
        int never() {
            return 1;
        }
    };
    auto one_line = [](int x) { return x ? 1 : 2; };
    auto several = [](int x) {
        return x;
    };
    return n > 5 ? one_line(n) + several(n) : 0;
}
"""


@pytest.mark.parametrize("version", ["1", "2"])
def test_lcov_2s_checks_pass_and_every_function_is_there(here, version):
    here.profile(AWKWARD, name="main.cpp")
    done = here.footpath("export", "lcov", "--lcov-version", version, "-o", "all.info")
    here.run("python3", ROOT / "tests/behaviour/lcov2_checks.py", "all.info")
    functions = re.findall(r"^FN:\d+,(\d+,)?", (here.path / "all.info").read_text(), re.M)
    assert len(functions) == 5 and all(functions) == (version == "2")
    assert "leaving out 2 untaken outcomes" in done.stderr


def test_the_export_suits_the_genhtml_that_is_installed(here):
    here.profile(AWKWARD, name="main.cpp")
    here.footpath("export", "lcov", "-o", "all.info")
    done = here.run("genhtml", "--branch-coverage", "-o", "html", "all.info")
    assert "(1 of 5 functions)" in done.stdout and done.stderr == ""
    here.write("new/genhtml", "#!/bin/sh\necho 'genhtml: LCOV version 2.3-1'\n").chmod(0o755)
    here.env["PATH"] = f"{here.path}/new:{here.env['PATH']}"
    assert "FN:6,17,main\n" in here.footpath("export", "lcov", "-o", "-").stdout


def test_coberturas_files_are_below_its_source_also_from_a_build_folder(here):
    here.write("Makefile", "")
    here.profile("int main(void) { return 0; }", name="src/main.c")
    here.write("build/.keep", "")
    root = ElementTree.fromstring(here.run("sh", "-c", "cd build; footpath export cobertura -o - ../*.data").stdout)
    assert (root.findtext("sources/source"), root.find(".//class").get("filename")) == (str(here.path), "src/main.c")


def gate(here, old, new, line="    return 7;", head=""):
    here.write("change.diff", f"{head}--- {old}\n+++ {new}\n@@ -2,0 +3 @@\n+{line}\n")
    return here.footpath("cover", "--diff", "change.diff", "--fail-under", "lines=100", "--allow-empty", status=None)


@pytest.fixture
def built(here):
    here.profile("int main(int n, char **v) {\n  if (n > 5)\n    return 7;\n}\n", name="src/main.c")
    return here


@pytest.mark.parametrize("old, new, head", [
    ("before/src/main.c", "after/src/main.c", ""),
    ("x/y/src/main.c", "x/z/src/main.c", ""),
    ("/dev/null", "new/src/main.c", "diff --git old/src/main.c new/src/main.c\n"),
    ("old/lib/a.c", "new/src/main.c", "diff --git old/lib/a.c new/src/main.c\nrename to src/main.c\n")])
def test_a_diff_with_any_prefix_is_measured(built, old, new, head):
    done = gate(built, old, new, head=head)
    assert done.returncode == 1 and "it is 0%" in done.stderr


def test_a_diff_that_fits_no_built_source_fails_and_one_without_code_says_so(built):
    for done, cause in ((gate(built, "a/other.c", "b/other.c"), "none of the sources"),
                        (gate(built, "same/src/main.c", "same/src/main.c"), "none of the sources"),
                        (gate(built, "a/src/main.c", "b/src/main.c", line="}"), "does not end at the source")):
        assert done.returncode == 1 and cause in done.stderr
    done = gate(built, "a/README", "b/README")
    assert done.returncode == 0 and "no file that was built" in done.stderr
