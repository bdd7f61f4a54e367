#!/bin/bash
# A directive loop and a kernel of Fortran call a routine of C that uses declared data.
set -eu
"$CUFC" -acc -o case gain.c main.cuf
