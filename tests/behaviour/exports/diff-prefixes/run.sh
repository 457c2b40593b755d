#!/usr/bin/env bash
# A change adds a line that no test runs. Whatever prefixes git puts before the file's name, a gate on changed lines
# does not pass: it finds the two new lines, or it refuses the diff.
# shellcheck source=/dev/null
. "$CHECKS"

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
mv src/main.c edited.c
sed 3,4d edited.c > src/main.c
git init -q .
git add src
mv edited.c src/main.c
footpath-cc src/main.c -o prog
./prog

# gate MAY_REFUSE GIT_ARGUMENT...
gate() {
    local status=0
    git "${@:2}" > change.diff
    footpath cover --diff change.diff --fail-under lines=100 --allow-empty > said.txt 2>&1 || status=$?
    [ "$status" -ne 0 ] || fail "the gate passes an untested line, with git ${*:2}"
    [ "$1$status" = yes2 ] || grep -qE '^lines .* 1 of 2' said.txt || fail "git ${*:2}: $(head -n 1 said.txt)"
}

gate no diff
gate no diff --no-prefix
gate no -c diff.mnemonicPrefix=true diff
gate yes diff --src-prefix=old/ --dst-prefix=new/
