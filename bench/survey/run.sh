#!/bin/bash
# run.sh 'PROGRAM...' 'TWIN...' runs both sets at both sizes, PASSES times in turn, and prints the
# table, worst first. It fails if a program does, or if a row is missing or its checksums differ.
set -u
log=${LOG:-raw.txt}
status=0
: > "$log"

one() { # side, program
    local began
    began=$(date +%s%N)
    timeout "${LIMIT:-120}" "$2" | sed "s/^/$1 /" >> "$log"
    [ "${PIPESTATUS[0]}" = 0 ] || { echo "$2 failed at the $SURVEY_SIZE size" >&2; status=1; }
    case ${2##*/}:${SURVEY_ROW:-first_launches} in
    start*:first_launches) echo "$1 whole_process 1 $((($(date +%s%N) - began) / 1000000)) 1" >> "$log" ;;
    esac
}

for _ in $(seq "${PASSES:-3}"); do
    for SURVEY_SIZE in small large; do
        export SURVEY_SIZE
        for program in $1; do one cufc "$program"; done
        for program in $2; do one hand "$program"; done
    done
done
awk -f "$(dirname "$0")/table.awk" "$log" || status=1
exit $status
