"""What people pass on holds no arguments, environment or unused macro values."""

import re
import subprocess

SECRET = "made-up-wren-5512"
SOURCE = "#include <stdlib.h>\nint main(int n, char **v) {\n#ifdef KEY\n n += STEP;\n#endif\n if (n > 9) abort(); }"


def holds_secret(path):
    data = path.read_bytes()
    frames = (data[found.start():] for found in re.finditer(re.escape(b"\x28\xb5\x2f\xfd"), data))
    unpacked = (subprocess.run(["zstd", "-dcq"], input=frame, capture_output=True).stdout for frame in frames)
    return any(SECRET.encode() in text for text in (data, *unpacked))


def files_with_secret(here):
    return sorted(path.parent.name for path in here.path.rglob("*") if path.is_file() and holds_secret(path))


def record(here, *options):
    for arguments in [SECRET], [SECRET] * 9:
        here.footpath("run", *options, "--", "./prog", *arguments, env={"TOKEN": SECRET}, status=None)
    (here.path / "shared").mkdir()
    here.footpath("merge", "-o", "shared/all.footpath")
    here.footpath("html", "-o", "shared/page.html")


def test_nothing_holds_them_by_default(here):
    here.build(SOURCE, "-O2", f"-DKEY={SECRET}", "-DSTEP=1", f"-DUNUSED={SECRET}", "--footpath-mode=trace")
    record(here, "--label", "test")
    assert files_with_secret(here) == []


def test_nor_does_a_title_a_slip_or_a_variable_that_says_no(here):
    here.build(SOURCE)
    here.run("bash", "-c", f"exec -a 'worker --key={SECRET}' ./prog")
    for word in f"KEY={SECRET}", f"./prog {SECRET}":
        here.footpath("run", "--", word, status=None)
    here.footpath("run", "--", "./prog", SECRET, env={"FOOTPATH_KEEP_ARGUMENTS": "0"})
    assert files_with_secret(here) == []


def test_arguments_are_kept_on_request(here):
    here.build(SOURCE)
    record(here, "--keep-arguments", "--label", "test")
    assert {"runs", "shared"} <= set(files_with_secret(here))
    assert here.json("runs")["runs"][0]["command"] == f"./prog {SECRET}"


def test_generated_tests_still_get_the_macros_that_the_code_uses(here):
    here.build("int f(int n) { return n > LIMIT ? 1 : 0; }", "-c", "-DLIMIT=41", f"-DKEY={SECRET}", output="a.o")
    here.footpath("solve", "a.o", "--tests", "tests.c")
    assert "#define LIMIT 41" in (here.path / "tests.c").read_text() and files_with_secret(here) == []
