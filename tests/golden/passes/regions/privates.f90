! A private scalar keeps the host's value only if that is read, and a sum outlasts its region.
! flags: -acc
! pass: privates
subroutine shift(a, offset, total)
  real :: a(64)
  !$acc parallel loop private(t, offset)
  do i = 1, 64
    t = a(i) + offset
    total = total + t
  end do
end subroutine
