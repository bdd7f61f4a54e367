#!/bin/bash
# Compares cufc with the serial compilers on random kernels of several sweeps.
#   run.sh [--pack] FOLDER SEEDS [FIRST [LANGUAGE...]]
# The seeds are dealt among cuf, c and acc, and among the settings below, each of which forces some
# transformations on or off. CUFC_TEST_ARRAYS, if it is set, is the only one. The rest is as in
# ../regions/run.sh, with a folder for each setting: `FOLDER/0/compare.sh FOLDER/*/*-*` runs a pack.
set -eu
here=$(dirname "$(realpath "$0")")
settings=('' '+recompute +peel' '-recompute -peel' '+lanes' '-fuse +pipeline' '-hold -share -lanes'
    '-contract +recompute' '+lanes -fuse -recompute')
[[ -z ${CUFC_TEST_ARRAYS+set} ]] || settings=("$CUFC_TEST_ARRAYS")
pack=()
[[ ${1:-} == --pack ]] && pack=(--pack) && shift
(($# >= 2)) || { sed -n '2,6s/^# //p' "$0" >&2 && exit 2; }
languages=("${@:4}") share=$((($2 + ${#settings[@]} - 1) / ${#settings[@]})) status=0
((${#languages[@]} > 0)) || languages=(cuf c acc)
for k in "${!settings[@]}"; do
    printf "%s: " "${settings[k]:-as chosen}"
    CUFC_TEST_ARRAYS=${settings[k]} GENERATOR=$here "$here/../regions/run.sh" "${pack[@]}" "$1/$k" \
        "$share" $((${3:-1} + k * share)) "${languages[@]}" || status=1
done
exit $status
