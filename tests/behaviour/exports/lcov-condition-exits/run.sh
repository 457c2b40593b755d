#!/usr/bin/env bash
# The program exits inside the condition of an if. genhtml of lcov 2 takes the export,
# and the export does not claim that either branch was taken.
# shellcheck source=/dev/null
. "$CHECKS"

footpath-cc main.c -o prog
./prog
footpath export lcov -o coverage.info
same "the line that exits" "$(count_of main.c 'exit(status)')" 1
same "branches that were taken" "$(grep -cE '^BRDA:.*,[1-9][0-9]*$' coverage.info || true)" 0
lcov2_takes coverage.info
