#!/bin/bash
# Device functions whose results are compared with those of the same functions on the host.
set -eu
"$CUFC" -o case statements.c -lm
"$CUFC" -o types -Wall -Werror -Wno-missing-braces types.c -lm
"$CUFC" -o library -O2 -D_GNU_SOURCE library.c -lm
