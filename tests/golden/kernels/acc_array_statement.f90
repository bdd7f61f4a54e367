! An array assignment in `kernels` is a parallel loop; a recurrence runs in order.
! flags: -acc -w
subroutine scan(a, b, n)
  real :: a(n), b(n)
  !$acc kernels
  a = 2*b
  do i = 2, n
    a(i) = a(i) + a(i - 1)
  end do
  !$acc end kernels
end subroutine
