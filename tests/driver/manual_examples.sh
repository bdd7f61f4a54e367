# Every Fortran and C example of the manual compiles. Sketches of syntax are not fenced as either.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

# Each example goes to PAGE-LINE.cuf or PAGE-LINE.c.
awk '/^```(fortran|c)$/ { page = FILENAME; sub(/.*\//, "", page)
                          out = sprintf("%s-%04d.%s", page, FNR, $0 ~ /c$/ ? "c" : "cuf"); next }
     /^```/ { out = "" }
     out { print >out }' "$CUFC_SOURCE"/{README,CONTRIBUTING}.md "$CUFC_SOURCE"/docs/*.md

examples=(*.md-*)
((${#examples[@]} > 15)) || fail "the pages were not read"
broken=()
for example in "${examples[@]}"; do
    flags=()
    grep -qE '(!\$|#pragma )acc' "$example" && flags+=(-acc)
    grep -qE '(!\$|#pragma )omp' "$example" && flags+=(-mp=gpu)
    if grep -q 'use mpi' "$example"; then
        command -v mpif90 >/dev/null || continue
        read -ra flags < <(mpif90 --showme:compile)
    fi
    "$CUFC" -c -O0 -gpu=debug "${flags[@]}" "$example" || broken+=("$example")
done
((${#broken[@]} == 0)) || fail "these do not compile: ${broken[*]}"
