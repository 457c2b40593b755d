# A developer edits one function, rebuilds and runs, 40 times over, and never cleans the data folder.
# The folder levels off: it is not much larger after 40 cycles than after 20, and the newest counts are right.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

clang-19 -O0 -o plain main.c
[ "$(./plain)" = 1000 ] || fail "the plain build does not run as expected"

for ((cycle = 1; cycle <= 40; cycle++)); do
    sed -i "s/return total + [0-9]*;/return total + $cycle;/" main.c
    footpath-cc -O0 -o prog main.c
    same "output" "$(./prog)" $cycle
    if ((cycle % 20 == 0)); then
        same "calls of the newest version" "$(count_of main.c 'each call')" 1
        kib[cycle]=$(du -sk footpath.data | cut -f 1)
    fi
done
# An old build may keep a few pages, for its map and the paths that it ran.
at_most "KiB in the data folder after 40 cycles (after 20: ${kib[20]})" "${kib[40]}" $((kib[20] * 5 / 4 + 20 * 16))
