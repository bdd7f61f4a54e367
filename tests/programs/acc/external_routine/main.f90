program main
  implicit none
  complex(8) :: z(50, 4)
  integer :: j
  external :: swap
  !$acc routine(swap) vector

  do j = 1, 4
    z(:, j) = cmplx(j, -j, 8)
  end do
  !$acc parallel loop gang
  do j = 2, 4, 2
    call swap(100, z(1, j), z(1, j - 1))
  end do
  if (any(z /= spread([2, 1, 4, 3]*(1d0, -1d0), 1, 50))) error stop 'the columns were not swapped'
  print *, 'PASSED'
end program
