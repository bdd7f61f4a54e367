! Sections that lie in one another's gaps enter and leave the device apart.
! flags: -acc
program interleaved_sections
  use openacc
  implicit none
  integer :: u(3, 10), j
  u = spread([1, 2, 3], 2, 10)
  call add(u(1, :), u(2, 2:9))
  if (any(u(2, 2:9) /= 4) .or. u(2, 1) /= 2) error stop 'two dummies'
  !$acc enter data copyin(u(3, 4:6))
  u(3, :) = -1
  !$acc data copy(u(1, :))
  if (acc_is_present(u(2, 5))) error stop 'a gap is present'
  !$acc parallel loop
  do j = 4, 6
    u(1, j) = u(3, j)
    u(3, j) = j
  end do
  !$acc end data
  if (any(u(1, 3:7) /= [1, 3, 3, 3, 1]) .or. any(u(3, :) /= -1)) error stop 'the inner section'
  !$acc exit data copyout(u(3, 4:6))
  if (any(u(3, 3:7) /= [-1, 4, 5, 6, -1]) .or. acc_is_present(u(3, 5))) error stop 'the outer section'
  print *, 'PASSED'
contains
  subroutine add(x, y)
    integer :: x(:), y(:), i
    !$acc parallel loop copyin(x) copy(y)
    do i = 1, size(y)
      y(i) = y(i) + x(i) + x(i + 2)
    end do
  end subroutine add
end program interleaved_sections
