! A team of threads shares each column, and reduces along it.
! mapping: gpu
! flags: -acc
subroutine normalise(a, n, m)
  real :: a(n, m)
  !$acc parallel loop gang
  do j = 1, m
    s = 0
    !$acc loop vector reduction(+:s)
    do i = 1, n
      s = s + a(i, j)
    end do
    a(1, j) = s
  end do
end subroutine
