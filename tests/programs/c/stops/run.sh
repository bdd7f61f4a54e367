#!/bin/bash
set -eu

stops() {
    local status=0
    ./case "$1" >output 2>&1 || status=$?
    if [ "$status" -ne 1 ] || ! grep -q "$2" output; then
        echo "$1: status $status"
        cat output
        exit 1
    fi
}

stops loop "case.c:20: .*'heap' points to host memory"
stops kernel "case.c:24: .*'target.cells' points to host memory"
stops null "case.c:26: .*'nothing', which is a null pointer"
stops endless 'case.c:30: .*never reaches its limit of 8'
stops assertion "the assertion 'heap && i < 7' failed"
./case | tee output
[ "$(cat output)" = 'printed 5   5.0 48' ]
echo PASSED
