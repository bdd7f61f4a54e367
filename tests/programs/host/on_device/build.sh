#!/usr/bin/env bash
# Statements on device arrays give what they give on host arrays, and only results come back.
set -eu
"$CUFC" -Minfo -o case main.CUF 2>info.txt || { cat info.txt && exit 1; }
if grep 'copied to the host\|stays on the host\|on one thread' info.txt; then exit 1; fi
