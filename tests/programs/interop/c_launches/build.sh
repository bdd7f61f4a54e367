#!/usr/bin/env bash
# only: cuda
"$CUFC" -o case kernels.cuf main.cu
