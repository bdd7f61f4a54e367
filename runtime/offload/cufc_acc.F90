! What translated OpenACC and OpenMP target directives call; the C files beside this one implement
! it, and cufc/offload.h says what the same calls do in C.
!
! A directive becomes cufc_acc_begin, one call for each variable in its clauses, and cufc_acc_end.
! All are declared pure, so that pure procedures may hold directives. Data is a target, which stops
! gfortran from assuming that this call and later ones leave it alone.
#include "include/cufc/offload_actions.h"
#define ANYTHING type(*), dimension(..), intent(in), target, optional
module cufc_acc
  use cufc_host, only: cufc_argument, cufc_c_ptr, cufc_config
  use cufc_intrinsics, only: cufc_int => int
  implicit none

  integer(4), parameter :: cufc_acc_compute = CUFC_ACC_COMPUTE, cufc_acc_openmp = CUFC_ACC_OPENMP, &
    cufc_acc_host_version = CUFC_ACC_HOST_VERSION
  integer(4), parameter :: cufc_acc_task_queue = CUFC_ACC_TASK_QUEUE, cufc_acc_task_priority = CUFC_ACC_TASK_PRIORITY
  integer(4), parameter :: cufc_acc_enter_queue = CUFC_ACC_ENTER_QUEUE, cufc_acc_exit_queue = CUFC_ACC_EXIT_QUEUE
  integer(4), parameter :: cufc_acc_map = 0, cufc_acc_enter = 1, cufc_acc_exit = 2, cufc_acc_update = 3
  integer(4), parameter :: cufc_acc_none = 0, cufc_acc_in = CUFC_ACC_IN, &
    cufc_acc_out = CUFC_ACC_OUT, cufc_acc_present = CUFC_ACC_PRESENT, &
    cufc_acc_optional = CUFC_ACC_OPTIONAL, cufc_acc_finalize = CUFC_ACC_FINALIZE, &
    cufc_acc_deep = CUFC_ACC_DEEP, cufc_acc_zero = CUFC_ACC_ZERO, &
    cufc_acc_always = CUFC_ACC_ALWAYS, cufc_acc_enclosed = CUFC_ACC_ENCLOSED, &
    cufc_acc_private = CUFC_ACC_PRIVATE
  integer(4), parameter :: cufc_acc_gpu = CUFC_ACC_DEVICE_NVIDIA, &
    cufc_acc_host = CUFC_ACC_DEVICE_HOST, cufc_acc_current = CUFC_ACC_DEVICE_CURRENT

  ! A local variable of this type ends the data region of `!$acc declare` with its procedure.
  type :: cufc_acc_scope
    logical(4) :: is_open = .false.
  contains
    final :: cufc_acc_leave_scope
  end type cufc_acc_scope

  ! One of this type takes another local variable off the device when their scope ends.
  type :: cufc_acc_local
    integer(8) :: range(2) = 0
  contains
    final :: cufc_acc_end_local
  end type cufc_acc_local

  interface
    pure subroutine cufc_acc_note_local(range, data)
      integer(8), intent(out) :: range(2)
      ANYTHING :: data
    end subroutine cufc_acc_note_local

    pure subroutine cufc_acc_forget_local(range)
      integer(8), intent(inout) :: range(2)
    end subroutine cufc_acc_forget_local

    pure subroutine cufc_acc_begin(site, kind, async, condition, device)
      character(*), intent(in) :: site
      integer(4), intent(in), optional :: kind
      type(*), dimension(..), intent(in), optional :: async, device
      logical(4), intent(in), optional :: condition
    end subroutine cufc_acc_begin

    pure subroutine cufc_acc_end()
    end subroutine cufc_acc_end

    ! Whether the innermost directive acts on a GPU.
    pure logical(4) function cufc_acc_offloads()
    end function cufc_acc_offloads

    ! Whether a logical or an integer of any kind is true.
    pure logical(4) function cufc_acc_holds(condition)
      type(*), dimension(..), intent(in) :: condition
    end function cufc_acc_holds

    ! `array` is the array of which `data` is a section. A common block runs from
    ! `data` to `last`. With a layout, the components of the objects go too.
    pure subroutine cufc_acc_data(verb, name, data, actions, array, last, layout)
      integer(4), value :: verb, actions
      character(*), intent(in) :: name
      ANYTHING :: data, array, last
      integer(8), intent(in), optional :: layout(*)
    end subroutine cufc_acc_data

    pure subroutine cufc_acc_declare(name, data, actions, last)
      character(*), intent(in) :: name
      ANYTHING :: data, last
      integer(4), value :: actions
    end subroutine cufc_acc_declare

    ! If both are on the device, the object's copy then points at its component's. It stops doing
    ! so for cufc_acc_exit.
    pure subroutine cufc_acc_attach(object, component, verb, actions)
      ANYTHING :: object, component
      integer(4), value :: verb, actions
    end subroutine cufc_acc_attach

    ! The host, or else the queue `async`, waits for one queue or for all.
    pure subroutine cufc_acc_wait(site, queue, async, device)
      character(*), intent(in) :: site
      type(*), dimension(..), intent(in), optional :: queue, async, device
    end subroutine cufc_acc_wait

#define OF_INTEGERS(name, ...) \
  pure subroutine cufc_openacc_##name(__VA_ARGS__); integer(4), value :: __VA_ARGS__; end subroutine
    OF_INTEGERS(init, devicetype)
    OF_INTEGERS(init_device, devicenum, devicetype)
    OF_INTEGERS(shutdown, devicetype)
    OF_INTEGERS(shutdown_device, devicenum, devicetype)
    OF_INTEGERS(set_device_type, devicetype)
    OF_INTEGERS(set_device_num, devicenum, devicetype)
    OF_INTEGERS(set_default_async, async)

    pure function cufc_acc_use_device(name, data, actions) result(address)
      import
      character(*), intent(in) :: name
      ANYTHING :: data
      integer(4), value :: actions
      type(cufc_c_ptr) :: address
    end function cufc_acc_use_device

    ! The device's address for the one in a C pointer.
    pure integer(8) function cufc_acc_device_pointer(pointer)
      type(*), dimension(..), intent(in) :: pointer
    end function cufc_acc_device_pointer

    ! `box` is a structure of one pointer, to the data. It is moved to the device's copy.
    pure subroutine cufc_acc_repoint(name, data, actions, box)
      character(*), intent(in) :: name
      ANYTHING :: data
      integer(4), value :: actions
      type(*), dimension(..), intent(inout), target :: box
    end subroutine cufc_acc_repoint

    ! These turn an argument that describes host data into one for the device's copy.
    pure subroutine cufc_acc_use(name, argument, rank, bytes, actions)
      import
      character(*), intent(in) :: name
      type(cufc_argument), intent(inout) :: argument
      integer(4), value :: rank, actions
      integer(8), value :: bytes
    end subroutine cufc_acc_use

    ! Completes those of them that were not present.
    pure subroutine cufc_acc_copy_absent()
    end subroutine cufc_acc_copy_absent

    pure subroutine cufc_acc_export(name, argument, rank, bytes, actions)
      import
      character(*), intent(in) :: name
      type(cufc_argument), intent(inout) :: argument
      integer(4), value :: rank, actions
      integer(8), value :: bytes
    end subroutine cufc_acc_export

    pure subroutine cufc_acc_check_outside(name, scalar, array, rank, bytes)
      import
      character(*), intent(in) :: name
      type(cufc_argument), intent(in) :: scalar
      type(cufc_argument), intent(inout) :: array
      integer(4), value :: rank
      integer(8), value :: bytes
    end subroutine cufc_acc_check_outside

    ! Stops if the region has changed the device's copy of a scalar that it took by value.
    pure subroutine cufc_acc_check_unchanged(name, scalar, bytes)
      import
      character(*), intent(in) :: name
      type(cufc_argument), intent(inout) :: scalar
      integer(8), value :: bytes
    end subroutine cufc_acc_check_unchanged

    ! Promises that the routines which the region calls change no declared variable.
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

  pure subroutine cufc_acc_end_local(local)
    type(cufc_acc_local), intent(inout) :: local
    call cufc_acc_forget_local(local%range)
  end subroutine cufc_acc_end_local
end module cufc_acc
