"""Edit, rebuild, run and report, all in one folder."""

import os

SOURCE = """\
#include <assert.h>
#include "limit.h"
int edited(int n) { return n + 1; }
int kept(int n) { assert(n < 100); return n; }
int bounded(int n) { return n < LIMIT; }
int main(void) { edited(1); kept(1); bounded(1); }
"""


def rebuild(here, source, *flags, limit=5, output="prog"):
    here.write("limit.h", f"#define LIMIT {limit}\n")
    here.build(source, *flags, output=output)
    here.clock = getattr(here, "clock", 1_000_000_000) + 10
    os.utime(here.path / output, (here.clock, here.clock))
    here.run(f"./{output}")
    report = here.json("report", "--all")
    return sorted((f["name"], f["calls"]) for f in report["functions"]), [f["name"] for f in report["set_aside"]]


def test_an_edited_function_starts_again_and_the_others_keep_their_counts(here):
    rebuild(here, SOURCE)
    calls, set_aside = rebuild(here, "// moved down\n\n" + SOURCE.replace("n + 1", "n + 2"))
    assert (calls, set_aside) == ([("bounded", 2), ("edited", 1), ("kept", 2), ("main", 2)], ["edited"])
    assert here.functions()["kept"]["line"] == 6
    assert "changed since: edited." in here.footpath("report").stdout


def test_undoing_an_edit_brings_its_counts_back(here):
    rebuild(here, SOURCE)
    rebuild(here, SOURCE.replace("n + 1", "n ? 1 : 2"))
    assert rebuild(here, SOURCE) == ([("bounded", 3), ("edited", 2), ("kept", 3), ("main", 3)], ["edited"])


def test_a_changed_macro_or_flag_is_an_edit_and_a_changed_level_is_not(here):
    rebuild(here, SOURCE)
    assert rebuild(here, SOURCE, "-O2", "-g")[1] == []
    assert rebuild(here, SOURCE, limit=6)[1] == ["bounded"]
    assert rebuild(here, SOURCE, "-DNDEBUG", limit=6)[1] == ["kept", "bounded"]


def test_a_deleted_function_goes_and_an_old_program_brings_nothing_back(here):
    rebuild(here, SOURCE, output="old")
    rebuild(here, SOURCE.replace("edited(1);", "").replace("int edited(int n) { return n + 1; }", ""))
    here.run("./old")
    assert {name: f["calls"] for name, f in here.functions("--all").items()} == {"kept": 3, "bounded": 3, "main": 1}


def test_two_programs_built_with_different_flags_both_stand(here):
    rebuild(here, SOURCE, output="checked")
    calls, set_aside = rebuild(here, SOURCE, "-DNDEBUG")
    assert (calls, set_aside) == ([("bounded", 2), ("edited", 2), ("kept", 1), ("kept", 1), ("main", 2)], [])
