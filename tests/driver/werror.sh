# -Werror fails on warnings about the program, cufc's own included, and on no others.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

mkdir src
write_device_program src/clean.cuf
quiet "$CUFC" -Wall -Wextra -Werror -Werror=missing-include-dirs -c src/clean.cuf
says "warning: '-flto' is ignored" "$CUFC" -Werror -flto clean.o

printf 'module idle\ncontains\nsubroutine s\ninteger :: unused\nend\nend\n' >src/idle.f90
refuses '^src/idle.f90:4:.* error: Unused variable' -Wall -Werror -c src/idle.f90
absent idle.o idle.mod
says 'warning: Unused variable' "$CUFC" -Wall -Werror -Wno-error=unused-variable -c src/idle.f90
says 'warning: Unused variable' "$CUFC" -Wall -Werror -Wno-error -c src/idle.f90

printf 'function half(x)\nimplicit none\nreal :: x\nhalf = x/2\nend\n' >src/untyped.cuf
says "warning: the result of 'half' has no type" "$CUFC" -c src/untyped.cuf
refuses "^src/untyped.cuf:1:.* error: the result of 'half' has no type" -Werror -c src/untyped.cuf
quiet "$CUFC" -Werror -w -c src/untyped.cuf
