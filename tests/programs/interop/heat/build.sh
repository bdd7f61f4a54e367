#!/usr/bin/env bash
set -eu
command -v mpif90 >/dev/null || { echo 'MPI is not installed' && exit 77; }
cp "$CUFC_SOURCE"/samples/heat/{heat.cuf,on_localhost.sh} .
OMPI_FC=$CUFC MPICH_FC=$CUFC mpif90 -o case heat.cuf
