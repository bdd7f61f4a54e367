#!/bin/bash
# A slice of the differential test of regions, in each directive language.
set -eu
"$CUFC_SOURCE/tests/differential/regions/run.sh" --pack . 70 1 cuf acc c stdpar arrays acc_c omp_c
