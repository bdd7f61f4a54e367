#!/bin/bash
# What OpenMP maps in C is present for OpenACC and do concurrent in Fortran.
set -eu
"$CUFC" -mp=gpu -c main.c
"$CUFC" -acc -stdpar -o case main.o scale.f90
