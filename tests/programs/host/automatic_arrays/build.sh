#!/usr/bin/env bash
# Under -stdpar, the automatic arrays that device loops use never cross the bus.
set -eu
"$CUFC" -stdpar -Minfo -o case loops.f90 main.f90 2>info.txt || { cat info.txt && exit 1; }
grep -q "maxval(abs(a)). is computed on the device" info.txt
