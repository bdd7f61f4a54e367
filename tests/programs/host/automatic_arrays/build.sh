#!/usr/bin/env bash
# Under -stdpar, the automatic arrays that device loops use never cross the bus.
set -eu
"$CUFC" -stdpar -o case loops.f90 main.f90
