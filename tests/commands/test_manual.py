"""The commands that the manual shows."""

import re
import shlex

import pytest
from conftest import ROOT

PAGES = {str(path.relative_to(ROOT)): path.read_text()
         for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])}

# These need more around them, and are run by the tests of their own subjects.
RUN_ELSEWHERE = "# In each shard", "# After all of them", "seq 4 | parallel", "footpath run --each-test", "scripts/"
RECIPES = [
    pytest.param(block, id=f"{name}-{number}")
    for name, text in PAGES.items()
    for number, block in enumerate(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S))
    if not block.startswith(RUN_ELSEWHERE)
]

# What a recipe may say without being wrong. The last is of the run with which the test starts.
NOTES = r"using --source|traps say what ran|wrote \d+ tests|.*no label|the run was too short"

PARSER = "\n" * 85 + """int parse(const char *text) {
    if (*text == 'b')
        return 1;
    return *text == '1' ? 0 : *text == 'z' ? 2 : 0;
}"""
APP = """#include <stdio.h>
int parse(const char *text);
int main(int argc, char **argv) {
    char text[8];
    FILE *file = fopen("Makefile", "r");
    while (fread(text, 1, sizeof text, file)) {}
    fclose(file);
    return parse(argc > 1 && argv[1][0] == 't' && argv[1][1] == 'e' ? argv[1] + 6 : argc > 1 ? argv[1] : "a");
}"""
MAKEFILE = """all: app.c parser.c
\t$(CC) $(CFLAGS) -o app app.c parser.c tests/helper.c
\tfor name in program your-program prog check; do cp app $$name; done
\t$(CC) $(CFLAGS) -shared -fPIC -o libparser.so parser.c
check:
\t./app
clean:
\trm app
.PHONY: all check clean
"""


@pytest.fixture
def project(here):
    """Has the files that recipes name. What would wait or open a browser does nothing."""
    whole = APP.replace("int parse(const char *text);", '#include "parser.c"')
    for name, text in {"app.c": APP, "program.c": whole, "parser.c": PARSER, "Makefile": MAKEFILE, "tests/a.json": "",
                       "tests/b.json": "", "tests/helper.c": "void help(void) {}", "input.txt": ""}.items():
        here.write(name, text)
    (here.path / "examples").symlink_to(ROOT / "examples")
    for name in "sleep", "pprof":
        here.write(f"bin/{name}", "#!/bin/sh\n").chmod(0o755)
    here.env["PATH"] = f"{here.path}/bin:{here.env['PATH']}"
    return here


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_runs(project, recipe):
    if not recipe.startswith(("make", "gcc", "footpath-cc")):
        project.run("sh", "-ec", "make CC=footpath-cc; ./app")
    # The loop is there to record a test that fails, which ends with 1. Bad usage would end with 2.
    recipe = recipe.replace("; done", " || [ $? = 1 ]; done")
    done = project.run("bash", "-ec", recipe)
    assert [line for line in re.findall(r"^footpath\S*: (.*)", done.stderr, re.M) if not re.match(NOTES, line)] == []


def test_the_tutorial_prints_what_it_shows(here):
    (here.path / "examples").symlink_to(ROOT / "examples")
    session = "".join(re.findall(r"^```console\n(.*?)^```", PAGES["docs/guides/tutorial.md"], re.M | re.S))
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", session, re.M)
    script = "".join(command.replace("\n> ", "\n") + "printf '\\0'\n" for command, _ in steps)
    outputs = here.run("bash", "-c", script).stdout.split("\0")
    assert len(outputs) == len(steps) + 1 > 10
    for (command, shown), output in zip(steps, outputs):
        if command.startswith(("footpath calls", "footpath diff")):
            shown, output = (
                re.sub(r" *(\b\d+\.\d%?|\b\d+(?= m?s\b))( m?s\b)?|  +", " ", each) for each in (shown, output)
            )
        assert re.fullmatch(".*".join(map(re.escape, shown.split("…\n"))), output, re.S), command + output


def test_the_readme_shows_what_the_demo_prints(here):
    shown = re.search(r"^\n```\n(.*?)^  …\n```", PAGES["README.md"], re.M | re.S)[1]
    printed = here.run(ROOT / "scripts/demo").stdout
    assert all(line in printed for line in shown.splitlines())


def test_every_command_line_in_the_manual_and_the_help_has_only_real_options(here):
    commands = re.findall(r"^## ([a-z]+)$", PAGES["docs/reference/commands.md"], re.M)
    helps = {command: here.footpath(command, "--help").stdout for command in commands}
    wrapper = here.run("footpath-cc", "--footpath-help").stdout
    checked = 0
    for text in *PAGES.values(), *helps.values():
        for command, rest in re.findall(rf"footpath ({'|'.join(commands)}) ([^`\n]*)", text):
            own = re.split(r" -- | [|&]|[;#]|footpath ", rest)[0]
            for option in re.findall(r"(?<![\w-])--[a-z][a-z-]*", own):
                checked += 1
                assert re.search(rf"^  (-\w, )?{option}\b(?!-)", helps[command], re.M), shlex.join([command, option])
        assert {flag for flag in re.findall(r"--footpath-[a-z-]*[a-z]", text) if flag not in wrapper} == set()
    assert checked > 50


def test_every_link_leads_somewhere_and_every_page_is_listed():
    for name, text in PAGES.items():
        assert name == "README.md" or f"({name})" in PAGES["README.md"]
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = (ROOT / name).parent / file if file else ROOT / name
            assert target.exists(), (name, file)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_source_that_the_manual_names_exists():
    known = [str(path) for folder in ("src", "runtime", "tests", "bench", "examples", "scripts")
             for path in (ROOT / folder).rglob("*")]
    for text in PAGES.values():
        for path in re.findall(r"`((?:src|runtime|tests|bench|examples|scripts)/[\w./-]+)`", text):
            assert (ROOT / path).exists(), path
    for name in re.findall(r"`([\w/]+\.(?:c|h|cpp|def))`", PAGES["docs/internals/architecture.md"]):
        assert any(path.endswith("/" + name) for path in known), name
