#!/usr/bin/env bash
# solve proves one path impossible and writes tests for the others, which are built with ASan and UBSan and run.
# The source has not changed, so cover still knows of the proof, and every possible path is covered.
# shellcheck source=/dev/null
. "$CHECKS"

impossible() { footpath cover --json | jq '.totals.paths.infeasible // 0 | tonumber'; }

footpath-cc main.c -o prog
./prog
footpath solve prog --tests tests.c > /dev/null
same "impossible paths after solve" "$(impossible)" 1
footpath-cc -fsanitize=address,undefined tests.c -o tests
./tests
same "impossible paths after the tests have run with sanitizers" "$(impossible)" 1
footpath cover --use-verdicts --fail-under paths=100 > /dev/null || fail "not every possible path is covered"
