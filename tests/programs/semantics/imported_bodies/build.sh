#!/bin/bash
set -eu
"$CUFC" -c shapes.cuf
"$CUFC" -o case main.cuf shapes.o
