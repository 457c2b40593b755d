"""The tests that solve writes."""

import re
import shlex

import pytest

READER = """\
enum error { ERROR_NONE, ERROR_NOT_A_DIGIT };
struct reader { enum error error; int digits; };

int parse_digit(struct reader *reader, char c)
{
    if (c > '9' || c < '0') {
        reader->error = ERROR_NOT_A_DIGIT;
        return -1;
    }
    reader->digits++;
    return c - '0';
}
"""

STACK = """\
#include <stdexcept>
#include <string>
#include <vector>

class Stack
{
public:
    explicit Stack(unsigned limit) : limit(limit) {}
    bool push(const std::string &word)
    {
        if (words.size() >= limit)
            return false;
        words.push_back(word);
        return true;
    }
    int top_length() const
    {
        if (words.empty())
            throw std::logic_error("empty");
        return static_cast<int>(words.back().size());
    }

private:
    unsigned limit;
    std::vector<std::string> words;
};

int use() { Stack stack(1); stack.push("a"); return stack.top_length(); }
"""


def generate(here, source, name, tests, *options, flags=()):
    here.build(source, "-shared", "-fPIC", *flags, name=name, output="lib.so")
    (here.path / tests).parent.mkdir(exist_ok=True)
    return here.json("solve", "lib.so", "--tests", tests, "--explore", "3", *options)


def build_and_run(here, tests, *flags, status=0):
    command = re.search(r"Build it alone: (.*)", (here.path / tests).read_text())[1].replace("THIS_FILE", tests)
    here.run(*shlex.split(command), "-Wall", "-Wextra", "-Werror", *flags, "-o", "generated")
    return here.run("./generated", status=status).stdout


def branches(here, name):
    return here.json("cover", "--include", name)["totals"]["branches"]["percent"]


@pytest.mark.parametrize("flags", [["-std=c89", "-pedantic"], ["-fsanitize=undefined", "-O2"]])
def test_they_assert_what_is_returned_and_changed(here, flags):
    generate(here, READER, "src/reader.c", "tests/more.c", flags=flags)
    text = (here.path / "tests/more.c").read_text()
    assert '#include "../src/reader.c"' in text and str(here.path) not in text and "no specification" in text
    assert "test_parse_digit_when_c_above_9" in text and "reader.error == ERROR_NOT_A_DIGIT" in text
    build_and_run(here, "tests/more.c", "-fsanitize=address,undefined")
    assert branches(here, "reader.c") == 100
    for old, new in ("return -1", "return -2"), ("digits++", "digits--"), ("= ERROR_NOT_A_DIGIT", "= ERROR_NONE"):
        here.write("src/reader.c", READER.replace(old, new))
        assert "not ok" in build_and_run(here, "tests/more.c", status=1)


@pytest.mark.parametrize("framework, check", [("plain", "TEST_CHECK"), ("gtest", "EXPECT_"), ("catch2", "CHECK")])
def test_objects_are_made_by_their_constructors_in_each_framework(here, framework, check):
    result = generate(here, STACK, "stack.cpp", "more.cpp", "--framework", framework)
    text = (here.path / "more.cpp").read_text()
    assert result["tests"][0]["framework"] == framework
    assert check in text and "THROW" in text and re.search(r"Stack \w+\(", text) and "alloc(" not in text
    build_and_run(here, "more.cpp")
    assert branches(here, "stack.cpp") == 100


def test_a_crash_is_a_finding_and_no_test(here):
    source = """int table[4];
int lookup(int key) { if (key == 7) return table[key]; return key > 3 || key < 0 ? -1 : table[key]; }
"""
    result = generate(here, source, "lookup.c", "more.c")
    assert [(one["name"], "lookup(7)" in one["input"]) for one in result["findings"]] == [("lookup", True)]
    assert "lookup(7)" not in (here.path / "more.c").read_text()
    build_and_run(here, "more.c", "-fsanitize=address,undefined")


def test_no_test_rests_on_where_its_objects_lie(here):
    source = """struct list { long *start, *top; };
long length(struct list *list) { if (list->start && list->top) return list->top - list->start; return 0; }
"""
    generate(here, source, "list.c", "more.c")
    for flags in ["-O0"], ["-O2", "-fstack-protector-all"], ["-fsanitize=address"]:
        assert "ok" in build_and_run(here, "more.c", *flags)
