! flags: -acc
! stops: 'a' has an assumed size, or is used beyond its declared one
! A copy of the one element that is declared would lose the rest.
subroutine fill(a, n)
  integer :: n, i
  real :: a(1)
  !$acc parallel loop
  do i = 1, n
    a(i) = i
  end do
end subroutine

program old_assumed_size_absent
  real :: a(100)
  call fill(a, 100)
end program
