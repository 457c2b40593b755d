"""Programs for the memory mode. A run of a tenth of a second has some hundred million events."""

import json
import random
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from debian import source_of
from programs import HERE, WORK, Command, Program

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"


def _excerpt() -> Path:
    text = WORK / "excerpt"
    text.write_bytes((WORK / "corpus").read_bytes()[: 1 << 20])
    return text


def training_programs(known: dict[str, Program]) -> list[Program]:
    shutil.copytree("/usr/include/stb", WORK / "stb", dirs_exist_ok=True)
    inputs: dict[str, Sequence[Command]] = {
        "lua": [[HERE / "speculated.lua"]],
        "bzip2": [["-c1", _excerpt()]],
        "lz4": [["-qc9", "-B4", _excerpt()]],
        "sqlite": [["--memdb", "--size", "1"]],
        "box2d": [["pyramid", "12"]],
        "kissfft": [["40", "4096", "3600", "1001"]],
        "expat": [["3000", "4"]],
        "mujs": [[HERE / "mixed.js", "1"]],
        "json": [["500", "2"]],
    }
    jobs = {"jpeg": ["jpeg"], "resize": ["resize"], "truetype": ["text", FONT]}
    return [
        *(replace(known[name], runs=runs) for name, runs in inputs.items()),
        *library_programs(),
        *(Program(name, [HERE / "pictures.c"], [f"-I{WORK / 'stb'}", "-lm"], [job]) for name, job in jobs.items()),
    ]


def records(count: int = 4000, seed: int = 1) -> Path:
    """It is both JSON and YAML."""
    chance, words = random.Random(seed), re.findall(r"[a-z]+", _excerpt().read_text(errors="ignore"))
    items = [
        {"id": number, "name": " ".join(chance.sample(words, 3)), "sizes": [n + 0.5 for n in range(number % 5)]}
        for number in range(count)
    ]
    path = WORK / f"records-{seed}.json"
    path.write_text(json.dumps(items, indent=1))
    return path


def for_jansson(document: Path) -> Path:
    case = document.with_suffix(".case")
    case.mkdir(exist_ok=True)
    shutil.copy(document, case / "input")
    (case / "output").write_text(json.dumps(json.loads(document.read_text())))
    return case


def for_cjson(document: Path) -> Path:
    """cJSON's driver takes its options from the first two bytes."""
    marked = document.with_suffix(".marked")
    marked.write_bytes(b"bf" + document.read_bytes())
    return marked


def yaml_flags(yaml: Path) -> list[str]:
    """What libyaml's configure script would set."""
    versions = (f"-DYAML_VERSION_{part}=0" for part in ("MAJOR", "MINOR", "PATCH"))
    return [f"-I{yaml / 'include'}", '-DYAML_VERSION_STRING=""', *versions]


def library_programs() -> list[Program]:
    """Each runs a program that comes with its source."""
    names = "zlib", "brotli", "libyaml", "jansson", "tinyxml2", "cjson"
    zlib, brotli, yaml, jansson, xml, cjson = (source_of(name, WORK / "sources") for name in names)
    document = records()
    headers = WORK / "include"
    shutil.copy(jansson / "android/jansson_config.h", headers)
    (headers / "jansson_private_config.h").touch()
    return [
        Program(
            "zlib",
            [*sorted(zlib.glob("*.c")), zlib / "test/minigzip.c"],
            [f"-I{zlib}", "-DHAVE_UNISTD_H"],
            [["-c", _excerpt()]],
        ),
        Program(
            "brotli",
            sorted(path for part in ("common", "dec", "enc", "tools") for path in (brotli / "c" / part).glob("*.c")),
            [f"-I{brotli / 'c/include'}", "-lm"],
            [["-c", "-q", "5", _excerpt()], ["-dc", "out0"]],
        ),
        Program(
            "libyaml",
            [*sorted((yaml / "src").glob("*.c")), yaml / "tests/run-loader.c"],
            yaml_flags(yaml),
            [[document]],
        ),
        Program(
            "jansson",
            [*sorted((jansson / "src").glob("*.c")), jansson / "test/bin/json_process.c"],
            [f"-I{jansson / 'src'}", f"-I{headers}", "-DHAVE_STDINT_H", "-DHAVE_UNISTD_H", "-include", "unistd.h"],
            [[for_jansson(document)]],
        ),
        Program("tinyxml2", [xml / "tinyxml2.cpp", xml / "xmltest.cpp"], [], [[xml / "resources/dream.xml"]]),
        Program("cjson", [cjson / "cJSON.c", cjson / "fuzzing/afl.c"], ["-lm"], [[for_cjson(document), "yes"]]),
    ]


def held_out_programs() -> list[Program]:
    """No rule is learnt from these, and no feature or weight was chosen on them."""
    names = "sqlite3", "zopfli", "libgsm", "yajl", "libjsoncpp"
    sqlite, zopfli, gsm, yajl, jsoncpp = (source_of(name, WORK / "sources") for name in names)
    headers, start = WORK / "include", WORK / "start"
    start.write_bytes(_excerpt().read_bytes()[: 1 << 15])
    shutil.copytree(yajl / "src/api", headers / "yajl", dirs_exist_ok=True)
    return [
        Program("lemon", [sqlite / "tool/lemon.c"], [], [["-d.", f"-T{sqlite}/tool/lempar.c", sqlite / "src/parse.y"]]),
        Program("zopfli", sorted((zopfli / "src/zopfli").glob("*.c")), ["-lm"], [["--i2", "-c", start]]),
        Program(
            "gsm",
            sorted((gsm / "src").glob("*.c")),
            [f"-I{gsm / 'inc'}", "-DSASR", "-DNeedFunctionPrototypes=1", "-std=gnu89"],
            [["-lc", start]],
        ),
        Program(
            "yajl",
            [
                *(path for path in sorted((yajl / "src").glob("*.c")) if "version" not in path.name),
                yajl / "test/parsing/yajl_test.c",
            ],
            [f"-I{headers}"],
            [[records()]],
        ),
        Program(
            "jsoncpp",
            [*sorted((jsoncpp / "src/lib_json").glob("*.cpp")), jsoncpp / "src/jsontestrunner/main.cpp"],
            [f"-I{jsoncpp / 'include'}"],
            [["--json-writer", "BuiltStyledStreamWriter", records()]],
        ),
    ]
