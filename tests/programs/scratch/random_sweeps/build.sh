#!/bin/bash
# A slice of the differential test of sweeps: as the compiler chooses, and with other choices.
set -eu
run=$CUFC_SOURCE/tests/differential/sweeps/run.sh
CUFC_TEST_ARRAYS='' "$run" --pack chosen 16 1 cuf c
CUFC_TEST_ARRAYS='+recompute -peel +lanes' "$run" --pack forced 8 17 acc
