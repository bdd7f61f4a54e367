! The threads load c(1) themselves. The second statement changes its scalar, so that is held.
! flags: -acc
! pass: forward
subroutine scale(a, c)
  complex :: a(64), c(2)
  !$acc kernels
  a = a*c(1)
  a = a/a(1)
  !$acc end kernels
end subroutine
