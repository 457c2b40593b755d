# A build passes -DAPI_KEY=… to every file, and this one does not use it.
# As with plain clang, the value is not in the stripped program, packed or not.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

secret=made-up-heron-8203

# holds FILE: the secret is there as it is, or in a zstd frame.
holds() {
    local offset
    grep -qaF $secret "$1" && return
    while read -r offset; do
        grep -qaF $secret < <(tail -c "+$((offset + 1))" "$1" | zstd -dcq 2> /dev/null) && return
    done < <(LC_ALL=C grep -obaF $'\x28\xb5\x2f\xfd' "$1" | cut -d : -f 1)
    return 1
}
clang-19 -O2 -DAPI_KEY=$secret -o plain main.c
strip plain
! holds plain || fail "the plain build holds the value too"

footpath-cc -O2 -DAPI_KEY=$secret -o prog main.c
strip prog
same "output" "$(./prog)" hello
same "runs counted" "$(count_of main.c 'each run')" 1
! holds prog || fail "the stripped program holds the value of an unused -DAPI_KEY"
