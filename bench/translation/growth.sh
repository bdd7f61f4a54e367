#!/usr/bin/env bash
# Usage: bench/translation/growth.sh [CUFC]
# Times the translator on single loops and procedures of three sizes. Where analysis is linear, each
# doubling doubles the time. SHAPES and SIZE choose the rows and the middle size.
set -euo pipefail
cufc=$(realpath "${1:-build/bin/cufc}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# repeat COUNT TEXT: that many copies, with @ for the number of each and ^ for the one before.
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN {
        for (k = 1; k <= count; k++) { line = text; gsub(/@/, k, line); gsub(/\^/, k - 1, line); print line }
    }'
}

# one_loop DIRECTIVE COUNT STATEMENT
one_loop() {
    printf '%s\n' "!\$$1" 'do i = 1, n' 't0 = 0' && repeat "$2" "$3" && echo 'end do'
}

generate() {
    printf '%s\n' 'subroutine work(a, b, n, total)' 'real :: a(n, *), b(n, *)' 'attributes(device) :: a, b'
    case $1 in
    parallel) one_loop 'acc parallel loop' "$2" 'a(i, @) = a(i, @) + b(i, @)' ;;
    kernels) one_loop 'acc kernels loop' "$2" 'a(i, @) = a(i, @) + b(i, @)' ;;
    cuf-scalars) one_loop 'cuf kernel do' "$2" 't@ = t^ + b(i, @); a(i, @) = t@' ;;
    acc-scalars) one_loop 'acc kernels loop' "$2" 't@ = t^ + b(i, @); a(i, @) = t@' ;;
    cuf-regions) repeat $(($2 / 4)) "$(one_loop 'cuf kernel do' 1 't = b(i, 1); total = total + t' | sed -z 's/\n/\\n/g')" ;;
    acc-regions) repeat $(($2 / 4)) "$(one_loop 'acc kernels loop' 1 't = b(i, 1); a(i, 1) = t' | sed -z 's/\n/\\n/g')" ;;
    esac
    echo 'end subroutine'
}

seconds() {
    local TIMEFORMAT='%U %S'
    for _ in 1 2 3; do { time "$cufc" -cuda -acc --backend=cpu --emit=out source.f90; } 2>&1; done |
        awk '!/^[0-9.]+ [0-9.]+$/ { print >"/dev/stderr"; exit 1 }
             NR == 1 || $1 + $2 < best { best = $1 + $2 } END { print best }'
}

size=${SIZE:-3000}
printf '%-12s %9d %9d %9d  %s\n' statements $((size / 2)) "$size" $((2 * size)) 'last doubling'
for shape in ${SHAPES:-parallel kernels cuf-scalars acc-scalars cuf-regions acc-regions}; do
    times=()
    for count in $((size / 2)) "$size" $((2 * size)); do
        generate "$shape" "$count" >source.f90
        times+=("$(seconds)")
    done
    echo "$shape ${times[*]}" | awk '{ printf "%-12s %7.2f s %7.2f s %7.2f s  x %.1f\n", $1, $2, $3, $4, $4 / $3 }'
done
