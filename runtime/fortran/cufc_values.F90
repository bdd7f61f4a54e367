! Device data as values in host expressions. Each generic has specifics for every intrinsic type,
! which cufc_values.inc stamps out in one module per type.
!
!   cufc_fetch(site, x)                        a host copy of x, of rank 0 to 7
!   cufc_sum(site, x [, mask, stream])         likewise cufc_product, cufc_maxval and cufc_minval
!   cufc_dot_product(site, x, y [, stream])    x and y have the same type and kind
!   cufc_maxloc(site, x [, mask, stream])      likewise cufc_minloc; an integer(8) list
!   cufc_fetch_bytes(site, x)                  the bytes of x, or of a cufc_view
!
! All but cufc_dot_product also take shadow= and space=, when x is part of a static variable's
! shadow and so stands for the same part of its device copy.

module cufc_value_calls
  implicit none

  ! As in runtime/copy/kernels.h.
  integer(4), parameter :: op_sum = 0, op_product = 1, op_dot = 2, op_max = 3, op_min = 4

  interface
    pure subroutine cufc_load(site, copy, x, shadow, space)
      character(*), intent(in) :: site
      type(*), dimension(..), intent(inout), target :: copy
      type(*), dimension(..), intent(in), target :: x
      type(*), dimension(..), intent(in), target, optional :: shadow
      integer(4), intent(in), optional :: space
    end subroutine cufc_load

    ! `other` is the mask, or the second factor of a dot product.
    pure subroutine cufc_reduce(site, operation, x, other, stream, shadow, space, value, location)
      character(*), intent(in) :: site
      integer(4), value :: operation
      type(*), dimension(..), intent(in), target :: x
      type(*), dimension(..), intent(in), target, optional :: other, stream, shadow
      integer(4), intent(in), optional :: space
      type(*), dimension(..), intent(inout), target, optional :: value
      integer(8), intent(inout), optional :: location(*)
    end subroutine cufc_reduce

    pure function cufc_bytes_in(x) result(bytes)
      type(*), dimension(..), intent(in), target :: x
      integer(8) :: bytes
    end function cufc_bytes_in

    pure subroutine cufc_load_bytes(site, bytes, x, shadow, space)
      character(*), intent(in) :: site
      integer(1), intent(inout) :: bytes(*)
      type(*), dimension(..), intent(in), target :: x
      type(*), dimension(..), intent(in), target, optional :: shadow
      integer(4), intent(in), optional :: space
    end subroutine cufc_load_bytes
  end interface
end module cufc_value_calls

#define NUMERIC
#define ORDERED
#define NAME cufc_values_i1
#define ELEMENT integer(1)
#include "cufc_values.inc"
#define NAME cufc_values_i2
#define ELEMENT integer(2)
#include "cufc_values.inc"
#define NAME cufc_values_i4
#define ELEMENT integer(4)
#include "cufc_values.inc"
#define NAME cufc_values_i8
#define ELEMENT integer(8)
#include "cufc_values.inc"
#define NAME cufc_values_r4
#define ELEMENT real(4)
#include "cufc_values.inc"
#define NAME cufc_values_r8
#define ELEMENT real(8)
#include "cufc_values.inc"
#undef ORDERED
#define NAME cufc_values_c4
#define ELEMENT complex(4)
#include "cufc_values.inc"
#define NAME cufc_values_c8
#define ELEMENT complex(8)
#include "cufc_values.inc"
#undef NUMERIC
#define NAME cufc_values_l1
#define ELEMENT logical(1)
#include "cufc_values.inc"
#define NAME cufc_values_l2
#define ELEMENT logical(2)
#include "cufc_values.inc"
#define NAME cufc_values_l4
#define ELEMENT logical(4)
#include "cufc_values.inc"
#define NAME cufc_values_l8
#define ELEMENT logical(8)
#include "cufc_values.inc"
#define NAME cufc_values_text
#define ELEMENT character(*)
#define COPY character(len(x))
#include "cufc_values.inc"

module cufc_values
  use cufc_value_calls
  use cufc_values_i1
  use cufc_values_i2
  use cufc_values_i4
  use cufc_values_i8
  use cufc_values_r4
  use cufc_values_r8
  use cufc_values_c4
  use cufc_values_c8
  use cufc_values_l1
  use cufc_values_l2
  use cufc_values_l4
  use cufc_values_l8
  use cufc_values_text
  implicit none
  private
  public :: cufc_fetch, cufc_fetch_bytes, cufc_sum, cufc_product, cufc_maxval, cufc_minval, &
            cufc_dot_product, cufc_maxloc, cufc_minloc
contains
  pure function cufc_fetch_bytes(site, x, shadow, space) result(bytes)
    character(*), intent(in) :: site
    type(*), dimension(..), intent(in), target :: x
    type(*), dimension(..), intent(in), target, optional :: shadow
    integer(4), intent(in), optional :: space
    integer(1), allocatable :: bytes(:)
    allocate(bytes(cufc_bytes_in(x)))
    call cufc_load_bytes(site, bytes, x, shadow, space)
  end function cufc_fetch_bytes

  pure function cufc_maxloc(site, x, mask, stream, shadow, space) result(location)
    character(*), intent(in) :: site
    type(*), dimension(..), intent(in), target :: x
    type(*), dimension(..), intent(in), target, optional :: mask, stream, shadow
    integer(4), intent(in), optional :: space
    integer(8), allocatable :: location(:)
    allocate(location(rank(x)))
    call cufc_reduce(site, op_max, x, mask, stream, shadow, space, location=location)
  end function cufc_maxloc

  pure function cufc_minloc(site, x, mask, stream, shadow, space) result(location)
    character(*), intent(in) :: site
    type(*), dimension(..), intent(in), target :: x
    type(*), dimension(..), intent(in), target, optional :: mask, stream, shadow
    integer(4), intent(in), optional :: space
    integer(8), allocatable :: location(:)
    allocate(location(rank(x)))
    call cufc_reduce(site, op_min, x, mask, stream, shadow, space, location=location)
  end function cufc_minloc
end module cufc_values
