#!/usr/bin/env bash
# Fortran without CUDA in it reaches gfortran line for line, with or without -cuda.
# gfortran 11 has no quiet= in a stop statement.
sed 's/, quiet=.true.//' "$CUFC_SOURCE/tests/plain/rare_statements.f90" >valid.f90
gfortran -w -fsyntax-only -fcoarray=single -fcray-pointer -std=legacy valid.f90
"$CUFC_SOURCE/tests/pass_through.sh" "$CUFC_SOURCE/tests/plain"
"$CUFC_SOURCE/tests/pass_through.sh" "$CUFC_SOURCE/tests/plain" -cuda
