#!/usr/bin/env bash
# Scratch that does not fit stops the program with the array, its line, its size and the remedy.
"$CUFC" -o case limits.cuf
