! Holds a copy of anything.
module containers
  type :: container
    class(*), allocatable :: item
  end type container
contains
  subroutine store(place, item)
    type(container), intent(out) :: place
    class(*), intent(in) :: item
    type(container) :: first
    allocate (first%item, source=item)
    place = first
  end subroutine store
end module containers
