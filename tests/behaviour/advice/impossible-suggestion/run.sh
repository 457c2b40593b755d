#!/usr/bin/env bash
# A function tests one parameter twice, and never changes it. Four of its six missing paths need it true and then false,
# or the reverse. Without solve, the first two paths that cover suggests are the two that a test can take.
# shellcheck source=/dev/null
. "$CHECKS"

footpath-cc main.c -o prog
./prog
footpath cover > advice.txt
mapfile -t ids < <(sed -nE 's/^ +print #([0-9]+).*/\1/p' advice.txt | head -n 2)
[ ${#ids[@]} -gt 0 ] || fail "no path is suggested"
for id in "${ids[@]}"; do
    outcomes=$(footpath show print --path "$id" --json | jq -r --arg id "$id" '
        [.functions[0].paths[] | select(.id == $id) | .decisions[] | select(.text == "framed") | .outcome] | join(" then ")')
    [ "$outcomes" = "true then true" ] || fail "print #$id is among the first suggestions, and needs framed $outcomes"
done
