! A loop that assigns a scalar under one name and uses it under another stops.
! flags: -acc
! stops: one_variable.f90:1[0-9]: error: .*'p'.*one variable
program one_variable
  integer, target :: t
  integer, pointer :: p
  integer :: a(100)
  p => t
  t = 0
  !$acc parallel loop copy(t)
  do i = 1, 100
    p = i
    a(i) = t + p
  end do
  print *, sum(a)
end program
