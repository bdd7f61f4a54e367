! The loop of a gang routine becomes the region's own, so that it can be a launch.
! flags: -acc
! pass: routines
subroutine double(a)
  !$acc routine gang
  real :: a(64)
  !$acc loop gang
  do i = 1, 64
    a(i) = 2*a(i)
  end do
end subroutine

subroutine caller(b)
  real :: b(64)
  !$acc parallel
  call double(b)
  !$acc end parallel
end subroutine
