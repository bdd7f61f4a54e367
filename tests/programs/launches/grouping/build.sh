#!/bin/bash
# Neighbouring loops share passes and stages as far as their addresses allow.
set -eu
"$CUFC" -o case "$(dirname "$0")/steps.cuf"
