! A data region round a time loop, with a parallel loop in it.
! flags: -acc
subroutine relax(a, n)
  real :: a(n)
  !$acc data copy(a)
  do k = 1, 10
    !$acc parallel loop
    do i = 1, n
      a(i) = a(i)/2
    end do
  end do
  !$acc end data
end subroutine
