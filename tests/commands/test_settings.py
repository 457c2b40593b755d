"""footpath.ini."""

import json
import subprocess

import pytest

SETTINGS = "# Coverage, \xe0 la carte.\n[footpath]\nexclude = vendor ; ./gen\nfail-under = lines=100, branches=50\n"


@pytest.fixture
def project(here):
    for folder in "vendor", "gen", "src/gen":
        here.write(f"{folder}/part.c", f"int {folder.replace('/', '_')}(void) {{ return 0; }}\n")
    here.profile("int src_gen(void);\nint main(int n, char **v) { return n > 1 ? 1 : src_gen(); }\n",
                 "vendor/part.c", "gen/part.c", "src/gen/part.c")
    return here


def files(here, *flags, folder=".", status=0):
    done = subprocess.run(
        ["footpath", "cover", "--json", here.data, *flags], cwd=here.path / folder, env=here.env, capture_output=True
    )
    assert done.returncode == status, done.stderr
    return [file["file"].removeprefix(f"{here.path}/") for file in json.loads(done.stdout)["files"]]


@pytest.mark.parametrize(
    "text",
    [
        SETTINGS.encode(),
        SETTINGS.encode("latin-1"),
        SETTINGS.replace("[footpath]\n", "").encode(),
        b"\xef\xbb\xbf" + SETTINGS.replace("\n", "\r\n").replace(" = ", "\t=\t").encode(),
    ],
    ids=["UTF-8", "Latin-1", "no group", "Windows"],
)
def test_settings_are_found_upward_and_their_paths_start_at_their_folder(project, text):
    project.write("footpath.ini", text)
    assert files(project) == files(project, folder="src/gen") == ["main.c", "src/gen/part.c"]
    assert "vendor" not in project.footpath("export", "lcov", "-o", "-").stdout


def test_flags_override_settings(project):
    project.write("footpath.ini", SETTINGS)
    assert files(project, "--exclude", "gen", status=1) == ["main.c", "vendor/part.c"]
    assert len(files(project, "--exclude=src", "--fail-under", "lines=1")) == 3
    assert len(files(project, "--exclude=src", "--fail-under", "branches=1", status=1)) == 3
    assert len(files(project, "--no-config")) == 4
    project.write("other.ini", "include = vendor; unbuilt\n")
    assert files(project, "--config", "other.ini") == ["vendor/part.c"]
    assert "footpath.ini sets fail-under" in project.footpath("cover", "--exclude", "gen", status=1).stderr


def test_settings_that_do_not_fit_a_command_are_left_out_of_it(project):
    project.write("footpath.ini", "fail-under = lines=100\nmax-lost = 0\nallow-empty = true\n"
                  "mcdc = masking\nremap = /idle=.\nexclude = idle\n")
    assert "--exclude idle matches no file" in project.footpath("report").stderr
    (project.path / "idle").mkdir()
    assert project.footpath("cover", "--function", "vendor").stderr == ""
    project.footpath("cover", "--function", "main", "--path", "0")
    project.footpath("export", "pprof", "-o", "out")
    assert "(masking)" in project.footpath("cover", status=1).stdout


def test_a_remap_is_to_a_folder_beside_the_settings(project):
    project.write("copy/footpath.ini", f"remap = {project.path}/vendor=moved\n")
    assert "copy/moved/part.c" in files(project, folder="copy")


@pytest.mark.parametrize("text, said", [
    ("exlude = x", "exlude: there is no such key\n  Did you mean exclude?"),
    ("[cover]\nbogus = 1", "bogus: there is no such key"),
    ("[cover]\nexclude = x", "exclude: it is under [cover]"),
    ("exclude = a\nexclude = b", "exclude: it is given twice"),
    ("exclude =", "exclude: it has no value"),
    ("exceptions = yes", "exceptions: yes is neither true nor false"),
    ("fail-under = lines=101", "fail-under: --fail-under lines=101: the percentage must be"),
    ("fail-under = lnes=1", "fail-under: --fail-under lnes=1: there is no such kind"),
    ("mcdc = gcc", "mcdc: --mcdc gcc:"),
    ("remap = nowhere", "remap: --remap nowhere: give OLD=NEW"),
    ("exclude-lines = (", "exclude-lines: --exclude-lines: Error while compiling"),
    ("just words", "Key file contains line"),
    ("exclude = x".encode("utf-16"), "it has zero bytes"),
])
def test_a_bad_setting_is_refused_with_its_file_key_and_cause(here, text, said):
    here.write("footpath.ini", text)
    assert here.footpath("cover", status=2).stderr.startswith(f"footpath: footpath.ini: {said}")
