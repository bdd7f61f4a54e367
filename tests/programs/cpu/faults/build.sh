#!/usr/bin/env bash
# The guard, failing kernels, several devices, and launches from several host threads.
# only: cpu
"$CUFC" -mp -o case faults.cuf
