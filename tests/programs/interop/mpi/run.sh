#!/usr/bin/env bash
set -eu
command -v "${MPIRUN:-mpirun}" >/dev/null || { echo 'MPI is not installed' && exit 77; }
export CUFC_MPI_STAGING=1
if bash on_localhost.sh 1 ./case attach 2>refusal; then exit 1; fi
grep 'MPI_buffer_attach: error: device data cannot be staged' refusal
for program in with_header with_f08 case; do
    bash on_localhost.sh 2 "./$program"
done
