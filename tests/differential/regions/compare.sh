#!/bin/bash
# compare.sh FOLDER...: runs what build.sh left in each, and compares it with the serial results.
# A procedure that carries a scalar may instead stop with a message that names it.
# It prints a line for each seed that fails: `LANGUAGE SEED: cause`. It needs no compiler.
set -u

# A procedure that stops the program gets the message as its line, and the rest run afterwards.
run_all() {
    local last=0
    until timeout 300 ./case "$last" >output 2>errors; do
        grep ' end$' output
        last=$(awk '/^[0-9]/ { seed = $1 + 0 } END { print seed + 0 }' output)
        echo "$last stopped: $({ grep -h 'error' output; cat errors; } | head -n 1)"
        ((last > 0)) || return
    done
    cat output
}

compare() {
    awk -v language="$1" -v order="$2" '
        FILENAME == "seeds" { kind[$1] = $3; next }
        FILENAME == "-" { found[$1] = $0; next }
        found[$1] == $0 { next }
        kind[$1] == "carried" && found[$1] ~ /stopped: .*error.*\047(o[%._])?(s|t|global)[0-9]\047/ { next }
        found[$1] ~ /stopped/ { print language, $1 ":", substr(found[$1], length($1) + 2) order; next }
        {
            split(found[$1], words)
            for (k = 1; k < NF && words[k] == $k; k++) {}
            print language, $1 ": item " k - 1 " is " words[k] ", not " $k order
        }' seeds - expected
}

for folder; do
    [[ -s $folder/expected ]] || continue
    language=${folder##*/}
    (
        cd "$folder" || exit
        run_all | compare "${language%-*}" ''
        [[ $(<backend) == cuda ]] ||
            OMP_NUM_THREADS=1 CUFC_CPU_REVERSE=1 run_all | compare "${language%-*}" ', in reverse'
        ! grep -qE '^(1[0-9]{6}|[0-9]*0) ' seeds || # a sequence
            CUFC_TEST_LARGE_LOOPS=1 CUFC_CPU_REVERSE=1 run_all | compare "${language%-*}" ', in tiles'
    ) | awk '!seen[$2]++'
done
