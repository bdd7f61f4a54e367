#!/usr/bin/env bash
# OpenACC across files: declared module data, routines, a fixed-form caller, and objects.
"$CUFC" -acc -cuda -c physics.f90
"$CUFC" -acc -c legacy.f
"$CUFC" -acc -cuda -o case main.f90 physics.o legacy.o
