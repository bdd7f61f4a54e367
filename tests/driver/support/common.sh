# What the driver's tests share. They run in an empty folder, on the CPU back end.

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

# says REGEX COMMAND...: the command succeeds and prints something that matches.
says() {
    "${@:2}" >said 2>&1 || fail "failed: ${*:2}: $(cat said)"
    grep -qE -- "$1" said || fail "no '$1' from: ${*:2}: $(cat said)"
}

# quiet COMMAND...: the command succeeds and prints nothing.
quiet() {
    "$@" >said 2>&1 || fail "failed: $*: $(cat said)"
    [[ ! -s said ]] || fail "not quiet: $*: $(cat said)"
}

# refuses REGEX ARGUMENT...: cufc exits with 1 and prints something that matches.
refuses() {
    local status=0
    "$CUFC" "${@:2}" >said 2>&1 || status=$?
    ((status == 1)) || fail "status $status from: ${*:2}: $(cat said)"
    grep -qE -- "$1" said || fail "no '$1' from: ${*:2}: $(cat said)"
}

absent() {
    local path
    for path; do [[ ! -e $path ]] || fail "$path exists"; done
}

has_cuda() { "$CUFC" --backend=cuda --libs >/dev/null 2>&1; }

# A program without CUDA, and one with a device loop. Each prints 55.
write_plain_program() { printf 'print "(i0)", sum([(i, i = 1, 10)])\nend\n' >"$1"; }
write_device_program() {
    cat >"$1" <<'END'
integer :: total
total = 0
!$cuf kernel do <<<*, *>>>
do i = 1, 10
  total = total + i
end do
print '(i0)', total
end
END
}

# What every build of samples/projects prints.
# shellcheck disable=SC2034 # used by the scripts that source this
readonly SMOOTHED='^ 0.0 3.0 3.0 4.0 2.0$'
copy_project() { cp -R "$CUFC_SOURCE/samples/projects/." .; }

built_prefix() { dirname "$(dirname "$(realpath "$(command -v "$CUFC")")")"; }
