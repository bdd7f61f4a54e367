#!/bin/bash
# Each of the four programs must print what its serial twin printed.
set -eu
[[ -s cuf-1/expected && -s acc-11/expected && -s c-21/expected && -s stdpar-31/expected ]]
bash compare.sh ./*-* | tee wrong
[[ ! -s wrong ]] && echo PASSED
