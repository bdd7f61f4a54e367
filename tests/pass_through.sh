#!/usr/bin/env bash
# Usage: tests/pass_through.sh FOLDER [FLAG...]
# Checks that every Fortran file under FOLDER, which must hold no CUDA, is translated without a
# refusal, and that its lines come out as they went in. Meant for large bodies of real code.
set -euo pipefail
cufc=$(realpath "${CUFC:-$(dirname "$0")/../build/bin/cufc}")
folder=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

without_markers() { grep -av '^# [0-9]' || true; }

# Files that are preprocessed, or that include others, are compared with the output of -E.
expected_text() {
    if grep -Eqi "^ *(#|include *['\"])" "$1"; then
        "$cufc" -E "${@:2}" "$1" | without_markers
    else
        awk 1 "$1"
    fi
}

total=0 failed=0
while IFS= read -r -d '' file; do
    total=$((total + 1))
    rm -f out/*.host.*
    if ! "$cufc" --backend=cpu --emit=out -Iout "$@" "$file" ||
        ! diff -Z <(expected_text "$file" "$@") <(cat out/*.host.* | without_markers) >changes; then
        echo "differs: $file"
        head -n 6 changes
        failed=$((failed + 1))
    fi
done < <(find "$folder" -type f -iregex '.*\.\(f\|for\|f90\|f95\|f03\|f08\)' -print0 | sort -z)
echo "$((total - failed)) of $total files pass through unchanged"
[ "$failed" = 0 ]
