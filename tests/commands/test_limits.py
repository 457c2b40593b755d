"""Each limit in docs/reference/limits.md, at it and past it, under a cap on memory and on processor time."""

import re
import resource
import struct

import pytest
from conftest import ROOT
from perf_files import Event

SAMPLES = ROOT / "tests/samples/format-1"
TRACE = SAMPLES / "modes/trace"
TRIED = set()


def tries(*limits):
    TRIED.update(limits)
    return lambda test: test


@pytest.fixture
def capped(here):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))

    run = here.run
    here.run = lambda *command, **options: run(*command, preexec_fn=cap, **options)
    return here


def test_every_limit_in_the_manual_is_tried():
    rows = re.findall(r"^\| ([^|]+) \|", (ROOT / "docs/reference/limits.md").read_text(), re.M)
    assert set(rows) - {"what"} == TRIED


@tries("paths in a function")
def test_a_function_is_counted_in_pieces_however_many_paths_it_has(capped):
    functions = capped.profile("int main(int n, char **v) {\n" + "if (n > 1) n++;\n" * 2000 + "}")
    assert functions["main"]["potential_paths"] == str(2**2000)
    assert capped.json("cover")["totals"]["branches"] == {"covered": 2000, "total": 4000, "percent": 50}


@tries("nesting in a source file")
@pytest.mark.parametrize("body", [
    "if (n) {" * 250 + "n++;" + "}" * 250,
    "while (n < 2) " * 200 + "n++;",
    "".join(f"if (n == -{i}) n++; else\n" for i in range(2000)) + ";",
    "if (" + "n &&\n" * 2000 + "n) n++;",
    "n = " + "n < 0 ? 1 :\n" * 1000 + "2;",
], ids=["blocks", "loops", "else-ifs", "operands", "conditionals"])
def test_what_clang_can_nest_footpath_can(capped, body):
    assert capped.profile(f"int main(int n, char **v) {{\n{body}\n}}")["main"]["calls"] == 1
    for command in ["cover"], ["show", "main"], ["html", "-o", "page.html"], ["complexity", "prog"]:
        capped.footpath(*command)


def settling_ifs(count):
    """Once one of its tests fails, the optimiser knows that all the later ones do."""
    tests = "".join(f"if (n > {i}) n += sink;\n" for i in range(count))
    return f"volatile int sink;\nint f(int n) {{\n{tests}return n;\n}}\n"


def test_code_grows_no_faster_than_a_run_of_ifs_that_settle_each_other(capped):
    sizes = []
    for count in 150, 600:
        capped.build(settling_ifs(count), "-O2", "-c", "--footpath-mode=edges")
        sizes.append(int(re.search(r"\.text +(\d+)", capped.run("size", "-A", "prog").stdout)[1]))
    assert sizes[1] < 5 * sizes[0]


def test_a_long_sum_is_compiled_in_pieces_in_the_memory_mode_unless_it_is_excluded(capped):
    capped.write("main.c", "int f(int n) {\n" + "if (n & 8) n = n * 3 + 1; else n ^= 9;\n" * 400 + "return n; }")
    command = "footpath-cc", "-O2", "--footpath-mode=memory", "-S", "-emit-llvm", "-o-", "main.c"
    adds = [block.count(" = add ") for block in capped.run(*command).stdout.split("\n\n")]
    assert max(adds) <= 256 < sum(adds)
    assert "callbr" not in capped.run(*command, "--footpath-exclude=main.c").stdout


def test_a_function_with_very_many_wide_increments_is_counted_exactly(capped):
    main = "int main(void) { for (int n = 0; n <= 600; n += 7) f(n); }"
    unoptimised = capped.profile(settling_ifs(600) + main, "-O0")
    capped.footpath("reset")
    assert capped.profile(settling_ifs(600) + main, "-O2") == unoptimised
    assert 'asm sideeffect "movabsq' in capped.run("footpath-cc", "-O2", "-S", "-emit-llvm", "-o-", "main.c").stdout


@pytest.mark.parametrize("mode", ["edges", "trace"])
def test_a_long_run_of_calls_is_compiled_in_pieces_and_counted_whole(capped, mode):
    calls = "note();\n" * 1000
    source = f"int sum;\n__attribute__((noinline)) void note(void) {{ sum++; }}\nint main(void) {{\n{calls}}}"
    capped.build(source, "-O2", "-g", f"--footpath-mode={mode}")
    capped.run("./prog")
    assert capped.lcov()[str(capped.path / "main.c")]["lines"] == {2: 1000} | dict.fromkeys(range(3, 1004), 1)
    code = capped.run("footpath-cc", "-O2", f"--footpath-mode={mode}", "-S", "-emit-llvm", "-o-", "main.c").stdout
    assert max(block.count(" asm ") for block in code.split("\n\n")) < 300


@tries("nesting of response files")
def test_response_files_that_name_each_other_are_refused(capped):
    capped.write("a", "@b @b")
    capped.write("b", "@a @a")
    assert "recursive" in capped.run("footpath-cc", "@a", status=1).stderr


@tries("frames in a thread")
def test_a_death_millions_of_calls_deep_is_whole(capped, depth=3_000_000):
    capped.build(f"""#include <pthread.h>
        #include <stdlib.h>
        static void *descend(void *left) {{ if (!left) abort(); descend((char *)left - 1); return left; }}
        int main(void) {{
            pthread_attr_t large; pthread_t thread;
            pthread_attr_init(&large); pthread_attr_setstacksize(&large, 600 << 20);
            pthread_create(&thread, &large, descend, (void *){depth}); pthread_join(thread, 0);
        }}""", "-pthread")
    capped.run("./prog", status=-6)
    assert capped.functions()["descend"]["calls"] == depth + 1
    assert "descend" in capped.footpath("where").stdout


@tries("suspended contexts in a process")
def test_many_contexts_are_exact(capped, count=20_000):
    capped.build(f"""#include <stdlib.h>
        #include <ucontext.h>
        static ucontext_t home, all[{count}];
        static void pause_once(int i) {{ swapcontext(&all[i], &home); }}
        int main(void) {{
            for (int i = 1; i < {count}; i++) {{
                getcontext(&all[i]);
                all[i].uc_stack = (stack_t){{malloc(16384), 0, 16384}};
                makecontext(&all[i], (void (*)(void))pause_once, 1, i);
                swapcontext(&home, &all[i]);
            }}
        }}""")
    capped.run("./prog")
    assert capped.functions()["pause_once"]["calls"] == count - 1 and capped.footpath("report").stderr == ""


ONE = "static volatile int sink;\n__attribute__((constructor)) static void start(void) { sink++; }"
MAIN = '#include <stdio.h>\nint main(void) { puts("done"); }'


@tries("source files in a process, with the headers that define functions")
def test_a_program_of_too_many_files_runs_and_says_so(capped):
    capped.build(ONE, "-O2", "--footpath-no-bitcode", "-c", output="0.o")
    for level in range(16):
        capped.run("ld.lld-19", "-r", "-o", f"{level + 1}.o", f"{level}.o", f"{level}.o")
    capped.build(MAIN, "16.o", "-fuse-ld=lld")
    done = capped.run("./prog")
    assert done.stdout == "done\n" and "too many source files" in done.stderr


@tries("traced files in a process")
def test_a_trace_of_too_many_files_stops(capped):
    """Compiling so many would take minutes, so they are one object under different ids."""
    capped.build(ONE, "-O2", "--footpath-no-bitcode", "--footpath-mode=trace", "-c", output="one.o")
    capped.build(MAIN, "one.o", name="first.c")
    capped.run("./prog")
    original = (capped.path / "one.o").read_bytes()
    (id,) = filter(original.__contains__, (bytes.fromhex(path.name)[::-1] for path in capped.data.glob("maps/*")))
    for number in range(16384):
        capped.write(f"{number}.o", original.replace(id, struct.pack("<Q", number + 1 << 16)))
    capped.write("objects", " ".join(f"{number}.o" for number in range(16384)))
    capped.build(MAIN, "@objects", "-fuse-ld=lld", "--footpath-mode=trace", name="second.c")
    assert capped.footpath("run", "--fresh", "./prog").stdout == "done\n"
    assert "as many functions as a trace can" in capped.footpath("trace", "--summary", status=2).stderr


@tries("a process's trace")
def test_a_trace_stops_at_its_size(capped):
    capped.build("""int main(void) { volatile unsigned n = 1;
        for (int i = 0; i < 5000000; i++) if ((n = n * 1103515245 + 12345) >> 31) n++; }""", "--footpath-mode=trace")
    capped.run("./prog", env={"FOOTPATH_TRACE_LIMIT": "100K"})
    assert sum(path.stat().st_size for path in (capped.data / "traces").iterdir()) < 400_000
    assert "reached its size limit" in capped.footpath("trace", "--summary").stderr


@tries("reads, writes and calls in a file, in the memory mode")
def test_a_file_with_too_many_sites_is_refused(capped):
    capped.write("main.c", "int g;\n" + "".join(f"void f{i}(void) {{ {'g = 1, ' * 1000}0; }}\n" for i in range(1050)))
    done = capped.run("footpath-cc", "-w", "--footpath-mode=memory", "--footpath-no-bitcode", "-c", "main.c", status=1)
    assert "main.c has more than 1,048,575" in done.stderr and done.stderr.count("\n") == 1
    assert len(list(capped.path.iterdir())) == 1


@tries("memory for `speculate`")
def test_speculation_stops_when_it_has_used_its_memory(capped):
    capped.build("""#include <stdlib.h>
        #include <string.h>
        int main(int n, char **v) { for (int i = 0; i < 400; i++) memset(malloc(n << 20), 1, n << 20); }""",
                 "--footpath-mode=memory")
    capped.run("./prog")
    assert "as far as 200 MB of memory allow" in capped.footpath("speculate", "--memory=200").stderr


def sealed(kind, body):
    check = 0xCBF29CE484222325
    for byte in body:
        check = (check ^ byte) * 0x100000001B3 % 2**64
    return b"footpath" + struct.pack("<IIQQ", 1, ord(kind), len(body), check) + body


@tries("a map or an archive, unpacked")
def test_an_archive_that_would_unpack_to_too_much_is_refused(capped):
    zeros = struct.pack("<I", 131072 << 3 | 2)[:3] + b"\0"
    capped.write("bomb", sealed("A", b"\x28\xb5\x2f\xfd\xe0" + struct.pack("<Q", 3 << 30) + zeros * 24576))
    assert "bomb: corrupt, or past the limit of 2 GiB" in capped.footpath("report", "bomb", status=2).stderr


@tries("a table in the header of `perf.data`")
def test_a_recording_with_a_vast_header_is_refused(capped):
    recording = bytearray(Event().file([]))
    struct.pack_into("<Q", recording, 32, 144 << 30)
    capped.write("perf.data", bytes(recording))
    assert "perf.data" in capped.footpath("branches", "--from", "perf.data", status=2).stderr


@tries("a model")
def test_a_model_may_have_one_mebibyte(capped):
    rules = "footpath model 1\n" + "commit 1 1 1 if V & LO'\n" * 43000
    capped.write("model", rules.ljust(1 << 20))
    assert capped.json("speculate", "--model=model", SAMPLES / "memory")["sites"]
    capped.write("model", rules.ljust((1 << 20) + 1))
    assert "over 1 MiB" in capped.footpath("speculate", "--model=model", SAMPLES / "memory", status=2).stderr


@tries("names in an expression", "nesting of an expression", "states of its automaton")
@pytest.mark.parametrize("make, most, complaint", [
    (lambda n: "fill? " * n, 1000, "more than 1000 names"),
    (lambda n: "(" * n + "fill" + ")*" * n, 100, "nest more than 100 deep"),
    (lambda n: "(fill|twice)* fill" + " (fill|twice)" * n, 12, "more than 10000 states"),
], ids=["names", "nesting", "states"])
def test_an_expression_past_a_limit_is_refused(capped, make, most, complaint):
    assert "Matched" in capped.footpath("check", make(most), TRACE, status=None).stdout
    assert complaint in capped.footpath("check", make(most + 1), TRACE, status=2).stderr
    assert complaint in capped.footpath("check", make(most * 8), TRACE, status=2).stderr


@tries("a diff")
def test_a_diff_of_a_million_lines_is_read(capped):
    capped.write("diff", "--- a/sample.c\n+++ b/sample.c\n@@ -0,0 +1,1000000 @@\n" + "+x\n" * 1_000_000)
    whole = capped.json("cover", SAMPLES / "modes/paths")["totals"]["lines"]
    assert capped.json("cover", "--diff=diff", SAMPLES / "modes/paths")["totals"]["lines"] == whole


@tries("boxes in a drawing")
def test_a_function_that_is_too_large_to_draw_is_refused(capped):
    capped.profile("int main(int n, char **v) { return " + "n &&\n" * 500 + "!n; }")
    assert "too large to draw" in capped.footpath("show", "main", "--svg=out.svg", status=2).stderr


@tries("sizes that options give")
def test_the_largest_sizes_that_options_allow_work(capped):
    capped.footpath("simulate", "--table-bits=26", "--history-bits=26", "--cache-lines=1048576", "--cache-ways=64",
                    "--line-branches=64", "--line-instructions=4096", TRACE)
    capped.footpath("sequences", "--length=128", "--top=2147483647", TRACE)
    capped.footpath("trace", "--last=2147483647", "--depth=2147483647", TRACE)
    capped.footpath("where", "--last=2147483647", SAMPLES / "modes/jumps-edges")
    assert capped.json("speculate", "--cores=4096", "--threshold=2147483647", SAMPLES / "memory")["sites"] == []
    assert "from 2 to 128" in capped.footpath("sequences", "--length=129", TRACE, status=2).stderr
