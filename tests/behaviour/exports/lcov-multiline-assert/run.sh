#!/usr/bin/env bash
# The condition of an assert takes two lines. genhtml of lcov 2 takes the export, which keeps both decisions.
# shellcheck source=/dev/null
. "$CHECKS"

footpath-cc main.c -o prog
./prog
footpath export lcov -o coverage.info
same "the assert's first line" "$(count_of main.c 'assert(argc')" 1
same "branches of two decisions" "$(grep -c ^BRDA: coverage.info)" 4
lcov2_takes coverage.info
