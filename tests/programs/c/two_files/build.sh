#!/bin/bash
# Kernels and device functions that other files use, in strict C with all warnings as errors.
set -eu
"$CUFC" -std=c99 -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror -O2 -c main.c shapes.c
"$CUFC" -o case main.o shapes.o
