#!/usr/bin/env bash
# A comment is added, and the file is rebuilt through ccache with its default settings.
# `show` still prints the source; it does not say that a file which has just been rebuilt has changed.
# shellcheck source=/dev/null
. "$CHECKS"

unset "${!CCACHE_@}"
export CCACHE_DIR=$PWD/cache
build_and_run() {
    ccache footpath-cc -c util.c
    footpath-cc main.c util.o -o prog
    ./prog
    footpath show twice > shown.txt 2> said.txt
}

build_and_run
grep -qF 'return 2 * n' shown.txt || fail "no source is shown before the edit"
sed -i '1s|$| /* May overflow. */|' util.c
build_and_run
grep -qF 'return 2 * n' shown.txt || fail "no source is shown after the rebuild: $(head -n 1 said.txt)"
