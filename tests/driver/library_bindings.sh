# The table of library bindings agrees with the toolkit's headers, and the CPU back end has every
# routine in it.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

bindings=$CUFC_SOURCE/runtime/libraries
awk -v part=check -f "$bindings/table.awk" -f "$bindings/c.awk" "$bindings/bindings.txt" >check.inc

sed -nE 's/^CHECK\((\w+),.*/void \1(void); void (*use_\1)(void) = \1;/p' check.inc >all.c
[ "$(wc -l <all.c)" -gt 300 ]
echo 'int main(void) { return 0; }' >>all.c
"$CUFC" --backend=cpu -cudalib=cublas,cufft,curand,cusolver -o all all.c
./all

if ! has_cuda; then
    echo 'there is no toolkit to compare the table with'
    exit 77
fi
nvcc -std=c++17 -I. -Wno-deprecated-gpu-targets -Xcompiler -fsyntax-only -c \
    "$CUFC_SOURCE/tests/driver/support/toolkit_headers.cpp"
