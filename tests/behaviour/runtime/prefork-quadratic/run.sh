# A server forks workers that all stay alive. As in the plain build, a worker costs about as many system calls
# whether there are 40 of them or 160.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

# calls_per_worker PROGRAM WORKERS
calls_per_worker() {
    FOOTPATH_DATA=data-$2 strace -f -qq -e signal=none -o calls.txt "./$1" "$2" || return
    echo $(($(grep -vc 'resumed>' calls.txt) / $2))
}
clang-19 -O2 -o plain main.c
few=$(calls_per_worker plain 40) || skip "cannot trace system calls"
[ "$(calls_per_worker plain 160)" -le "$few" ] || fail "the plain build's cost grows too"
footpath-cc -O2 -o prog main.c

few=$(calls_per_worker prog 40) || fail "40 workers: the program ended with status $?"
many=$(calls_per_worker prog 160) || fail "160 workers: the program ended with status $?"
same "workers counted" "$(count_of main.c 'in each worker' data-160)" 160
at_most "system calls for each of 160 workers (for each of 40: $few)" "$many" $((few * 3 / 2))
