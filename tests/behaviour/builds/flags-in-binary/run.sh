# A build passes -DAPI_KEY=… to every file, and this one does not use it.
# As with plain clang, the value is not in the stripped program, packed or not.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

secret=made-up-heron-8203

clang-19 -O2 -DAPI_KEY=$secret -o plain main.c
strip plain
! holds plain $secret || fail "the plain build holds the value too"

footpath-cc -O2 -DAPI_KEY=$secret -o prog main.c
strip prog
same "output" "$(./prog)" hello
same "runs counted" "$(count_of main.c 'each run')" 1
! holds prog $secret || fail "the stripped program holds the value of an unused -DAPI_KEY"
