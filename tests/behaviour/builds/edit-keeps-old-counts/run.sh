#!/usr/bin/env bash
# Ten functions are each edited so that they give another result. The rebuilt program calls none of them,
# so none may look covered, while a function that was not edited keeps its count.
# shellcheck source=/dev/null
. "$CHECKS"

version() { sed -E "s/EDIT\(([^,]*), ([^)]*)\)/\\$1/g" edits.cpp > main.cpp; }
calls() { jq --arg name "$1" '[.functions[] | select(.name | test("^" + $name + "[(][^:]*$")) | .calls] | add' cover.json; }

version 1
clang++-19 main.cpp -o plain && ./plain > before.txt
footpath-c++ main.cpp -o prog
./prog > /dev/null
version 2
clang++-19 main.cpp -o plain && ./plain > after.txt
footpath-c++ main.cpp -o prog
./prog call-nothing

mapfile -t edited < <(grep -vxFf before.txt after.txt | cut -d' ' -f1)
same "functions whose result the edit changes under plain clang" "${#edited[@]}" 10
footpath cover --json --all > cover.json
same "calls of the function that was not edited" "$(calls untouched)" 1
missed=()
for name in "${edited[@]}"; do
    [ "$(calls "$name")" = 0 ] || missed+=("$name")
done
[ ${#missed[@]} -eq 0 ] || fail "old counts kept after an edit of: ${missed[*]}"
