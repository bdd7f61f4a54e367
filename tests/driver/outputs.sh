# Failures and kills leave neither a partial output nor a temporary file.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

mkdir temporary
export TMPDIR=$PWD/temporary
write_plain_program plain.f90
nothing_left() { [[ -z $(ls -A temporary) ]]; }

quiet "$CUFC" -c plain.f90
quiet "$CUFC" -c plain.f90 -o /dev/null
[[ -c /dev/null ]] || fail "/dev/null was replaced"
refuses "cannot write '/dev/full'" -c plain.f90 -o /dev/full
refuses "cannot write 'no/such/folder.o'" -c plain.f90 -o no/such/folder.o

printf 'module half\ninteger :: i = "text"\nend module\n' >plain.f90
refuses '^plain.f90:2:[0-9]+: error: Cannot convert' -c plain.f90
absent plain.o half.mod half.cufmod
nothing_left || fail "a failure left $(ls temporary)"

# The same when it is the device compiler that fails, and that message names the source.
printf 'module late\ncontains\nattributes(global) subroutine k\nend\nend\n' >late.cuf
write_plain_program next.f90
CUFC_CXX=false refuses "^late.cuf: error: 'false' failed" -c late.cuf
absent late.o late.mod late.cufmod
CUFC_CXX=false refuses "^late.cuf: error: 'false' failed" -c late.cuf next.f90
absent late.o late.mod

# A host compiler that never ends, with a child and a temporary file of its own.
cat >endless <<'END'
#!/bin/sh
case $* in *' -c '*) ;; *) exec gfortran "$@" ;; esac
mktemp >/dev/null
sleep 600 &
echo $! >"${0%/*}/sleeper"
wait
END
chmod +x endless
write_plain_program plain.f90

eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.1
    done
    fail "never: $*"
}
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

for signal in TERM KILL; do
    rm -f sleeper
    CUFC_FC=./endless "$CUFC" -c plain.f90 &
    eventually test -s sleeper
    kill -s $signal $!
    wait $! && fail "SIG$signal ended with status 0"
    eventually nothing_left
    eventually has_ended "$(cat sleeper)"
    absent plain.o
done

# Many compilations of one module at once, with an older module of that name in the way.
printf 'module shared\ninteger :: old\nend module\n' >shared.f90
quiet "$CUFC" -c shared.f90
printf 'module shared\ninteger :: new = 55\nend module\nuse shared\nprint "(i0)", new\nend\n' >shared.f90
compilations=()
for i in 1 2 3 4 5 6; do
    "$CUFC" -module modules -o "shared$i" shared.f90 &
    compilations+=($!)
done
for id in "${compilations[@]}"; do wait "$id"; done
says '^55$' ./shared6

# A limit on file sizes stands in for a full disk.
(ulimit -f 1 && refuses 'error: ' -o too-large shared.f90)
absent too-large
nothing_left || fail "a failed write left $(ls temporary)"
