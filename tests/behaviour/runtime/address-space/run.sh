# A program with 64 small threads runs under `ulimit -v` of 480 MiB, which is three times what its plain build needs.
# With probes it runs too, and every thread is counted.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

clang-19 -O2 -pthread -o plain main.c
[ "$(ulimit -v $((160 * 1024)) && ./plain)" = finished ] || fail "the plain build does not run in 160 MiB"
footpath-cc -O2 -pthread -o prog main.c

same "output under the limit" "$(ulimit -v $((480 * 1024)) && ./prog)" finished
same "threads counted under the limit" "$(count_of main.c 'in each thread')" 64
