#!/usr/bin/env bash
# stops REGEX JOB SIZE
stops() {
    local status=0
    ./case "$2" "$3" >said 2>&1 || status=$?
    if ((status != 1)) || ! grep -qE "$1" said; then
        echo "status $status from $2 $3: $(cat said)" >&2
        exit 1
    fi
}

./case reserve 1024 | grep -q ' 1024'
./case reserve 1025 | grep -q ' 1025'
CUFC_SCRATCH_RESERVE=8 ./case reserve 3 | grep -q ' 3'
./case bound 40 | grep -q ' 40'
stops "limits.cuf:14: .*'bounded' has 41 elements, more than its bound of 40" bound 41
./case recursion 20 | grep -q ' 210'
./case recursion 60 | grep -q ' 1830'
./case shared 100 | grep -q ' 100'
stops "limits.cuf:43: .*'forced' .* does not fit in shared scratch" shared 100000
./case large 76800 | grep -q ' 76800'
stops "limits.cuf:62: error: the device is out of memory: .* bytes for 'cube'" full 30000
echo PASSED
