! Objects with a device component, and a test that one lies on the device and has its own data.
module fields
  use cudafor
  implicit none
  type, abstract :: base
  end type base
  type, extends(base) :: field
    real, device, allocatable :: d(:)
  end type field
  type :: box
    class(base), allocatable :: b
  end type box
contains
  ! It adds 100, so a component that two objects share is found out at the second.
  subroutine expect(object, value, what)
    class(base), target :: object
    integer :: value
    character(*) :: what
    select type (object)
    type is (field)
      call expect_data(object%d, value, what)
    end select
  end subroutine expect

  subroutine expect_data(d, value, what)
    real, device :: d(:)
    integer :: value, i
    character(*) :: what
    !$cuf kernel do
    do i = 1, size(d)
      d(i) = d(i) + 100
    end do
    if (sum(d) /= size(d)*(value + 100) .or. size(d) == 0) error stop what
  end subroutine expect_data

  function filled(value)
    integer :: value
    type(field) :: filled
    allocate (filled%d(4))
    filled%d = value
  end function filled
end module fields
