! The specifics of cufc_values for one ELEMENT type, as module NAME.
#ifndef COPY
#define COPY ELEMENT
#endif
module NAME
  use cufc_value_calls
  implicit none
  private

  public :: cufc_fetch
  interface cufc_fetch
    module procedure fetch0, fetch1, fetch2, fetch3, fetch4, fetch5, fetch6, fetch7
  end interface
#ifdef NUMERIC
  public :: cufc_sum, cufc_product, cufc_dot_product
  interface cufc_sum
    module procedure total
  end interface
  interface cufc_product
    module procedure multiply
  end interface
  interface cufc_dot_product
    module procedure dot
  end interface
#endif
#ifdef ORDERED
  public :: cufc_maxval, cufc_minval
  interface cufc_maxval
    module procedure greatest
  end interface
  interface cufc_minval
    module procedure least
  end interface
#endif
contains
  pure function fetch0(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY :: copy
    call cufc_load(site, copy, x, shadow, space)
  end function fetch0

  pure function fetch1(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:)
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY, allocatable :: copy(:)
    integer(8) :: n(1)
    n = shape(x, 8)
    allocate(copy(n(1)))
    call cufc_load(site, copy, x, shadow, space)
  end function fetch1

  pure function fetch2(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:,:)
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY, allocatable :: copy(:,:)
    integer(8) :: n(2)
    n = shape(x, 8)
    allocate(copy(n(1), n(2)))
    call cufc_load(site, copy, x, shadow, space)
  end function fetch2

  pure function fetch3(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:,:,:)
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY, allocatable :: copy(:,:,:)
    integer(8) :: n(3)
    n = shape(x, 8)
    allocate(copy(n(1), n(2), n(3)))
    call cufc_load(site, copy, x, shadow, space)
  end function fetch3

  pure function fetch4(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:,:,:,:)
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY, allocatable :: copy(:,:,:,:)
    integer(8) :: n(4)
    n = shape(x, 8)
    allocate(copy(n(1), n(2), n(3), n(4)))
    call cufc_load(site, copy, x, shadow, space)
  end function fetch4

  pure function fetch5(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:,:,:,:,:)
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY, allocatable :: copy(:,:,:,:,:)
    integer(8) :: n(5)
    n = shape(x, 8)
    allocate(copy(n(1), n(2), n(3), n(4), n(5)))
    call cufc_load(site, copy, x, shadow, space)
  end function fetch5

  pure function fetch6(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:,:,:,:,:,:)
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY, allocatable :: copy(:,:,:,:,:,:)
    integer(8) :: n(6)
    n = shape(x, 8)
    allocate(copy(n(1), n(2), n(3), n(4), n(5), n(6)))
    call cufc_load(site, copy, x, shadow, space)
  end function fetch6

  pure function fetch7(site, x, shadow, space) result(copy)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:,:,:,:,:,:,:)
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    COPY, allocatable :: copy(:,:,:,:,:,:,:)
    integer(8) :: n(7)
    n = shape(x, 8)
    allocate(copy(n(1), n(2), n(3), n(4), n(5), n(6), n(7)))
    call cufc_load(site, copy, x, shadow, space)
  end function fetch7

#ifdef NUMERIC
  pure function total(site, x, mask, stream, shadow, space) result(value)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(..)
    type(*), dimension(..), intent(in), target, optional :: mask, stream, shadow
    integer(4), intent(in), optional :: space
    ELEMENT :: value
    call cufc_reduce(site, op_sum, x, mask, stream, shadow, space, value)
  end function total

  pure function multiply(site, x, mask, stream, shadow, space) result(value)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(..)
    type(*), dimension(..), intent(in), target, optional :: mask, stream, shadow
    integer(4), intent(in), optional :: space
    ELEMENT :: value
    call cufc_reduce(site, op_product, x, mask, stream, shadow, space, value)
  end function multiply

  pure function dot(site, x, y, stream) result(value)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(:), y(:)
    type(*), dimension(..), intent(in), target, optional :: stream
    ELEMENT :: value
    call cufc_reduce(site, op_dot, x, y, stream, value=value)
  end function dot
#endif

#ifdef ORDERED
  pure function greatest(site, x, mask, stream, shadow, space) result(value)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(..)
    type(*), dimension(..), intent(in), target, optional :: mask, stream, shadow
    integer(4), intent(in), optional :: space
    ELEMENT :: value
    call cufc_reduce(site, op_max, x, mask, stream, shadow, space, value)
  end function greatest

  pure function least(site, x, mask, stream, shadow, space) result(value)
    character(*), intent(in) :: site
    ELEMENT, intent(in), target :: x(..)
    type(*), dimension(..), intent(in), target, optional :: mask, stream, shadow
    integer(4), intent(in), optional :: space
    ELEMENT :: value
    call cufc_reduce(site, op_min, x, mask, stream, shadow, space, value)
  end function least
#endif
end module NAME
#undef NAME
#undef ELEMENT
#undef COPY
