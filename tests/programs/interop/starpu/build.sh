#!/usr/bin/env bash
# The sample under StarPU itself, whose packaged build has CPU workers alone.
# only: cpu
set -eu
pkg-config --exists starpu-1.3 || { echo 'StarPU 1.3 is not installed' && exit 77; }
read -ra libs < <(pkg-config --libs starpu-1.3)
"$CUFC" -o case "$(pkg-config --variable=includedir starpu-1.3)/starpu/1.3/fstarpu_mod.f90" \
    "$CUFC_SOURCE"/samples/starpu/{codelet,tasks}.cuf "${libs[@]}"
