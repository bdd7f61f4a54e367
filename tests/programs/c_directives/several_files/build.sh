#!/bin/bash
# A routine of one file reads and changes declared variables when a region of another calls it.
set -eu
"$CUFC" -acc -c physics.c
"$CUFC" -acc -o case main.c physics.o
