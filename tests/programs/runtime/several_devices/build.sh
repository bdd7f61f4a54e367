#!/usr/bin/env bash
# only: cpu
"$CUFC" -fopenmp -o case main.cuf
