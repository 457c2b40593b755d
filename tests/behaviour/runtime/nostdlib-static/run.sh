# A freestanding program has its own _start, and is linked with `-nostdlib -static`.
# It works and is counted, or footpath names the flag that it cannot serve; the user gets no list of missing symbols.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

status_of() { "$@" && echo 0 || echo $?; }
flags=(-O2 -ffreestanding -nostdlib -static)
clang-19 "${flags[@]}" -o plain main.c || fail "plain clang cannot link it"
[ "$(status_of ./plain)" = 21 ] || fail "the plain build does not run as expected"

names_the_flag() { grep -qE '^footpath.*-(nostdlib|ffreestanding)' said.txt; }
if footpath-cc "${flags[@]}" -o prog main.c 2> said.txt; then
    same "exit status" "$(status_of ./prog)" 21
    names_the_flag || same "turns of the loop" "$(count_of main.c 'each turn')" 6
elif grep -q undefined said.txt; then
    fail "the link fails obscurely: $(grep -m 1 -o 'undefined.*' said.txt)"
else
    names_the_flag || fail "the refusal does not name the flag: $(head -n 1 said.txt)"
fi
