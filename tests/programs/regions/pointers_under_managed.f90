! Under -gpu=managed, a scalar pointer's target may still be an ordinary variable.
! flags: -stdpar
program pointers_under_managed
  type :: pair
    integer :: x, y
  end type
  integer, target :: step, total
  type(pair), target :: both
  integer, pointer :: p, q
  type(pair), pointer :: r
  integer :: a(100)
  step = 2
  total = 0
  both = pair(3, 4)
  p => step
  q => total
  r => both
  do concurrent (i = 1:100)
    a(i) = p*i + r%y
  end do
  !$acc parallel loop copy(q)
  do i = 1, 100
    q = q + a(i)
    q = q + 0
  end do
  if (total /= 10500) error stop 'wrong total'
  print *, 'PASSED'
end program
