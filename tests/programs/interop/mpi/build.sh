#!/usr/bin/env bash
# One program, built with each of MPI's three Fortran bindings. MPIF90 names the wrapper.
set -eu
mpif90=${MPIF90:-mpif90}
command -v "$mpif90" >/dev/null || { echo 'MPI is not installed' && exit 77; }
cp "$CUFC_SOURCE"/samples/heat/on_localhost.sh .
export OMPI_FC=$CUFC MPICH_FC=$CUFC
"$mpif90" -o case main.cuf
"$mpif90" -DHEADER -o with_header main.cuf
"$mpif90" -DF08 -o with_f08 main.cuf
