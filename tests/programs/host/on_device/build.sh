#!/usr/bin/env bash
# Statements on device arrays give what they give on host arrays.
set -eu
"$CUFC" -Minfo -o case main.CUF 2>info.txt || { cat info.txt && exit 1; }
