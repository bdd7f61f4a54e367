! Only a jump that is sure to leave a data construct can end it first.
! flags: -acc
subroutine leave(a, k)
  real :: a(8)
  !$acc data copy(a)
  read (*, *, end=10) k
  call other(*10)
  go to (10, 20), k
20 continue
  !$acc kernels
  if (a(1) > 0) return
  !$acc end kernels
  !$acc end data
10 continue
end subroutine
