#!/usr/bin/env bash
# The preprocessor: C's rules for macros, over Fortran's constants, strings and continuation lines.
export SOURCE_DATE_EPOCH=86461
"$CUFC" -o case -mp -DFROM_COMMAND=7 -DFLAG '-DTWICE(x)=(2*(x))' -DDROPPED -UDROPPED macros.CUF
