# Only a change of meaning changes a module file, and a user that missed one cannot be linked.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

cat >physics.cuf <<'END'
module physics
  real, device :: cells(4)
contains
  attributes(device) real function shifted(x)
    real, value :: x
    shifted = x + 1
    if (x > 100) error stop 'too large'
  end function
  subroutine report(n)
    integer :: n, twice
    twice = 2*n
    print *, twice
  end subroutine
end module
END
cat >main.cuf <<'END'
use physics
x = 1000*command_argument_count()
!$cuf kernel do
do i = 1, 4
  cells(i) = shifted(x)
end do
print '(i0)', nint(sum(cells))
end
END
printf 'use physics\ncall report(1)\nend\n' >host.cuf
quiet "$CUFC" -MMD -fPIC -c physics.cuf main.cuf host.cuf
! grep cufmod main.d || fail "a user depends on the summary"

# keeps_module SED_SCRIPT: whether the edit leaves the module file alone.
keeps_module() {
    touch -d 2001-01-01 physics.mod
    sed -i "$1" physics.cuf
    quiet "$CUFC" -fPIC -c physics.cuf
    [[ $(date -r physics.mod +%Y) == 2001 ]]
}
keeps_module '1i ! A comment.' || fail "a comment changed the module"
keeps_module 's/shifted = x + 1/SHIFTED=x+1/' || fail "spacing and case changed the module"
keeps_module 's/n, twice/n, twice, spare/' || fail "a local variable changed the module"

# A user from before still links, and a new one has the new line numbers.
quiet "$CUFC" -o app main.o physics.o
says '^4$' ./app
quiet "$CUFC" --emit=generated main.cuf
grep -q 'physics.cuf:8' generated/main.device.cu || fail "the lines are stale"

! keeps_module 's/integer :: n, twice/integer, device :: n; integer :: twice/; s/2\*n/2/' ||
    fail "a dummy's memory left the module alone"
! keeps_module 's/x+1/x+5/' || fail "a device procedure's body left the module alone"
stale="'main.o' holds device procedures of module 'physics', whose object has changed"
refuses "$stale" -o app main.o physics.o
quiet "$CUFC" -shared -o libphysics.so physics.o
refuses "$stale" -Wl,--gc-sections -o app main.o -L. -lphysics
quiet "$CUFC" -o host host.o physics.o
quiet "$CUFC" -o app main.cuf -L. -lphysics -R "$PWD"
says '^20$' ./app

# A summary that `make clean` left behind does not hide the module's new place.
sed -i 's/x+5/x+7/' physics.cuf
rm physics.mod
quiet "$CUFC" -module elsewhere -o app physics.cuf main.cuf
says '^28$' ./app
