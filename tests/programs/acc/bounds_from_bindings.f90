! The host evaluates the bounds of a collapsed nest, even from an object that the nest fills.
! flags: -acc
module fields
  implicit none
  type field
    real, allocatable :: values(:, :)
  contains
    procedure :: extent
  end type
contains
  pure integer function extent(self, dimension)
    class(field), intent(in) :: self
    integer, intent(in) :: dimension
    extent = size(self%values, dimension)
  end function

  subroutine fill(f)
    class(field), intent(inout) :: f
    integer :: i, j
    !$acc parallel loop collapse(2) copyout(f%values)
    do j = 1, f%extent(2)
      do i = 1, f%extent(1)
        f%values(i, j) = i*j
      end do
    end do
  end subroutine
end module

program bounds_from_bindings
  use fields
  implicit none
  type(field) :: f
  allocate (f%values(4, 3))
  call fill(f)
  if (sum(f%values) /= 60) error stop 'wrong sum'
  print *, 'PASSED'
end program
