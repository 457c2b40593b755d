# A fibre from makecontext has a stack of 2 KiB, which is eight times what its plain build needs.
# With probes it does not overflow, and it is counted.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

clang-19 -O2 -o plain main.c
[ "$(./plain 256)" = 3 ] || fail "the plain build does not fit in 256 bytes"
footpath-cc -O2 -o prog main.c
same "output with a large stack" "$(FOOTPATH_DATA=large ./prog 65536)" 3

status=0
./prog 2048 > output.txt || status=$?
same "exit status with a stack of 2 KiB (139 is SIGSEGV)" $status 0
same "output" "$(cat output.txt)" 3
same "the fibre's line" "$(count_of main.c 'in the fibre')" 3
