! What host code calls for a statement that the device evaluates, and for a loop over its elements.
module cufc_statements
  use cufc_host, only: cufc_argument, cufc_launcher
  implicit none
  private
  public :: cufc_run_statement, cufc_begin_adoption, cufc_suits_device, cufc_holds_copies, &
            cufc_begin_elements, cufc_end_elements, cufc_copy_result

  ! The host keeps any statement on managed arrays that has fewer elements.
  integer(8), parameter, public :: cufc_fewest_offloaded = 1024

  interface
    ! `arrays` has a position, a rank, the bytes of an element and flags for each argument that is an
    ! address, and then -1. If the plan has filled new memory in `space` for its allocatable target,
    ! `new_shape` is the shape of that, and otherwise starts with -1.
    pure subroutine cufc_run_statement(site, plan, arguments, arrays, space, is_copy, new_shape)
      import
      character(*), intent(in) :: site
      procedure(cufc_launcher) :: plan
      type(cufc_argument), intent(inout) :: arguments(*)
      integer(4), intent(in) :: arrays(*)
      integer(4), value :: space
      logical(4), value :: is_copy
      integer(8), intent(out) :: new_shape(*)
    end subroutine cufc_run_statement

    ! The next allocation yields that new memory. Ends with cufc_end_allocate.
    pure subroutine cufc_begin_adoption()
    end subroutine cufc_begin_adoption

    ! Or the array gets a copy of that memory, which is then released.
    pure subroutine cufc_copy_result(array)
      type(*), dimension(..), intent(in), target :: array
    end subroutine cufc_copy_result

    ! Whether the device should work on `count` elements of an array that may be managed.
    pure logical(4) function cufc_suits_device(count, whole)
      integer(8), value :: count
      type(*), dimension(..), intent(in), target :: whole
    end function cufc_suits_device

    ! Whether a copy between device arrays may share a launch, and still do all that it should.
    pure logical(4) function cufc_holds_copies()
    end function cufc_holds_copies

    ! Between these, this thread changes device data only by single elements, so host copies serve.
    pure subroutine cufc_begin_elements()
    end subroutine cufc_begin_elements

    pure subroutine cufc_end_elements()
    end subroutine cufc_end_elements
  end interface
end module cufc_statements
