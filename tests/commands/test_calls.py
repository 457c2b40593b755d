"""Numbers of calls, which need no samples."""

import re

import pytest

SOURCE = """#include <stdio.h>
#include <stdlib.h>
int other(int n);
static int leaf(int n) { return n; }
static int twice(int n) { return leaf(n) + leaf(n); }
static int down(int n) { return n ? down(n - 1) + 1 : leaf(0); }
int (*volatile pointer)(int) = leaf;
int main(void) {
    for (int i = 0; i < 5; i++)
        twice(i), pointer(i);
    down(3), other(0);
    puts("done");
    exit(leaf(0));
}
"""
OTHER = "static int leaf(int n) { return n + 1; }\nint other(int n) { return leaf(n); }\n"


def arcs(function, side):
    return {arc["name"]: arc["calls"] for arc in function[side]}


def listed(here, *flags):
    here.write("other.c", OTHER)
    here.build(SOURCE, "other.c", *flags)
    here.run("./prog")
    return {(each["name"], each["file"].rpartition("/")[2]): each for each in here.json("calls")["functions"]}


@pytest.mark.parametrize("flag", ["-O0", "-O2", "--footpath-mode=edges"])
def test_each_caller_has_its_exact_number_of_calls(here, flag):
    functions = listed(here, flag)
    leaf, main = functions["leaf", "main.c"], functions["main", "main.c"]
    assert (leaf["calls"], leaf["unnamed_calls"], arcs(leaf, "callers")) == (17, 5, {"twice": 10, "down": 1, "main": 1})
    assert arcs(functions["leaf", "other.c"], "callers") == {"other": 1}
    assert arcs(functions["down", "main.c"], "callers") == {"down": 3, "main": 1}
    assert arcs(main, "callees") == {"twice": 5, "down": 1, "other": 1, "puts": 1, "leaf": 1, "exit": 1}
    assert main["pointer_calls"] == 5 and not main["library"] and main["total_ns"] == 0
    assert functions["puts", ""]["library"] and functions["puts", ""]["calls"] == 1


def test_targets_of_pointers_are_exact_in_a_build_that_counts_them(here):
    functions = listed(here, "--footpath-callees")
    assert arcs(functions["leaf", "main.c"], "callers")["main"] == 6
    assert functions["leaf", "main.c"]["unnamed_calls"] == functions["main", "main.c"]["pointer_calls"] == 0


def test_text_names_the_next_command_which_says_what_is_known_of_pointers(here):
    listed(here)
    (query,) = re.findall(r"footpath calls --function (\S+)", here.footpath("calls").stdout)
    text = here.footpath("calls", "--function", query).stdout
    assert re.search(r"17 calls.*10  twice.*5  \(through a pointer", text, re.S)
    assert "no library function" in here.footpath("calls", "--library", "absent", status=2).stderr


def test_a_constructor_is_found_by_any_of_its_symbols(here):
    here.write("box.cpp", "struct Box { Box(); ~Box(); int n; }; Box::Box() : n(1) {} Box::~Box() {}")
    here.build("struct Box { Box(); ~Box(); int n; }; int main() { Box a, b; }", "box.cpp", name="main.cpp")
    here.run("./prog")
    functions = {function["name"]: function for function in here.json("calls")["functions"]}
    assert not any(function["library"] for function in functions.values())
    assert arcs(functions["Box::Box()"], "callers") == arcs(functions["Box::~Box()"], "callers") == {"main": 2}
