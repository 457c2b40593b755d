"""What did not run, whole files, folders, templates, and the summaries for other tools."""

import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

SOURCE = """int sink;
int classify(int n) {
\tif (n > 9 && n < 99) {
    sink = 1;

    sink = 2;
  }
  switch (n) {
  case 1: return 10;
  case 2: return 20;
  }
  return 0;
}
int main(void) { return classify(1) - 10; }
"""


def test_missing_lines_and_outcomes_are_listed_for_an_editor_and_as_json(here, level):
    here.profile(SOURCE, level)
    listed = here.footpath("cover", "--missing").stdout.splitlines()
    assert [line for line in listed if "matter" not in line] == [
        "main.c:3:6: `n > 9` was never true",
        "main.c:3:15: `n < 99` was never tested",
        "main.c:4:1: lines 4-6 never ran",
        "main.c:8:11: `n` was never `2`",
        "main.c:8:11: `n` was never a value without a case",
        "main.c:10:1: lines 10-12 never ran",
    ]
    (file,) = here.json("cover")["files"]
    assert file["missing_lines"] == [4, 6, 10, 12]
    assert file["missing_outcomes"][0] == {"line": 3, "column": 6, "text": "n > 9", "outcome": "true"}
    assert len(file["missing_outcomes"]) == file["branches"]["total"] - file["branches"]["covered"] == 5


@pytest.mark.parametrize(
    "saved", [SOURCE.encode(), b"\xef\xbb\xbf" + SOURCE.replace("\n", "\r\n").encode()], ids=["LF", "CRLF"]
)
def test_a_file_is_shown_whole_with_each_mark_under_its_condition(here, saved):
    here.profile(saved, name="src/main.c")
    rows = here.footpath("show", "main.c").stdout.splitlines()
    assert [row[23:] for row in rows[3:] if "^" not in row] == SOURCE.expandtabs(4).splitlines()
    assert rows[6].index("^ `n > 9` was never true") == rows[5].index("n > 9")
    shown = here.json("show", "src/main.c")
    assert {row["line"]: row["count"] for row in shown["source"] if row["count"] is not None} == \
        here.lcov()[shown["file"]]["lines"]
    (here.path / "src/main.c").unlink()
    assert "^ `n > 9` was never true" in here.footpath("show", "main.c").stdout


def build_tree(here):
    for number, folder in enumerate(["lib/a", "lib/a/deep", "lib/a-b", "tool"]):
        here.write(f"{folder}/util.c", f"int f{number}(int n) {{\n  if (n)\n    return 1;\n  return 0;\n}}\n")
    here.profile("int f0(int), f3(int);\nint main(void) { return f0(0) + f3(0) + f3(1) - 1; }",
                 *(str(path) for path in here.path.rglob("util.c")))


def test_a_folder_has_all_that_is_below_it(here):
    build_tree(here)
    folders = [(each["folder"].removeprefix(str(here.path)), each["lines"]["covered"], each["lines"]["total"])
               for each in here.json("cover", "--by", "folder")["folders"]]
    assert folders == [
        ("", 8, 17),
        ("/lib", 3, 12),
        ("/lib/a", 3, 8),
        ("/lib/a/deep", 0, 4),
        ("/lib/a-b", 0, 4),
        ("/tool", 4, 4),
    ]
    assert re.search(r"37\.5% .* lib/a\n", here.footpath("cover", "--by", "folder").stdout)


def test_a_file_that_is_ambiguous_or_has_no_code_is_refused_by_name(here):
    build_tree(here)
    assert "4 files match util.c" in here.footpath("show", "util.c", status=2).stderr
    here.write("other.c", "")
    assert "no code from other.c" in here.footpath("show", "other.c", status=2).stderr
    assert "need a function" in here.footpath("show", "tool/util.c", "--path", "0", status=2).stderr


def test_a_threshold_for_each_file_names_those_below_it(here):
    build_tree(here)
    said = here.footpath("cover", "--fail-under-each", "lines=75", status=1).stderr
    assert re.findall(r"(\S+) has", said) == ["lib/a-b/util.c", "lib/a/deep/util.c"]
    here.footpath("cover", "--fail-under-each", "lines=75", "--exclude", "deep", "--exclude", "a-b")


def test_code_is_left_out_by_its_name_or_its_text(here):
    here.profile(SOURCE)

    def totals(*flags):
        return [
            here.json("cover", *flags)["totals"][kind]["total"] for kind in ("functions", "lines", "branches", "mcdc")
        ]

    assert totals() == [2, 9, 7, 2]
    assert totals("--exclude-function", "class*") == [1, 1, 0, 0]
    assert totals("--exclude-lines", "sink = 1", "--exclude-lines", r"^\s*switch") == [2, 7, 4, 2]
    assert totals("--exclude-lines", "SINK", "--exclude-lines", "(?i)none") == totals()
    assert totals("--exclude-branches", "if") == [2, 9, 3, 0]
    assert "--exclude-lines" in here.footpath("cover", "--exclude-lines", "(", status=2).stderr
    here.write("main.c", "")
    assert "cannot be excluded by a pattern" in here.footpath("cover", "--exclude-lines", "x", status=2).stderr


TEMPLATES = """template <class T> struct Box {
  T value;
  T larger(T other) const {
    if (value > other)
      return value;
    return other;
  }
  T idle() const { return value; }
};
template struct Box<short>;
int main() { return Box<int>{2}.larger(1) + Box<long>{1}.larger(2) - 4; }
"""


def test_text_lists_a_template_once_and_json_each_instantiation(here, level):
    here.profile(TEMPLATES, level, name="m.cpp")
    overview = here.footpath("cover").stdout
    assert "2 of 3 were called; with each instantiation and variant, 3 of 5" in overview
    assert (
        re.search("Never called: (.*)", overview)[1] == "Box<short>::idle() const" and "Paths to test" not in overview
    )
    assert re.search(
        r"100.0% +100.0% +- +100.0% .* Box::larger \(3 instantiations\)", here.footpath("cover", "--by=function").stdout
    )
    assert here.footpath("cover", "--by=function", "--instantiations").stdout.count("::larger(") == 3
    coverage = here.json("cover")
    assert len(coverage["functions"]) == coverage["totals"]["functions"]["total"] == 5
    assert (coverage["totals"]["definitions"]["covered"], coverage["totals"]["definitions"]["total"]) == (2, 3)
    here.footpath("cover", "--fail-under", "definitions=66")
    assert "definitions" in here.footpath("cover", "--fail-under", "functions=66", status=1).stderr

    summed = here.footpath("show", "larger").stdout
    assert re.findall(r"^ +(\d+) +\d+ ", summed, re.M) == ["2", "2", "1", "1"] and "Box<long>::larger" in summed
    assert here.footpath("show", "m.cpp", "--instantiations").stdout.count("return other;") == 4


def test_an_instantiation_with_decisions_of_its_own_keeps_its_missing_paths(here):
    here.profile("""template <class T> int f(T n) {
          if constexpr (sizeof(T) > 4) return n > 1 ? 1 : 2;
          else return n > 5 ? 3 : 4;
        }
        int main() { f(1L), f(2L), f(1), f(2u), f(1LL); }""", "-std=c++17", name="m.cpp")
    assert re.search(r"75.0% +- +75.0% .* f \(4 instantiations\)", here.footpath("cover", "--by=function").stdout)
    assert "`n > 5` true" in here.footpath("cover").stdout


def test_operator_templates_are_named_once_and_lambdas_are_excluded_with_their_function(here):
    here.profile("struct M { template <class T> M &operator<<(T) { return *this; } };\n"
                 "int outer(int n) {\n  return [n] { return n; }();\n}\nint main() { M{} << 1 << 2.0; }", name="m.cpp")
    listed = here.footpath("cover", "--by=function", "--exclude-function=outer", "--exclude-function=slip")
    assert re.findall(r"  (\S+(?: \(.*\))?)  m.cpp", listed.stdout) == ["M::operator<< (2 instantiations)", "main"]
    assert "slip matches no function" in listed.stderr


def test_a_threshold_on_a_diff_fails_if_its_source_was_not_rebuilt(here):
    here.profile(SOURCE)
    here.write("old", SOURCE)
    here.write("main.c", "\nint untested(void) { return 4; }\n" + SOURCE)
    here.write("changes", here.run("diff", "-u", "old", "main.c", status=1).stdout)
    assert (
        "not the one that was built"
        in here.footpath("cover", "--diff=changes", "--fail-under=lines=1", status=1).stderr
    )
    assert "may be wrong" in here.footpath("export", "markdown", "-o", "-", "--diff=changes").stdout


def test_a_function_whose_lines_ran_under_another_head_is_not_never_called(here):
    source = "#ifdef WIDE\nint twice(long n)\n#else\nint twice(int n)\n#endif\n{\n  return n * 2;\n}\n" \
             "int main(int count, char **) { return count > 1 ? twice(0) : 0; }\n"
    for flags, arguments in ([], []), (["-DWIDE"], ["x"]):
        here.build(source, *flags, name="m.cpp", output=f"prog{len(flags)}")
        here.run(f"./prog{len(flags)}", *arguments)
    assert "Never called" not in here.footpath("cover").stdout
    assert "(2 variants)" in here.footpath("cover", "--by", "function").stdout


def test_sonar_gets_the_lines_and_branches_that_cover_counts(here):
    here.profile(SOURCE, name='a <&"> b.c')
    root = ElementTree.fromstring(here.footpath("export", "sonar", "-o", "-").stdout)
    assert (root.tag, root.attrib, root[0].attrib) == ("coverage", {"version": "1"}, {"path": 'a <&"> b.c'})
    lines = {int(line.attrib.pop("lineNumber")): line.attrib for line in root[0].iter("lineToCover")}
    assert [number for number, line in lines.items() if line["covered"] == "false"] == [4, 6, 10, 12] and len(
        lines
    ) == 9
    assert lines[3] == {"covered": "true", "branchesToCover": "4", "coveredBranches": "1"}


def test_markdown_has_totals_changes_and_lines_and_users_text_stays_text(here):
    name = "a|`b` <img src=x> *c* @d.c"
    here.profile("int sink;\nint main(int n, char **v) {\n  if (n < 5)\n    sink = 2;\n  return 0;\n}\n", name=name)
    here.footpath("merge", "-o", "base")
    here.footpath("reset")
    here.write("old", (here.path / name).read_text())
    here.profile('int sink;\nint main(int n, char **v) {\n  if (*v == "`<b>|[a](b)")\n    sink = 2;\n'
                 '  if (sink)\n    return *"``` <script>";\n  return 0;\n}\n', name=name)
    here.write("changes", here.run("diff", "-u", "old", name, status=1).stdout)
    text = here.footpath("export", "markdown", "-o", "-", "--diff", "changes", "--against", "base").stdout
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert set(re.findall(r"<(\w+)", page)) == {
        "h2",
        "h3",
        "p",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "ul",
        "li",
        "code",
        "pre",
        "details",
        "summary",
    }
    assert "| lines | 66.6% (4 of 6) | -33.3 | 66.6% (2 of 3) |" in text
    place = "<code>a|`b` &lt;img src=x&gt; *c* @d.c"
    assert f"{place}:6</code>: line 6 did not run" in page and "return *&quot;``` &lt;script&gt;&quot;;" in page
    assert f"{place}:4</code>: line 4 no longer runs" in page and f"<td>{place}</code></td>" in page
    assert "New lines that did not run" in here.footpath("export", "markdown", "-o", "-", "--against", "base").stdout


def test_markdown_fits_in_a_comment_however_large_the_change(here):
    here.profile(
        "".join(f"int f{n}(int n) {{ return n; }}\nint g{n}(int n) {{ return n; }}\n" for n in range(1500))
        + "int main(int n, char **v) {\n"
        + "".join(f"if (n > 5 && g{n}(0)) n++; g{n}(0);\n" for n in range(1500))
        + "}\n"
    )
    here.write("changes", here.run("diff", "-u", "/dev/null", "main.c", status=1).stdout)
    text = here.footpath("export", "markdown", "-o", "-", "--diff", "changes").stdout
    assert len(text) < 65536 and len(re.findall(r"- and \d+ more", text)) == 2
