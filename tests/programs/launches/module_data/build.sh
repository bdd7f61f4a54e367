#!/bin/bash
# Loops and kernels that are held back keep the module data that they had when they were started.
set -eu
"$CUFC" -o case "$(dirname "$0")/steps.cuf"
