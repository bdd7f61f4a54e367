#!/usr/bin/env bash
for program in fixed shared pool case; do
    for specialise in 1 0; do
        CUFC_TRACE=1 CUFC_SPECIALISE=$specialise ./$program >"$program.out" 2>"$program.trace" ||
            { tail -n 3 "$program.trace" >&2 && exit 1; }
        grep -q PASSED "$program.out"
    done
done
grep -q "'narrow' .* is shared scratch: as asked" shared.trace
grep -q "'narrow' .* is pool scratch: as asked" pool.trace
echo PASSED
