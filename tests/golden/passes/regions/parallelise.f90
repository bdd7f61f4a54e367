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

! A loop on scalars alone is parallel too.
real function quadrature(n) result(s)
  s = 0
  !$acc parallel loop reduction(+:s)
  do i = 1, n
    s = s + 1.0/i
  end do
end function
