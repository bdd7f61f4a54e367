#!/bin/bash
# Kernels that do not depend on their blocks share launches, and large ones run in tiles.
set -eu
"$CUFC" -o case "$(dirname "$0")"/{fluxes,steps}.cuf
