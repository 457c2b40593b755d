#!/usr/bin/env bash
# LCOV_EXCL_LINE stands on the first line of a function. genhtml of lcov 2 takes the export.
# shellcheck source=/dev/null
. "$CHECKS"

footpath-cc main.c -o prog
./prog
footpath export lcov -o coverage.info
same "the line that calls it" "$(count_of main.c 'return twice')" 1
lcov2_takes coverage.info
