#!/usr/bin/env bash
# Usage: fuzz/run.sh FUZZER MODULE_FOLDER SECONDS [LIBFUZZER_FLAG...]
# Seeds one fuzzer from the checkout, and runs it in a folder of its own beside it.
set -euo pipefail
fuzzer=$(realpath "$1") modules=$(realpath "$2") seconds=$3
cd "$(dirname "$0")/.."
mkdir -p "$fuzzer.work/corpus" "$fuzzer.work/seeds"

case $(basename "$fuzzer") in
summary) mapfile -t seeds < <(find "$modules" -name '*.cufmod') ;;
directives)
    seeds=()
    grep -rhoP '(!\$|#pragma )(acc|omp|cuf)\K.*' tests | sort -u | split -l 1 -a 4 - "$fuzzer.work/seeds/"
    ;;
c_parser) mapfile -t seeds < <(find tests samples -name '*.c') ;;
*) mapfile -t seeds < <(find tests samples -iregex '.*\.\(cuf\|f90\|f\)') ;;
esac
for index in "${!seeds[@]}"; do
    grep -av '^ *#\?include' "${seeds[index]}" >"$fuzzer.work/seeds/$index" || true
done

cd "$fuzzer.work"
ulimit -s 1000000 # sanitized frames are large, and the driver raises this limit too
export G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1
exec "$fuzzer" -max_total_time="$seconds" -max_len=16384 -timeout=10 \
    -rss_limit_mb=2048 -print_final_stats=1 "${@:4}" corpus seeds
