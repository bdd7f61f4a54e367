! A scalar statement stays on the host, a nest gets threads, and a recurrence gets one.
! flags: -acc
! pass: parallelise
subroutine steps(a, s)
  real :: a(64, 64)
  !$acc kernels
  s = 2*s
  a = s
  do i = 2, 64
    a(i, 1) = a(i - 1, 1)
  end do
  !$acc end kernels
end subroutine
