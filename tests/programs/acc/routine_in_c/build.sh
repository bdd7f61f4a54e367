# A Fortran region calls a routine of C, which uses declared data.
"$CUFC" -acc -o case scale.c main.f90
