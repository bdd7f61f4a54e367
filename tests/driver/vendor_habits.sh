# Flags that mean something else to nvfortran than they would to gfortran.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

printf '#define ANSWER 42\nprint *, ANSWER\nend\n' >answer.F90
quiet "$CUFC" -F answer.F90
grep -q 'print \*, 42' answer.f90 || fail '-F saved no preprocessed source'

printf 'real :: x = 1\nif (x /= 0) print *, x\nend\n' >compares.f90
refuses 'compare-reals' -W -Wall -Werror -c compares.f90
says 'warning: .*compare-reals' "$CUFC" -W -Wall -Werror -acc -gpu=cc80,gvmode -c compares.f90
