# gfortran alone builds the library's module.
"${CUFC_FC:-gfortran}" -c tickets.f90
"$CUFC" -O2 -cuda -o case main.f90 tickets.o
