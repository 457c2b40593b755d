# A program gets a password as an argument; one run ends well and one aborts. By default the password is in no file
# that other users can read in the data folder, nor in what people pass on: a file from `merge`, and the page.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

secret=made-up-tulip-4471
umask 022
clang-19 -O2 -o plain main.c
[ "$(./plain --password=$secret)" = connected ] || fail "the plain build does not run as expected"
footpath-cc -O2 -o prog main.c
./prog --password=$secret > /dev/null
{ ./prog --password=$secret --crash > /dev/null; } 2> /dev/null || true
same "runs counted" "$(count_of main.c 'each run')" 2
footpath merge -o merged.footpath > /dev/null
footpath html -o page.html > /dev/null

# holds FILE: the secret is there as it is, or in a zstd frame.
holds() {
    local offset
    grep -qaF $secret "$1" && return
    while read -r offset; do
        grep -qaF $secret < <(tail -c "+$((offset + 1))" "$1" | zstd -dcq 2> /dev/null) && return
    done < <(LC_ALL=C grep -obaF $'\x28\xb5\x2f\xfd' "$1" | cut -d : -f 1)
    return 1
}
places=
while read -r file; do
    if holds "$file"; then places+=" $(dirname "$file")"; fi
done < <(find footpath.data -type d ! -perm -o+x -prune -o -type f -perm -o+r -print)
for file in merged.footpath page.html; do
    if holds $file; then places+=" $file"; fi
done
[ -z "$places" ] || fail "others can read the password in:$places"
