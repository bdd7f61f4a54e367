# A routine of another file needs no interface, and takes complex numbers as pairs of reals.
"$CUFC" -acc -c swap.f90
"$CUFC" -acc -o case main.f90 swap.o
