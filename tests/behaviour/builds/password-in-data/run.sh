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

places=
while read -r file; do
    if holds "$file" $secret; then places+=" $(dirname "$file")"; fi
done < <(find footpath.data -type d ! -perm -o+x -prune -o -type f -perm -o+r -print)
for file in merged.footpath page.html; do
    if holds $file $secret; then places+=" $file"; fi
done
[ -z "$places" ] || fail "others can read the password in:$places"
