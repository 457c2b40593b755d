#!/usr/bin/env bash
# An inline function of a C++20 module, built in one step, is called by the module and by its importer.
# It is one function, and each of its three calls counts once.
# shellcheck source=/dev/null
. "$CHECKS"

for level in -O0 -O2; do
    rm -rf footpath.data
    flags=(-std=c++20 "$level" -fno-crash-diagnostics)
    footpath-c++ "${flags[@]}" -fexperimental-modules-reduced-bmi -fmodule-output=signs.pcm -c signs.cppm -o signs.o ||
        fail "the module does not compile at $level"
    footpath-c++ "${flags[@]}" -fmodule-file=signs=signs.pcm main.cpp signs.o -o program || fail "the importer does not build at $level"
    ./program

    same "the test in sign at $level" "$(count_of signs.cppm 'if (n < 0)')" 3
    same "the early return at $level" "$(count_of signs.cppm 'return -1')" 1
    same "the calls of each function listed for sign at $level" \
        "$(footpath cover --json --all | jq -c --argjson line "$(line_of signs.cppm 'int sign(')" \
            '[.functions[] | select((.file | endswith("signs.cppm")) and .line == $line) | .calls]')" "[3]"
done
