#!/usr/bin/env bash
# The sample checks itself against the exact solution, and must not depend on the number of ranks.
set -eu
command -v "${MPIRUN:-mpirun}" >/dev/null || { echo 'MPI is not installed' && exit 77; }
for ranks in 1 2 4; do
    bash on_localhost.sh "$ranks" ./case 37 >"$ranks.txt"
    cat "$ranks.txt"
    cmp 1.txt "$ranks.txt"
done
grep -q energy 1.txt
echo PASSED
