! Changes only the device's copy.
subroutine scale(n, values) bind(c)
  integer, value :: n
  real(8) :: values(n)
  integer :: i
  !$acc parallel loop present(values)
  do i = 1, n
    values(i) = 3*values(i)
  end do
  do concurrent (i = 1:n)
    values(i) = values(i) + 1
  end do
end subroutine
