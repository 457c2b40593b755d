"""footpath-cc in place of clang and of GCC."""

import pytest
from conftest import CLANG

MAIN = "int twice(int); int main(int argc, char **argv) { (void)argv; return argc > 5 ? 1 : twice(0); }\n"
TWICE = "int twice(int n) { return 2 * n; }\n"


@pytest.fixture
def project(here):
    here.write("main.c", MAIN)
    here.write("lib/twice.c", TWICE)
    return here


@pytest.mark.parametrize("arguments", ["-E main.c", "-MM main.c", "--version", "-v", "-dumpmachine", ""])
def test_what_makes_no_code_is_just_as_with_clang(project, arguments):
    ours, theirs = (project.run(cc, *arguments.split(), status=None) for cc in ("footpath-cc", f"/usr/bin/{CLANG}"))
    assert (ours.returncode, ours.stdout, ours.stderr) == (theirs.returncode, theirs.stdout, theirs.stderr)


def test_every_stage_works_without_a_warning(project):
    project.write("seven.S", '#define N 7\n.globl seven\nseven: mov $N, %eax\nret\n.section .note.GNU-stack,""\n')
    project.write("the flags", "-Werror -Wall 'lib/twice.c' -DNAME=\"a b\" --footpath-mode=paths\r\n-c -MD\r\n")
    project.write("all.h", "static inline int three(void) { return 3; }\n")
    for command in (
        "-x c-header all.h -o all.pch", "-S -include-pch all.pch main.c", "-c main.s", "-c seven.S",
        "-r -o joined.o main.o seven.o",
    ):
        assert project.run("footpath-cc", "-Werror", *command.split()).stderr == ""
    assert project.run("footpath-cc", "@the flags").stderr == ""
    assert "lib/twice.c" in (project.path / "twice.d").read_text()
    project.run("ar", "rcs", "libtwice.a", "twice.o")
    assert project.run("footpath-cc", "-Werror", "-o", "prog", "joined.o", "-L.", "-ltwice").stderr == ""
    project.run("./prog")
    assert set(project.functions()) == {"main", "twice"}


@pytest.mark.parametrize("flags", ["-O2 -flto=thin -fuse-ld=lld", "-O2 -flto=4", "-O2 -static-pie", "-save-temps",
                                   "-O2 -no-pie -g", "-O1 -fsanitize=thread", "-O1 -fsanitize=memory",
                                   "-O2 -masm=intel", "-O2 -fno-integrated-as"])
def test_other_ways_to_build_count_the_same(project, flags):
    project.run("footpath-cc", *flags.split(), "-o", "prog", "main.c", "lib/twice.c")
    project.run("setarch", "-R", "./prog")
    assert {name: function["calls"] for name, function in project.functions().items()} == {"main": 1, "twice": 1}


@pytest.mark.parametrize("split, folder", [("-save-temps", "."), ("--save-temps=obj", "out"), ("@flags", "."),
                                           ("-no-integrated-cpp", None)])
@pytest.mark.parametrize("flags", ["", "-c --footpath-mode=edges", "--footpath-cost=time -g"])
def test_splitting_a_compilation_into_steps_changes_no_byte(here, split, folder, flags):
    here.write("main.c", "#include <sys/param.h>\nint main(int n, char **v) { return MAX(n, 2) > 5 ? !v : 0; }\n")
    here.write("flags", "-save-temps")

    def built(*more):
        result = here.write("out/result", "")
        done = here.run("footpath-cc", "-O2", "-Werror", *flags.split(), *more, "-o", result, "main.c")
        assert done.stderr == ""
        return result.read_bytes()

    assert built() == built(split)
    assert not folder or all((here.path / folder / f"main.{suffix}").stat().st_size for suffix in ("i", "bc", "s"))


@pytest.mark.parametrize("stage", [[], ["-c"]])
def test_a_failed_build_that_saves_temps_complains_once_and_leaves_no_result(here, stage):
    here.write("main.c", "#warning once\nint main(void) { return 0; }\n")
    here.write("guide", "damaged")
    flags = "-save-temps", "--footpath-mode=targeted", "--footpath-profile=guide"
    done = here.run("footpath-cc", *flags, *stage, "-o", "result", "main.c", status=1)
    assert done.stderr.count("warning: once") == 1 and not (here.path / "result").exists()
    assert "guide: not footpath data" in done.stderr and "Stack dump" not in done.stderr


@pytest.mark.parametrize("pipe", ["-", "/dev/stdin"])
def test_saving_temps_does_not_use_up_a_pipe(here, pipe):
    done = here.run("footpath-cc", "-save-temps", "-xc", pipe, "-S", "-o", "-", input=TWICE.encode())
    assert "twice:" in done.stdout and "ignoring -save-temps" in done.stderr


def test_objects_have_debug_info_only_on_request_and_are_reproducible(project):
    def compiled(*flags):
        project.run("footpath-cc", "-O2", "-c", "main.c", *flags)
        return (project.path / "main.o").read_bytes()

    assert b".debug_line" not in compiled() and b".debug_line" not in compiled("-g", "-g0")
    assert b".debug_info" in compiled("-g")
    assert compiled() == compiled()


def test_gcc_flags_go_with_one_note_and_gcc_objects_link_uncounted(project):
    flags = "-Wlogical-op -Wno-error=maybe-uninitialized -Wformat-overflow=2 -fno-tree-pre --param max-unroll-times=2"
    project.run("gcc", *flags.split(), "-c", "lib/twice.c")
    done = project.run("footpath-cc", "-Werror", *flags.split(), "-o", "prog", "main.c", "twice.o")
    assert done.stderr.partition(": ")[2] == f"note: ignoring what only GCC takes: {flags}\n"
    project.run("./prog")
    assert set(project.functions()) == {"main"}


@pytest.mark.parametrize("flag, named", [("-m32", "-m32"), ("--target=riscv64-linux-gnu", "riscv64-linux-gnu"),
                                         ("--target=aarch64-linux-musl", "aarch64-linux-musl"),
                                         ("-fsanitize=dataflow", "dataflow"),
                                         ("--footpath-mode=x", "mode=x"), ("--footpath-exclude", "exclude")])
def test_what_is_not_supported_is_refused_by_name(project, flag, named):
    assert named in project.run("footpath-cc", flag, "-c", "main.c", status=2).stderr


@pytest.mark.parametrize("flag, probed", [("exclude=lib", {"main"}), ("exclude=*/main.c", {"twice"}),
                                          ("include=./lib/*.c", {"twice"}), ("exclude=ib", {"main", "twice"})])
def test_files_can_be_included_and_excluded(project, flag, probed):
    project.run("footpath-cc", f"--footpath-{flag}", "-o", "prog", "main.c", "lib/twice.c")
    project.run("./prog")
    assert set(project.functions()) == probed


def test_system_headers_are_probed_when_included(here):
    source = "#include <algorithm>\nint main(int n, char **) { return std::min(n, 0); }"
    names = here.profile(source, "--footpath-include=*/stl_algobase.h", name="main.cpp")
    assert [name.split("(")[0] for name in names] == ["std::min<int>"]


def test_cmake_finds_an_archiver_that_reads_lto_objects(here):
    here.write("part.c", "int part(void) { return 0; }")
    here.write("main.c", "int part(void); int main(void) { return part(); }")
    here.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
    project(p C)
    add_library(part STATIC part.c)
    add_executable(prog main.c)
    target_link_libraries(prog part)""")
    here.run("cmake", "-GNinja", "-Bout", "-DCMAKE_C_COMPILER=footpath-cc", "-DCMAKE_C_FLAGS=-O2 -flto")
    here.run("ninja", "-Cout")
    here.run("out/prog")
    assert here.functions()["part"]["calls"] == 1


@pytest.mark.parametrize("arguments", [
    ["--output", "prog", "--include-directory", ".", "--define-macro", "A", "main.c"],
    ["-oprog", "-Xlinker", "--defsym=unused=0", "--language=c", "main.c"],
    ["-o", "prog", "-idirafter", "-c", "-dependency-file", "-E", "main.c", "-Qunused-arguments"]])
def test_a_value_is_never_taken_for_an_option_or_an_input(here, arguments):
    here.write("main.c", "int main(void) { return 0; }")
    here.run("footpath-cc", *arguments)
    here.run("./prog")
    assert here.functions()["main"]["calls"] == 1


def test_an_option_without_its_value_gets_clangs_own_message(here):
    here.write("main.c", "int main(void) { return 0; }")
    assert "argument to '-o' is missing" in here.run("footpath-cc", "main.c", "-o", status=1).stderr


def test_a_compilation_folder_moves_the_sources_above_it_too(here):
    for folder in "one", "two":
        here.write(f"{folder}/src/main.c", "int main(void) { return 0; }")
        here.run("sh", "-c", f"cd {folder}; mkdir out; cd out; footpath-cc -fcoverage-compilation-dir=. ../src/main.c")
    assert (here.path / "one/out/a.out").read_bytes() == (here.path / "two/out/a.out").read_bytes()
    here.run("one/out/a.out")
    assert list(here.lcov()) == ["../src/main.c"]


def test_ccache_never_gives_another_checkouts_object_and_still_reuses_its_own(here):
    here.env["CCACHE_DIR"] = str(here.path / "cache")
    for folder in "one", "two", "two":
        here.write(f"{folder}/main.c", "int main(void) { return 0; }")
        here.run("sh", "-c", f"cd {folder}; touch -d @1 main.c; ccache footpath-cc -c main.c && footpath-cc main.o")
    here.run("two/a.out")
    assert list(here.lcov()) == [str(here.path / "two/main.c")]
    assert "preprocessed_cache_hit\t1" in here.run("ccache", "--print-stats").stdout
