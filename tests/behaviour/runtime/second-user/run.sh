# Two users, each with the usual umask, run a program whose data folder has been made writable by all.
# Both runs are counted.
# shellcheck shell=bash source=/dev/null
. "$CHECKS"

[ "$(id -u)" = 0 ] || skip "needs root"
umask 022
chmod 755 .
as_user() { setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"; }

# The programs are static, since these users may not be able to read footpath's installation.
clang-19 -O2 -static -o plain main.c
[ "$(as_user 65533 "$PWD/plain")" = hello ] || skip "cannot run a program as another user"
footpath-cc -O2 -static -o prog main.c
mkdir -m 1777 data
export FOOTPATH_DATA=$PWD/data

same "the first user's output" "$(as_user 65533 ./prog)" hello
same "runs counted after the first user" "$(count_of main.c 'each run' data)" 1
same "the second user's output" "$(as_user 65534 ./prog)" hello
same "runs counted after the second user" "$(count_of main.c 'each run' data)" 2
