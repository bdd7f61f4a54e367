! A reduction clause that names no operator is a sum, unless the loop shows another.
! flags: -acc
program reduction_without_operator
  implicit none
  integer :: i, total, most
  total = 5
  most = -100
  !$acc parallel loop reduction(total, most)
  do i = 1, 100
    total = total + i
    most = max(most, -i)
  end do
  if (total /= 5055 .or. most /= -1) error stop 'wrong'
  print *, 'PASSED'
end program
