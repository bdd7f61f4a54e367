# Module summaries: when they are rewritten, where they are found, and what a bad one gives.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

write_physics() {
    cat >physics.cuf <<END
module physics
  use units
contains
  attributes(device) real(wp) function doubled(x)
    real(wp), value :: x
    doubled = $1*x*metre
  end function
  subroutine greet()
    print *, '$2'
  end subroutine
end module
END
}
cat >units.f90 <<'END'
module units
  integer, parameter :: wp = kind(1.0)
  real(wp), parameter :: metre = 100
end module
END
cat >main.cuf <<'END'
use physics
real(wp) :: total
total = 0
!$cuf kernel do
do i = 1, 4
  total = total + doubled(real(i, wp))
end do
print '(i0, 1x, i0)', kind(total), nint(total)
end
END

# Each module keeps the default kinds that it was compiled with. One that is only used by another
# need not be on the search path.
mkdir low
quiet "$CUFC" -c -r8 -module low units.f90
write_physics 2 hello
quiet "$CUFC" -c -Ilow physics.cuf
quiet "$CUFC" -o main main.cuf physics.o units.o
says '^8 2000$' ./main

# Nor does another module of the same name take its place.
mkdir namesake
printf 'module units\ninteger, parameter :: wp = 4, metre = 1\nend module\n' >namesake/units.f90
quiet "$CUFC" -c -module namesake namesake/units.f90 -o namesake/units.o
quiet "$CUFC" -Inamesake -o main main.cuf physics.o units.o
says '^8 2000$' ./main

# Only the body of a device procedure matters to the module's users, and then gfortran's own
# module file changes too, so that build tools notice.
cp physics.cufmod first.cufmod
cp physics.mod first.mod
write_physics 2 goodbye
quiet "$CUFC" -c -Ilow physics.cuf
cmp first.cufmod physics.cufmod || fail "a host procedure's body changed the summary"
write_physics 3 goodbye
quiet "$CUFC" -c -Ilow physics.cuf
! cmp -s first.cufmod physics.cufmod || fail "a device procedure's body left the summary alone"
! cmp -s first.mod physics.mod || fail "a device procedure's body left the module file alone"

cp physics.cufmod good
damaged="^main.cuf:1:5: error: the summary '.*physics.cufmod' is damaged; rebuild module 'physics'"
sed 's/3\*x/4*x/' good >physics.cufmod
refuses "$damaged" -c main.cuf
head -c 100 good >physics.cufmod
refuses "$damaged" -c main.cuf
: >physics.cufmod
refuses "$damaged" -c main.cuf
sed '1s/[0-9]*$/1/' good >physics.cufmod
refuses 'physics.cufmod.* was written by another version of cufc.*rebuild' -c main.cuf
cp low/units.cufmod physics.cufmod
refuses 'describes something else' -c main.cuf

# The module file carries a copy, for builds that move it alone. gfortran's own has none.
rm physics.cufmod
quiet "$CUFC" -o main main.cuf physics.o units.o
says '^8 3000$' ./main
gunzip <physics.mod | gzip >bare.mod
mv bare.mod physics.mod
refuses "^main.cuf:6:.*module 'physics'.*rebuild it with cufc" -c main.cuf
