#!/bin/bash
# Compares cufc with the serial compilers on random regions.
#   run.sh [--pack] FOLDER SEEDS [FIRST [LANGUAGE...]]
# The seeds are dealt among cuf, c, acc, acc_c, omp_c, stdpar and arrays; each has about two regions on
# average. One that fails is printed, and left as a program of its own in FOLDER/failed.
# --pack only builds, for the GPU; `FOLDER/compare.sh FOLDER/*-*` runs that, and prints what fails.
# GENERATOR names the folder of another generator that uses text.c and the support files.
set -eu
here=$(dirname "$(realpath "$0")")
CUFC=$(realpath "${CUFC:-$here/../../../build/bin/cufc}")
packs=false backend=cpu
[[ ${1:-} == --pack ]] && packs=true backend=cuda && shift
export CUFC CUFC_BACKEND=${CUFC_BACKEND:-$backend} CUFC_GUARD=1 CUFC_TEST_VERIFY=1 OMP_WAIT_POLICY=passive
(($# >= 2)) || { sed -n '2,6s/^# //p' "$0" >&2 && exit 2; }
mkdir -p "$1/failed" && cd "$1"
next=${3:-1} languages=("${@:4}")
((${#languages[@]} > 0)) || languages=(cuf acc c acc_c omp_c stdpar arrays)
end=$((next + $2))
batch=$((($2 + ${#languages[@]} - 1) / ${#languages[@]}))
((batch <= 200)) || batch=200

read -ra glib <<<"$(pkg-config --cflags --libs glib-2.0)"
mapfile -t sources < <(printf '%s\n' "${GENERATOR:-$here}"/*.c "$here/text.c" | sort -u)
cc -o generate "${sources[@]}" "${glib[@]}"
regions=0 left_out=0
: >failures
for ((turn = 0; next < end; turn++, next += batch)); do
    language=${languages[turn % ${#languages[@]}]}
    folder=$language-$next
    mapfile -t seeds < <(seq "$next" $((next + batch < end ? next + batch - 1 : end - 1)))
    mkdir -p "$folder"
    # Two batches in three run with the threads, teams and tiles that a GPU would have.
    unset CUFC_TEST_GPU_MAPPING
    ((turn % 3 == 0)) || export CUFC_TEST_GPU_MAPPING=1
    (cd "$folder" && "$here/build.sh" ../generate "$language" "${seeds[@]}") | tee -a failures
    $packs || "$here/compare.sh" "$folder" | tee -a failures
    regions=$((regions + $(awk '{ sum += $2 } END { print sum }' "$folder/seeds")))
    left_out=$((left_out + ${#seeds[@]} - $(wc -l <"$folder/expected")))
    $packs || rm -r "$folder"
done

while IFS=' :' read -r language seed _; do
    support=support.F90 suffix=F90
    [[ $language == ?(*_)c ]] && support=support.h suffix=c
    ./generate "$language" "$seed" | cat "$here/$support" - >"failed/${language}_$seed.$suffix"
done <failures
rm generate
$packs && cp "$here/compare.sh" .
echo "$regions regions from $2 seeds: $left_out seeds refused, $(wc -l <failures) failed"
[[ ! -s failures ]]
