#!/usr/bin/env bash
# Times `cufc -c` beside the two compilers that it runs, run in turn on the same generated code.
# Usage: whole_compile.sh SOURCE [FLAG...]
set -euo pipefail
shopt -s inherit_errexit
cufc=$(realpath "${CUFC:-$(dirname "$0")/../../build/bin/cufc}")
source=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$cufc" --emit=generated "$@" "$source"
"$cufc" -v -c "$@" "$source" 2>commands

# The command that compiled the file with this suffix, turned to the emitted copy.
command_for() {
    grep -E " -c [^ ]*\.$1 " commands |
        sed -E "s| -fpreprocessed||; s| -c [^ ]* -o [^ ]*| -c generated/*.$1 -o $1.o|"
}

# The shortest of several runs, in milliseconds.
best_time() {
    local start
    for _ in 1 2 3 4 5; do
        start=$(date +%s%N)
        "$@" >&2
        echo $((($(date +%s%N) - start) / 1000000))
    done | sort -n | head -n 1
}

in_turn=$(best_time bash -ec "$(command_for f90); $(command_for cu)")
whole=$(best_time "$cufc" -c "$@" "$source")
awk -v whole="$whole" -v in_turn="$in_turn" 'BEGIN {
    printf "cufc -c %d ms, the two compilers in turn %d ms, ratio %.2f\n", whole, in_turn, whole / in_turn
}'
