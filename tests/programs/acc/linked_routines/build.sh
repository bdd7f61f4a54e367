#!/bin/bash
# External routines of another file: they use module data and a common block, their gang loops are
# shared out, and regions in C call them.
set -eu
"$CUFC" -acc -c routines.f90 from_c.c
"$CUFC" -acc -Werror -o case main.f90 routines.o from_c.o
