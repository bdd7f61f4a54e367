#!/usr/bin/env bash
# Fortran without CUDA in it reaches gfortran line for line, with or without -cuda.
gfortran -w -fsyntax-only -fcoarray=single -fcray-pointer -std=legacy \
    "$CUFC_SOURCE/tests/plain/rare_statements.f90"
"$CUFC_SOURCE/tests/pass_through.sh" "$CUFC_SOURCE/tests/plain"
"$CUFC_SOURCE/tests/pass_through.sh" "$CUFC_SOURCE/tests/plain" -cuda
