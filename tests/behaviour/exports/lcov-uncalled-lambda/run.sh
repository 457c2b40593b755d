#!/usr/bin/env bash
# A lambda is made on a line that runs, and is never called. genhtml of lcov 2 takes the export.
# shellcheck source=/dev/null
. "$CHECKS"

footpath-c++ main.cpp -o prog
./prog
footpath export lcov -o coverage.info
same "the line after the lambda" "$(count_of main.cpp 'argc > 5')" 1
same "the line that would call it" "$(count_of main.cpp 'return on_error')" 0
lcov2_takes coverage.info
