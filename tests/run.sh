#!/usr/bin/env bash
# Runs the tests whose names contain any of the given words, or all of them. See tests/README.md.
#   run.sh [WORD...]             everything; programs run on the CPU and compile for CUDA
#   run.sh --cpu [WORD...]       the same, without CUDA
#   run.sh --gpu [WORD...]       programs only, run on this machine's GPU
#   run.sh --update [WORD...]    rewrite the expected diagnostics and generated code
#   run.sh --pack DIR [WORD...]  build the programs for a GPU into DIR, with this script
#   DIR/run.sh [WORD...]         run what was packed; needs no compiler
# CUFC names the compiler, JOBS how many tests run at once, and KEEP a folder to work in and keep.
# After CUDA_DEADLINE, a time as from `date +%s`, programs are no longer compiled for CUDA.
set -u
here=$(cd "$(dirname "$0")" && pwd)
readonly SKIPPED=77 BUILD_SECONDS=600 RUN_SECONDS=120

# setting KEY: the value of a 'KEY: value' comment at the top of the test in this folder.
setting() { sed -nE "s@^(!|//|#|[cC]) $1: *@@p" header | tr -d '\r'; }

# unpack TEST: copies a source, or a folder's contents, into the current folder.
unpack() {
    if [[ -d $1 ]]; then
        cp -R "$1/." . && head -n 12 build.sh >header
    else
        cp "$1" "$here"/include/* . && head -n 12 "$1" >header
    fi
}

skip() {
    echo "$1"
    exit $SKIPPED
}

# compile ARGUMENT...: runs the compiler with the test's own flags too.
compile() {
    local flags
    read -ra flags <<<"$(setting flags)"
    timeout $BUILD_SECONDS "$CUFC" "$@" "${flags[@]}"
}

build_program() {
    local only
    only=$(setting only)
    [[ -z $only || $only == "$CUFC_BACKEND" ]] || skip "it is only for the $only back end"
    if [[ -f build.sh ]]; then
        timeout $BUILD_SECONDS bash -eu build.sh
    else
        compile -o case "$1"
    fi
}

run_program() {
    local status stops command=(./case)
    stops=$(setting stops)
    [[ -f run.sh ]] && command=(bash -eu run.sh)
    timeout $RUN_SECONDS "${command[@]}" >out 2>err
    status=$?
    cat out err
    ((status == SKIPPED)) && exit $SKIPPED
    if [[ -n $stops ]]; then
        ((status > 0 && status < 124)) && ! grep -q PASSED out && grep -qiE "$stops" out err
    else
        ((status == 0)) && [[ $(tail -n 1 out | tr -d ' ') == PASSED ]]
    fi || { echo "it ended with status $status${stops:+, and had to stop with: $stops}" && false; }
}

# expect ACTUAL EXPECTED: compares two files, or under --update replaces the second.
expect() {
    [[ $mode == update && -e $1 ]] && ! cmp -s "$1" "$2" && cp "$1" "$2"
    diff -uN "$2" "$1"
}

# A source that must draw the messages in NAME.stderr, and fail if and only if one is an error.
check_diagnostics() {
    local status wanted=0
    compile -fsyntax-only "${1##*/}" 2>messages
    status=$?
    grep -q ': error: ' messages && wanted=1
    ! grep -E 'internal error|Sanitizer|runtime error:' messages || return
    expect messages "${1%.*}.stderr" || return
    [[ -s messages ]] || { echo "there were no messages" && return 1; }
    ((status == wanted)) || { echo "the status was $status" && return 1; }
}

# generated_part PART: of the files in generated/, without line markers or digests of names.
generated_part() {
    case $1 in
    kernels) sed '1,/^namespace /d; /^#if CUFC_HOST_SIDE/,$d' generated/*.device.cu ;;
    launchers) sed '1,/^#if CUFC_HOST_SIDE/d' generated/*.device.cu ;;
    host) awk '/^# [0-9]+ "/ { is_header = /\.h"|"</ } !is_header' generated/*.host.* ;;
    esac | sed -E '/^#(line)? [0-9]/d; /^ *$/d; s/cufc_(c_)?[0-9a-f]{8,}/cufc_DIGEST/g'
}

# A source for which cufc generates what NAME.expected holds: the part that its folder is named for,
# or the messages and the IR after its `pass`. One outside those folders has its files in expected/.
check_golden() {
    local name=${1##*/} folder=${1%/*} pass file
    pass=$(setting pass)
    [[ -n $pass ]] || export CUFC_TEST_WITHOUT_PASS=thread-loops # which only the CPU's code has
    compile --emit=generated ${pass:+"--dump-ir=$pass"} "$name" >shown 2>&1 ||
        [[ -n $pass ]] || { cat shown && return 1; }
    ! grep -E 'internal error|Sanitizer' shown || return
    if [[ $folder == "$here/golden" ]]; then
        for file in generated/"${name%.*}".{host.*,device.cu}; do
            expect "$file" "$folder/expected/${file##*/}" || return
        done
    else
        [[ -n $pass ]] || generated_part "${folder##*/}" >shown
        [[ -s shown ]] && expect shown "${1%.*}.expected"
    fi
}

# Leaves what the GPU machine needs to run the program.
trim_program() {
    find . \( -name '*.[oad]' -o -name '*mod' \) -delete
    find . -type f -perm -u+x -exec strip {} + 2>/dev/null
    touch built
}

# attempt KIND NAME: the body of one test, run in a folder of its own.
attempt() {
    local path=$here/$2
    export CUFC_BACKEND=cpu
    case $1 in cuda | gpu | pack) CUFC_BACKEND=cuda ;; esac
    if [[ $1 == cuda ]] && (($(date +%s) > ${CUDA_DEADLINE:-1 << 62})); then
        skip "there was no time left"
    fi
    [[ $1 == cuda ]] && export CUFC_FLAGS=${CUFC_FLAGS:--gpu=cc90}
    grep -qs "^${2#programs/} " "$here/unchecked.txt" && unset CUFC_CHECK
    [[ $1 == packed ]] || unpack "$path" || return
    [[ $1 == packed || $(setting mapping) != gpu ]] || export CUFC_TEST_GPU_MAPPING=1
    case $1 in
    cpu | gpu) build_program "${2##*/}" && run_program ;;
    cuda) build_program "${2##*/}" ;;
    pack) build_program "${2##*/}" && trim_program ;;
    packed) run_program ;;
    diagnostics) check_diagnostics "$path" ;;
    golden) check_golden "$path" ;;
    script) timeout $BUILD_SECONDS bash -eu "$path" ;;
    esac
}

# judge KIND NAME: prints the outcome in one piece, and records it.
judge() {
    local folder=$work/$1/$2 title=$2 report outcome start=$SECONDS
    case $1 in
    pack | packed) folder=$packed/$2 ;;
    cuda) title+=' (compiled for CUDA)' ;;
    esac
    [[ $1 == packed ]] || { rm -rf "$folder" && mkdir -p "$folder"; }
    (cd "$folder" && attempt "$@") >"$folder.log" 2>&1 </dev/null
    case $? in
    0) outcome=passed report="ok    $title ($((SECONDS - start)) s)" ;;
    "$SKIPPED") outcome=skipped report="skip  $title: $(tail -n 1 "$folder.log")" ;;
    *) outcome=failed report="FAIL  $title"$'\n'$(tail -n 25 "$folder.log" | sed 's/^/      /') ;;
    esac
    printf '%s\n' "$report"
    echo "$title" >>"$work/$outcome"
    [[ -n ${KEEP:-} || $1 == pack* ]] || rm -rf "$folder"
}

is_chosen() {
    local word
    for word in "${words[@]}"; do [[ $1 == *"$word"* ]] && return; done
    ((${#words[@]} == 0))
}

# start KIND PATH...: runs those of the tests that were chosen, JOBS at a time.
start() {
    local kind=$1 path
    for path in "${@:2}"; do
        [[ -e $path && $path != *.stderr && $path != *.expected && $path != *.log ]] || continue
        [[ -f $path || -f $path/build.sh || -f $path/built ]] || continue
        [[ $kind != packed || -f $path/built ]] || continue
        is_chosen "${path#"$here"/}" || continue
        while (($(jobs -rp | wc -l) >= ${JOBS:-$(nproc)})); do wait -n; done
        judge "$kind" "${path#"$here"/}" &
    done
}

# The libraries of the compilers and of the CUDA runtime, which a bare machine lacks.
pack_libraries() {
    mkdir -p "$packed/lib"
    find "$packed/programs" -name case -exec ldd {} + 2>/dev/null |
        awk '$1 ~ /^lib(cudart|gfortran|quadmath|gomp)\./ { print $3 }' | sort -u |
        xargs -r cp -L -t "$packed/lib"
    cp "$0" "$packed/run.sh"
}

has_cuda() { "$CUFC" --backend=cuda --libs >/dev/null 2>&1; }

start_all() {
    local programs=("$here"/programs/*/*)
    case $mode in
    all | cpu | update)
        start diagnostics "$here"/diagnostics/*/*
        start golden "$here"/golden/*.* "$here"/golden/{passes,passes/*,kernels,launchers,host}/*
        ;;&
    all | cpu)
        start script "$here"/driver/*.sh
        start cpu "${programs[@]}"
        ;;&
    all)
        if has_cuda; then start cuda "${programs[@]}"; else
            echo "skip  compiling for CUDA: this cufc has no CUDA back end here"
        fi
        ;;
    gpu | pack | packed) start "$mode" "${programs[@]}" ;;
    esac
}

count() { if [[ -f $work/$1 ]]; then wc -l <"$work/$1"; else echo 0; fi; }

summarise() {
    local skipped
    skipped=$(count skipped)
    [[ -f $work/failed ]] && sed 's/^/failed: /' "$work/failed"
    ((skipped == 0)) || echo "$skipped skipped"
    echo "$(count passed) passed, $(count failed) failed"
    [[ ! -f $work/failed && -f $work/passed ]]
}

mode=all packed=$here
[[ -d $here/lib && ! -d $here/driver ]] && mode=packed
case ${1:-} in
--cpu | --gpu | --update) mode=${1#--} && shift ;;
--pack) mkdir -p "$2" && mode=pack packed=$(realpath "$2") && shift 2 ;;
-*) sed -n '2,10s/^# //p' "$0" >&2 && exit 2 ;;
esac
# A test that fills the card's memory must have it to itself.
[[ $mode == gpu || $mode == packed ]] && : "${JOBS:=1}"
words=("$@")

CUFC=${CUFC:-$here/../build/bin/cufc}
[[ $CUFC == */* ]] && CUFC=$(realpath -m "$CUFC")
unset MAKEFLAGS MFLAGS MAKELEVEL # the tests' own builds are no part of `make test`
export CUFC CUFC_GUARD=1 CUFC_TEST_VERIFY=1 CUFC_SOURCE=${here%/*} OMP_WAIT_POLICY=passive
[[ $mode == pack ]] && export CUFC_FLAGS="--cudart=shared ${CUFC_FLAGS:-}"
[[ $mode == packed ]] && export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
if [[ -n ${KEEP:-} ]]; then
    mkdir -p "$KEEP" && work=$(realpath "$KEEP") && rm -f "$work"/{passed,failed,skipped}
else
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
fi

start_all
wait
[[ $mode == pack ]] && pack_libraries
summarise
