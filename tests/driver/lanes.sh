# The model's choices, and NVRTC's compilation of each form, against a mock of an H100.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"
has_cuda || skip 'the CUDA back end is not built'

sed -n '/^module/,/^end module/p' "$CUFC_SOURCE/bench/scratch/solvers.cuf" >app.cuf
cat >>app.cuf <<'END'
use solvers
real(8), device, pointer :: none(:) => null()
character(12) :: job, text
call get_command_argument(1, job)
call get_command_argument(2, text)
read (text, *) n
if (job == 'thomas') call thomas<<<4096, 128>>>(none, none, none, none, none, 128, n)
if (job == 'dense') call dense<<<4096, 128>>>(none, none, 128, n)
end
END
"$CUFC" --backend=cuda -gpu=cc90 --cudart=shared -o app app.cuf
read -ra includes < <("$CUFC" --backend=cuda --cflags)
cc -shared -fPIC "${includes[@]}" -Wl,-soname,libcuda.so.1 -o libcuda.so.1 \
    "$CUFC_SOURCE/tests/driver/support/mock_card.c"
app() { CUFC_CACHE=$PWD/cache CUFC_TRACE=1 LD_PRELOAD=$PWD/libcuda.so.1 ./app "$@"; }

says "'w' .* fixed scratch: unrolled" app dense 4
says 'lanes share each item of dense' app dense 16
says 'thomas runs in blocks of 32 items' app thomas 137
says "'cp' is split" app thomas 300
says "'cp' .* a local array of its exact size" app thomas 3000
