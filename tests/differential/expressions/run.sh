#!/bin/bash
# Compares cufc with gfortran on random code: run.sh [PROGRAMS [FIRST_SEED]], 1,000 cases in each
# program. It stops at the first difference and keeps the folder, where generated.f90 has the case.
set -eu
here=$(dirname "$(realpath "$0")")
CUFC=$(realpath "${CUFC:-$here/../../../build/bin/cufc}")
export CUFC
programs=${1:-10}
first=${2:-1}
folder=$(mktemp -d)
cd "$folder"
for ((seed = first; seed < first + programs; seed++)); do
    if ! { "$here/build.sh" "$seed" 1000 && ./case; }; then
        echo "seed $seed failed; see $folder" >&2
        exit 1
    fi
done
rm -r "$folder"
echo "$((programs * 1000)) cases agree"
