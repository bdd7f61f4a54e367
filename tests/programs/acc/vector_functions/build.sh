# Teams enter vector routines in expressions, and those of other files.
# mapping: gpu
"$CUFC" -acc -c library.f90
"$CUFC" -acc -Minfo -o case main.f90 library.o 2>messages
if (($(grep -c 'a team of threads shares' messages) != 4)); then cat messages; exit 1; fi
