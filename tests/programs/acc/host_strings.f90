! A region may test a string of assumed length against constants, since the host can answer.
! flags: -acc -cuda
include 'checks.inc'

subroutine fill(grid, a)
  character(*), intent(in) :: grid
  integer :: a(4)
  integer, device :: a_d(4)
  !$acc kernels
  if (grid == 'T') then
    a = 1
  else
    a = len_trim(grid)
  end if
  !$acc end kernels
  !$acc parallel loop
  do i = 1, 4
    if (i > 2 .and. 'U' == grid(1:1)) a(i) = a(i) + 10*index(grid, 'V')
  end do
  a_d = a
  !$cuf kernel do
  do i = 1, 4
    if (trim(grid)//'!' /= 'T!') a_d(i) = -a_d(i)
  end do
  a = a_d
end subroutine

program host_strings
  integer :: a(4)
  call fill('T  ', a)
  call check(all(a == 1), 'equal')
  call fill('U V ', a)
  call check(all(a == [-3, -3, -33, -33]), 'unequal')
  call conclude
end program
