subroutine swap(n, x, y)
  !$acc routine(swap) vector
  implicit none
  integer :: n, i
  real(8) :: x(*), y(*), kept
  !$acc loop vector private(kept)
  do i = 1, n
    kept = x(i)
    x(i) = y(i)
    y(i) = kept
  end do
end subroutine
