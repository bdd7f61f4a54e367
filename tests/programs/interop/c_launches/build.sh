#!/usr/bin/env bash
"$CUFC" -o case kernels.cuf main.cu
