# 400 threads come and go, one at a time, and each leaves a fibre unfinished. What the process holds levels off, as in
# the plain build: otherwise a long-lived server runs out of mappings, and pthread_create fails.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

clang-19 -O2 -pthread -o plain main.c
[ "$(./plain)" = 0 ] || fail "the plain build does not run as expected"
footpath-cc -O2 -pthread -o prog main.c

left=$(./prog) || fail "the program ended with status $?"
at_most "mappings left by the last 100 threads (plain: 0)" "$left" 30
same "threads counted" "$(count_of main.c 'in each thread')" 400
fibres=$(count_of main.c 'in each fibre' 2> said.txt)
[ -s said.txt ] || same "fibres counted, with no warning" "$fibres" 400
