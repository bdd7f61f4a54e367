! A trip that a team divides starts its loads together, but not those that it changes or may skip.
! flags: -acc
! pass: teams
! mapping: gpu
subroutine update(a, b, c, d)
  real :: a(64, 64), b(64, 64), c(64, 64), d(64, 64)
  !$acc parallel loop gang
  do j = 1, 64
    d(1, j) = 0
    !$acc loop vector
    do i = 1, 64
      a(i, j) = b(i, j)
      c(i, j) = a(i, j)*b(i, j) + d(i, j)
      if (i > 1) c(i, j) = b(i - 1, j)
    end do
  end do
end subroutine
