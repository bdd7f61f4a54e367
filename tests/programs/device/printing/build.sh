# Output from a kernel is, character for character, what gfortran prints for the same statements.
"$CUFC" -o case printing.cuf
