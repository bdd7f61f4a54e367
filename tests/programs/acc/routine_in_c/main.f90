program main
  implicit none
  interface
    subroutine scaled(x, y) bind(c)
      !$acc routine seq
      real(8) :: x, y
    end subroutine
    subroutine set_factor(value) bind(c)
      real(8), value :: value
    end subroutine
  end interface
  real(8) :: a(100), b(100)
  integer :: i

  a = 2
  call set_factor(3d0)
  !$acc parallel loop
  do i = 1, 100
    call scaled(a(i), b(i))
  end do
  if (any(b /= 6)) error stop 'wrong values'
  print *, 'PASSED'
end program
