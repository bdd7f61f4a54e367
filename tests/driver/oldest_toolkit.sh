# The device headers compile with CUDA 12.0, whose C++ front end differs from later ones,
# and for its oldest cards.
# OLDEST_CUDA names that toolkit.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

[[ -x ${OLDEST_CUDA:-}/bin/nvcc ]] || skip "OLDEST_CUDA names no toolkit"
has_cuda || skip "this cufc has no CUDA back end"
for program in scratch/arithmetic.cuf loops/scalars.cuf builtins/groups.cuf; do
    CUFC_NVCC=$OLDEST_CUDA/bin/nvcc "$CUFC" --backend=cuda -gpu=cc50,cc70 -c \
        "$CUFC_SOURCE/tests/programs/$program"
done

# Its assembler crashes on this loop if it is given line information.
cat >loop.cuf <<'END'
subroutine number(a, twice)
  integer, device :: a(4)
  logical :: twice
  !$cuf kernel do
  do i = 1, 4
    a(i) = merge(2*i, i, twice)
  end do
end subroutine
END
CUFC_NVCC=$OLDEST_CUDA/bin/nvcc "$CUFC" --backend=cuda -gpu=cc90 -c loop.cuf
