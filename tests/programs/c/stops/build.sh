#!/bin/bash
# Mistakes that stop a C program, each with its line and cause; and printf from a loop.
set -eu
"$CUFC" -o case case.c
