! A loop's bound may lie beyond the section that is on the device, if it leaves in time. So a team
! must not read ahead as far as the array's bounds allow.
! flags: -acc
! mapping: gpu
program exit_in_section
  implicit none
  integer, parameter :: rows = 1000000, levels = 64
  real, allocatable :: a(:, :)
  integer :: top(4), i, k
  allocate (a(rows, levels))
  a(:, 1) = 0
  a(:, 2) = 1
  a(2, 1) = 1
  !$acc parallel loop copyin(a(:, 1:2)) copyout(top)
  do i = 1, 4
    do k = 1, levels
      if (a(i, k) > 0) exit
    end do
    top(i) = k
  end do
  if (any(top /= [2, 1, 2, 2])) error stop 'a search ended elsewhere'
  print *, 'PASSED'
end program
