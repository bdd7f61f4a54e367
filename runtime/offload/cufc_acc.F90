! What translated OpenACC directives call; the C files beside this one implement it.
!
! A directive becomes cufc_acc_begin, one call for each variable in its clauses, and cufc_acc_end.
! All are declared pure, so that pure procedures may hold directives. Data is a target, which stops
! gfortran from assuming that this call and later ones leave it alone.
#include "offload/actions.h"
module cufc_acc
  use cufc_host, only: cufc_argument, cufc_c_ptr, cufc_config
  use cufc_intrinsics, only: cufc_logical => logical
  implicit none

  integer(4), parameter :: cufc_acc_none = 0, cufc_acc_in = CUFC_ACC_IN, &
    cufc_acc_out = CUFC_ACC_OUT, cufc_acc_present = CUFC_ACC_PRESENT, &
    cufc_acc_optional = CUFC_ACC_OPTIONAL, cufc_acc_finalize = CUFC_ACC_FINALIZE, &
    cufc_acc_deep = CUFC_ACC_DEEP, cufc_acc_zero = CUFC_ACC_ZERO
  integer(4), parameter :: cufc_acc_gpu = CUFC_ACC_DEVICE_NVIDIA

  ! A local variable of this type ends the data region of `!$acc declare` with its procedure.
  type :: cufc_acc_scope
    logical(4) :: is_open = .false.
  contains
    final :: cufc_acc_leave_scope
  end type cufc_acc_scope

! Each clause is spelt out, since gfortran forgets the assumed ranks of a `procedure(interface)`.
! `array` is the assumed-size array of which `data` is a section.
#define CLAUSE(procedure_name) \
  pure subroutine procedure_name(name, data, actions, array); \
    character(*), intent(in) :: name; \
    type(*), dimension(..), intent(in), target, optional :: data, array; \
    integer(4), intent(in), optional :: actions; \
  end subroutine

  abstract interface
    CLAUSE(cufc_acc_clause)
  end interface

  interface
    CLAUSE(cufc_acc_map)
    CLAUSE(cufc_acc_enter)
    CLAUSE(cufc_acc_exit)
    CLAUSE(cufc_acc_update)
    CLAUSE(cufc_acc_declare)

    pure subroutine cufc_acc_begin(site, compute, async, condition)
      character(*), intent(in) :: site
      logical(4), intent(in), optional :: compute
      type(*), dimension(..), intent(in), optional :: async
      logical(4), intent(in), optional :: condition
    end subroutine cufc_acc_begin

    pure subroutine cufc_acc_end()
    end subroutine cufc_acc_end

    ! Whether the innermost directive's `if` clause holds.
    pure logical(4) function cufc_acc_offloads()
    end function cufc_acc_offloads

    ! The host, or else the queue `async`, waits for one queue or for all.
    pure subroutine cufc_acc_wait(site, queue, async)
      character(*), intent(in) :: site
      type(*), dimension(..), intent(in), optional :: queue, async
    end subroutine cufc_acc_wait

    ! If both are on the device, the object's copy then points at its component's.
    pure subroutine cufc_acc_attach(object, component)
      type(*), dimension(..), intent(in), target, optional :: object, component
    end subroutine cufc_acc_attach

    pure subroutine cufc_acc_detach(object, component)
      type(*), dimension(..), intent(in), target, optional :: object, component
    end subroutine cufc_acc_detach

    pure subroutine cufc_acc_choose_device(number)
      type(*), dimension(..), intent(in) :: number
    end subroutine cufc_acc_choose_device

    pure subroutine cufc_acc_set_default_async(async)
      type(*), dimension(..), intent(in) :: async
    end subroutine cufc_acc_set_default_async

    pure subroutine cufc_acc_init(devicetype)
      integer(4), value :: devicetype
    end subroutine cufc_acc_init

    pure subroutine cufc_acc_shutdown(devicetype)
      integer(4), value :: devicetype
    end subroutine cufc_acc_shutdown

    ! Adds an innermost axis, for the lanes of a team, to a loop of `depth` levels. `trips` are the
    ! iterations of its vector loops, or negative where they are not known.
    pure function cufc_acc_use_device(name, data, actions) result(address)
      import
      character(*), intent(in) :: name
      type(*), dimension(..), intent(in), target, optional :: data
      integer(4), intent(in) :: actions
      type(cufc_c_ptr) :: address
    end function cufc_acc_use_device

    ! These turn an argument that describes host data into one for the device's copy.
    pure subroutine cufc_acc_use(name, argument, rank, bytes, actions)
      import
      character(*), intent(in) :: name
      type(cufc_argument), intent(inout) :: argument
      integer(4), value :: rank, actions
      integer(8), value :: bytes
    end subroutine cufc_acc_use

    pure subroutine cufc_acc_check_outside(name, scalar, array, rank, bytes)
      import
      character(*), intent(in) :: name
      type(cufc_argument), intent(in) :: scalar
      type(cufc_argument), intent(inout) :: array
      integer(4), value :: rank
      integer(8), value :: bytes
    end subroutine cufc_acc_check_outside

    pure subroutine cufc_acc_export(argument, rank, bytes)
      import
      type(cufc_argument), intent(inout) :: argument
      integer(4), value :: rank
      integer(8), value :: bytes
    end subroutine cufc_acc_export

    ! Promises that the routines which the region calls change no variable of `!$acc declare`.
    pure subroutine cufc_acc_routines_only_read()
    end subroutine cufc_acc_routines_only_read

    ! Until the region ends, a scalar that is present stands for the device's copy.
    pure subroutine cufc_acc_borrow(scalar, bytes, actions)
      import
      type(cufc_argument), intent(inout) :: scalar
      integer(8), value :: bytes
      integer(4), value :: actions
    end subroutine cufc_acc_borrow
  end interface
contains
  pure subroutine cufc_acc_leave_scope(scope)
    type(cufc_acc_scope), intent(inout) :: scope
    if (scope%is_open) call cufc_acc_end()
  end subroutine cufc_acc_leave_scope
end module cufc_acc
