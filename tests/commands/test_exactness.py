"""Counts against independent ones: programs' own logs, and clang's source coverage."""

from collections import Counter

import pytest
from conftest import GCC, ROOT, needs_clang, read_lcov, steps
from random_programs import logged_paths, program


@pytest.mark.parametrize("seed", range(30))
def test_reported_paths_equal_the_logged_ones_at_every_level(here, seed):
    reports = []
    for level in "-O0", "-O2":
        here.footpath("reset")
        here.build(program(seed), level, name="main.cpp" if seed % 3 == 0 else "main.c")
        wanted = logged_paths(here.run("./prog").stdout)
        reports.append(here.json("report", "--all"))
        reported = Counter()
        for function in reports[-1]["functions"]:
            for path in function["paths"] if function["name"].startswith("f") else []:
                reported[function["name"][:2], path["start"], path["end"], tuple(steps(path))] += path["count"]
        assert reported == wanted
    assert reports[0] == reports[1]


@needs_clang
def test_loops_that_count_in_registers_report_what_others_do(here):
    source = (ROOT / "bench/loops.c").read_text().replace("ROUNDS = 200", "ROUNDS = 1") + """
    __attribute__((constructor)) static void short_loops(void) {
      static volatile int size; static int32_t samples[64]; static uint8_t bytes[64];
      for (size = 0; size < 40; size++) {
        int n = size, i = 0;
        amplify(samples, bytes, n);
        bytes[n] = count_above(samples, n, -30000) + difference(bytes, bytes + 1, n) + n * 37;
        do samples[i] += i & 1 ? 1 : 2; while (++i < n);
      }
    }"""
    reports = []
    for level in "-O0", "-O2", "-O3", "-Os":
        here.footpath("reset")
        reports.append(here.profile(source, level))
    assert all(report == reports[0] for report in reports)
    remarks = here.run("footpath-cc", "-O2", "-c", "-Rpass=loop-vectorize", "main.c").stderr
    assert remarks.count("remark: vectorized loop") >= 5


DUKTAPE = """
#include "duktape.h"
#include <stdio.h>
int main(void) {
  duk_context *context = duk_create_heap_default();
  duk_eval_string(context, "var a = []; for (var i = 0; i < 500; i++) a.push((i * 7919 % 101).toString(16));"
                           "JSON.stringify(a.sort().join().replace(/a+/g, '-').split(',').slice(0, 40))");
  puts(duk_get_string(context, -1));
}
"""

IMAGES = """
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "stb_image.h"
#include "stb_image_write.h"
int main() {
  static unsigned char pixels[96 * 96 * 3];
  for (int i = 0; i < 96 * 96 * 3; i++) pixels[i] = i * i / 97;
  stbi_write_png("a.png", 96, 96, 3, pixels, 0);
  stbi_write_jpg("a.jpg", 96, 96, 3, pixels, 80);
  int width, height, parts;
  printf("%d %d\\n", stbi_load("a.png", &width, &height, &parts, 4)[999],
         stbi_load("a.jpg", &width, &height, &parts, 1)[999]);
}
"""


def test_counts_on_an_image_codec_equal_those_of_clangs_source_coverage(here):
    here.run("sh", "-c", "cp /usr/include/stb/stb_image.h /usr/include/stb/stb_image_write.h .")
    here.write("main.c", IMAGES)
    here.run("clang-19", "-w", "-fprofile-instr-generate", "-fcoverage-mapping", "-o", "peer", "main.c", "-lm")
    output = here.run("./peer").stdout
    here.run("llvm-profdata-19", "merge", "-o", "merged", "default.profraw")
    peer = read_lcov(here.run("llvm-cov-19", "export", "-format=lcov", "-instr-profile=merged", "peer").stdout)
    here.build(IMAGES, "-O2", "-lm")
    assert here.run("./prog").stdout == output

    for path, ours in here.lcov().items():
        assert ours["functions"] == {name: peer[path]["functions"][name] for name in ours["functions"]}
        text = (here.path / path).read_text().splitlines()
        simple = [n for n in ours["lines"] if is_one_statement(text[n - 1])]
        assert len(simple) > 300 or path.endswith("main.c")
        assert {n: ours["lines"][n] for n in simple} == {n: peer[path]["lines"][n] for n in simple}


def is_one_statement(line):
    """Macros, which this code spells in capitals, are left out: clang counts their insides instead."""
    line = line.strip()
    return line.endswith(";") and line.count(";") == 1 and not set(line) & set("{}:#") and "STBI" not in line


def test_an_interpreter_has_the_same_map_at_every_level(here):
    """Inlining would double its time. The image codec and the random programs are counted through that."""
    here.write("main.c", DUKTAPE)
    maps = []
    for level in "-O0", "-O1":
        here.footpath("reset")
        here.run("footpath-cc", level, "-U__OPTIMIZE__", "-fno-inline", "-w", "-I/usr/share/duktape", "-o", "prog",
                 "main.c", "/usr/share/duktape/duktape.c", "-lm")
        assert here.run("./prog").stdout.startswith('["0","0"')
        functions = here.functions("--all")
        potential = {name: function["potential_paths"] for name, function in functions.items()}
        compiler = {name: function for name, function in functions.items() if name.startswith("duk__expr")}
        maps.append((potential, compiler))
    # Only at -O0 does GCC compile a static function that nothing calls.
    if GCC:
        maps[0] = {name: paths for name, paths in maps[0][0].items() if name in maps[1][0]}, maps[0][1]
    assert len(maps[0][0]) > 1000 and maps[0] == maps[1]
