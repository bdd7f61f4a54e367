#!/bin/bash
# After their first runs, regions that wait share a launch, until a branch that prints is taken.
set -eu
"$CUFC" -acc -o case "$(dirname "$0")/steps.c"
