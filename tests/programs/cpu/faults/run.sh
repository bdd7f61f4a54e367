#!/usr/bin/env bash
set -eu
export CUFC_CPU_DEVICES=3 CUFC_CPU_MEMORY=128

for guard in 1 mprotect; do
    status=0
    CUFC_GUARD=$guard ./case host >output 2>&1 || status=$?
    [ "$status" = 1 ]
    grep 'host code touched device memory (byte 8 ' output
    CUFC_GUARD=$guard ./case
done
CUFC_GUARD=0 ./case host

./case wild >output 2>&1
grep 'an illegal memory access' output
./case mask >output 2>&1
grep 'names a thread that never reaches it' output

if CUFC_CPU_DEVICES=many ./case >output 2>&1; then exit 1; fi
grep 'CUFC_CPU_DEVICES .* must be a number' output
echo PASSED
