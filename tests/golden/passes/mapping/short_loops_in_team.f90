! flags: -acc
! pass: short-loops
! mapping: gpu
! A team's loops that store gain nothing from unrolling, so neither bound becomes a key.
subroutine accumulate(a, w, bands, levels)
  integer :: bands, levels
  real :: a(40, 40, 64), w(64)
  !$acc parallel loop gang
  do j = 1, 64
    w(j) = 0
    !$acc loop vector
    do k = 1, levels
      if (k == j) cycle
      !$acc loop seq
      do i = 1, bands
        a(i, k, j) = a(i, k, j) + 1
      end do
    end do
  end do
end subroutine
