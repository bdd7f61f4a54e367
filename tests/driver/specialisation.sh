# Placement, NVRTC and the kernel cache, against a mock of an H100 that runs nothing.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"
has_cuda || skip 'the CUDA back end is not built'

cat >app.cuf <<'END'
module jobs
contains
  attributes(global) subroutine job(x, n)
    integer, value :: n
    real(8) :: x(128, n), steady(n), picked(n)
    steady = x(threadIdx%x, :)
    picked = steady(n:1:-1)
    x(threadIdx%x, :) = steady*picked(int(x(1, 1))) + maxval(steady) ! which starts from an infinity
  end subroutine
end module
use jobs
real(8), device, pointer :: nothing(:) => null()
character(12) :: text
do k = 1, command_argument_count()
  call get_command_argument(k, text)
  read (text, *) n
  call job<<<100000, 128>>>(nothing, n)
end do
end
END
"$CUFC" --backend=cuda -gpu=cc90 --cudart=shared --keep-arrays -o app app.cuf
read -ra includes < <("$CUFC" --backend=cuda --cflags)
cc -shared -fPIC "${includes[@]}" -Wl,-soname,libcuda.so.1 -o libcuda.so.1 \
    "$CUFC_SOURCE/tests/driver/support/mock_card.c"
export CUFC_CACHE=$PWD/cache
app() { CUFC_TRACE=1 LD_PRELOAD=$PWD/libcuda.so.1 ./app "$@"; }
said() { grep -qE -- "$1" said || fail "no '$1' in: $(cat said)"; }
said_times() { [[ $(grep -cE -- "$2" said) == "$1" ]] || fail "not $1 of '$2' in: $(cat said)"; }

says "'steady' \(8 elements.* fixed scratch: unrolled" app 8 8 8
said "'picked' \(8 elements.* shared scratch"
said_times 1 'job was compiled'
[[ $(stat -c %a cache) == 700 ]] || fail 'the cache is not private'
says 'job was read from the cache' app 8

# A damaged entry is replaced, and a folder that others can write to is not trusted.
printf 'damage' | dd of="$(echo cache/*)" bs=1 seek=200 conv=notrunc status=none
says 'job was compiled' app 8
says 'job was read from the cache' app 8
chmod 777 cache
says 'job was compiled' app 8
chmod 700 cache
CUFC_CACHE=/dev/null/cache says 'job was compiled' app 8

# Processes that race to write one entry leave just that entry.
rm -r cache
for _ in 1 2 3 4 5 6; do app 8 2>/dev/null & done
wait
entries=(cache/*)
((${#entries[@]} == 1)) || fail "stray files: ${entries[*]}"
says 'job was read from the cache' app 8

# Changing sizes compile a bounded number of versions, and the cache keeps to its limit.
CUFC_CACHE_MB=0.1 says "'steady' \(1001 elements.* fixed scratch" app {1001..1020}
said_times 16 'job was compiled'
said_times 4 'runs its general kernel'
(($(cat cache/* | wc -c) <= 104858)) || fail 'the cache outgrew its limit'

# The pool has a slot for each block that can run at once, within a quarter of the card's memory.
CUFC_SPECIALISE=0 says "'steady' .* pool scratch" app 100 100
said_times 0 'job was'
said_times 1 'pool now has 216268800 bytes, for 1056 blocks'
says 'pool now has .* for 139 blocks' app 75000

# A team's array takes a share of the pool for each lane, and is not worth a compilation.
cat >teams.f90 <<'END'
real(8), device, pointer :: x(:, :) => null()
call smooth(32000)
contains
subroutine smooth(n)
  real(8) :: work(n)
  !$acc parallel loop gang private(work)
  do j = 1, 10000
    !$acc loop vector
    do i = 1, n
      work(i) = x(i, j)
    end do
    !$acc loop vector
    do i = 1, n
      x(i, j) = work(n + 1 - i)
    end do
  end do
end subroutine
end
END
"$CUFC" --backend=cuda -gpu=cc90 --cudart=shared -cuda -acc -o app teams.f90
says "'work' \(10[0-9][0-9] elements.* pool scratch" app
said_times 0 'was compiled'
