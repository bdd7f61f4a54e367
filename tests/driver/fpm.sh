# The Fortran package manager takes cufc as its compiler.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

command -v fpm >/dev/null || skip "fpm is not installed"
copy_project
says "$SMOOTHED" fpm run --compiler "$CUFC" --flag -cuda
