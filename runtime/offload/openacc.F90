! The OpenACC runtime routines. Each is a generic name over a procedure of cufc's own, so that
! none can be confused with libgomp's when a program is linked.
#include "offload/actions.h"
module openacc
  use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
  use cufc_types, only: c_devptr
  use cufc_acc
  implicit none
  private

  integer, parameter, public :: openacc_version = 201711
  integer, parameter, public :: acc_device_kind = 4, acc_handle_kind = 4, acc_device_property = 4, &
    acc_device_property_kind = 4
  integer(4), parameter, public :: acc_device_none = CUFC_ACC_DEVICE_NONE, acc_device_default = 1, &
    acc_device_host = CUFC_ACC_DEVICE_HOST, acc_device_not_host = 3, &
    acc_device_nvidia = CUFC_ACC_DEVICE_NVIDIA, acc_device_current = 10
  integer(4), parameter, public :: acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3
  integer(4), parameter, public :: acc_property_memory = 1, acc_property_free_memory = 2, &
    acc_property_name = 65537, acc_property_vendor = 65538, acc_property_driver = 65539

  public :: c_devptr

! A public generic name for the external procedure whose interface follows.
#define ROUTINE(name) public :: acc_##name; interface acc_##name
  ROUTINE(get_num_devices)
    integer(4) function cufc_acc_get_num_devices(devicetype)
      integer(4), value :: devicetype
    end function
  end interface
  ROUTINE(get_device_num)
    integer(4) function cufc_acc_get_device_num(devicetype)
      integer(4), value :: devicetype
    end function
  end interface
  ROUTINE(set_device_num)
    subroutine cufc_acc_set_device_num(devicenum, devicetype)
      integer(4), value :: devicenum, devicetype
    end subroutine
  end interface

  ROUTINE(set_device_type)
    subroutine cufc_acc_set_device_type(devicetype)
      integer(4), value :: devicetype
    end subroutine
  end interface
  ROUTINE(clear_freelists)
    subroutine cufc_acc_clear_freelists()
    end subroutine
  end interface
  ROUTINE(get_default_async)
    integer(4) function cufc_acc_get_default_async()
    end function
  end interface

#define ANYTHING type(*), dimension(..), target, intent(in)
  ROUTINE(async_test)
    logical(4) function cufc_acc_async_test(arg)
      ANYTHING :: arg
    end function
  end interface
  ROUTINE(async_test_all)
    logical(4) function cufc_acc_async_test_all()
    end function
  end interface
  ROUTINE(get_cuda_stream)
    integer(8) function cufc_acc_get_cuda_stream(async)
      ANYTHING :: async
    end function
  end interface
  ROUTINE(set_cuda_stream)
    subroutine cufc_acc_set_cuda_stream(async, stream)
      ANYTHING :: async, stream
    end subroutine
  end interface
  ROUTINE(is_present)
    logical(4) function cufc_acc_is_present(a, len)
      ANYTHING :: a
      ANYTHING, optional :: len
    end function
  end interface
  ROUTINE(deviceptr)
    type(c_devptr) function cufc_acc_deviceptr(a)
      import
      ANYTHING :: a
    end function
  end interface
  ROUTINE(hostptr)
    type(c_ptr) function cufc_acc_hostptr(p)
      import
      ANYTHING :: p
    end function
  end interface
  ROUTINE(malloc)
    type(c_devptr) function cufc_acc_malloc(bytes)
      import
      ANYTHING :: bytes
    end function
  end interface
  ROUTINE(free)
    subroutine cufc_acc_free(p)
      ANYTHING :: p
    end subroutine
  end interface
  ROUTINE(map_data)
    subroutine cufc_acc_map_data(a, d, bytes)
      ANYTHING :: a, d, bytes
      !dir$ ignore_tkr (d) d
    end subroutine
  end interface
  ROUTINE(unmap_data)
    subroutine cufc_acc_unmap_data(a)
      ANYTHING :: a
    end subroutine
  end interface

#define MEMCPY(name) ROUTINE(name); subroutine cufc_acc_##name(dest, src, bytes); \
  type(*), dimension(..), target :: dest; ANYTHING :: src, bytes
  MEMCPY(memcpy_to_device)
      !dir$ ignore_tkr (d) dest
    end subroutine
  end interface
  MEMCPY(memcpy_from_device)
      !dir$ ignore_tkr (d) src
    end subroutine
  end interface
  MEMCPY(memcpy_device)
      !dir$ ignore_tkr (d) dest, (d) src
    end subroutine
  end interface

  interface
    subroutine cufc_acc_device_name(number, name)
      integer(4), value :: number
      character(*), intent(out) :: name
    end subroutine
    type(c_ptr) function cufc_acc_start(a)
      import
      ANYTHING :: a
    end function
    integer(8) function cufc_acc_count(n)
      ANYTHING :: n
    end function
    integer(8) function cufc_acc_memory(is_free)
      logical(4), value :: is_free
    end function
  end interface

#define ALIAS(name, procedure_name) ROUTINE(name); procedure procedure_name; end interface
#define OWN(name) ALIAS(name, do_##name)
#define DATA_ROUTINES(name) OWN(name); OWN(name##_async)
  OWN(get_device_type)
  OWN(get_property)
  OWN(get_property_string)
  ALIAS(init, cufc_acc_init)
  ALIAS(shutdown, cufc_acc_shutdown)
  ALIAS(set_default_async, cufc_acc_set_default_async)
  ALIAS(set_device, cufc_acc_set_device_type)
  ALIAS(get_device, do_get_device_type)
  ROUTINE(on_device)
    module procedure on_host, on_device
  end interface
  OWN(wait)
  OWN(wait_async)
  OWN(wait_all)
  OWN(wait_all_async)
  DATA_ROUTINES(copyin)
  DATA_ROUTINES(create)
  DATA_ROUTINES(copyout)
  DATA_ROUTINES(copyout_finalize)
  DATA_ROUTINES(delete)
  DATA_ROUTINES(delete_finalize)
  DATA_ROUTINES(update_device)
  DATA_ROUTINES(update_self)
  ALIAS(pcopyin, do_copyin)
  ALIAS(present_or_copyin, do_copyin)
  ALIAS(pcreate, do_create)
  ALIAS(present_or_create, do_create)
  ALIAS(update_host, do_update_self)
  ALIAS(async_wait, do_wait)
  ALIAS(async_wait_all, do_wait_all)
contains
  integer(4) function do_get_device_type()
    do_get_device_type = acc_device_none
    if (cufc_acc_get_num_devices(acc_device_nvidia) > 0) do_get_device_type = acc_device_nvidia
  end function do_get_device_type

  integer(8) function do_get_property(devicenum, devicetype, property)
    integer(4), value :: devicenum, devicetype, property
    integer(4) :: previous
    do_get_property = 0
    if (devicetype == acc_device_host .or. property > acc_property_free_memory) return
    previous = cufc_acc_get_device_num(acc_device_nvidia)
    if (devicetype /= acc_device_current) call cufc_acc_set_device_num(devicenum, devicetype)
    do_get_property = cufc_acc_memory(logical(property == acc_property_free_memory, 4))
    call cufc_acc_set_device_num(previous, acc_device_nvidia)
  end function do_get_property

  subroutine do_get_property_string(devicenum, devicetype, property, string)
    integer(4), value :: devicenum, devicetype, property
    character(*), intent(out) :: string
    string = ''
    if (devicetype == acc_device_host) return
    if (devicetype == acc_device_current) devicenum = cufc_acc_get_device_num(acc_device_nvidia)
    if (property == acc_property_name) call cufc_acc_device_name(devicenum, string)
    if (property == acc_property_vendor) string = 'NVIDIA'
    if (property == acc_property_driver) string = 'CUDA'
  end subroutine do_get_property_string

  logical(4) function on_host(devicetype)
    integer(4), value :: devicetype
    on_host = devicetype == acc_device_host
  end function on_host

  attributes(device) pure logical(4) function on_device(devicetype)
    integer(4), value :: devicetype
    on_device = devicetype /= acc_device_host .and. devicetype /= acc_device_none
  end function on_device

  subroutine do_wait(arg)
    ANYTHING :: arg
    call cufc_acc_wait('acc_wait', arg)
  end subroutine do_wait

  subroutine do_wait_async(arg, async)
    ANYTHING :: arg, async
    call cufc_acc_wait('acc_wait_async', arg, async)
  end subroutine do_wait_async

  subroutine do_wait_all()
    call cufc_acc_wait('acc_wait_all')
  end subroutine do_wait_all

  subroutine do_wait_all_async(async)
    ANYTHING :: async
    call cufc_acc_wait('acc_wait_all_async', async=async)
  end subroutine do_wait_all_async

  ! Applies a clause to `a`, or to `len` bytes from its start.
  subroutine apply(routine, clause, actions, a, len, async)
    character(*), intent(in) :: routine
    procedure(cufc_acc_clause) :: clause
    integer(4), intent(in) :: actions
    type(*), dimension(..), target :: a
    ANYTHING, optional :: len, async
    integer(1), pointer :: bytes(:)
    call cufc_acc_begin(routine, async=async)
    if (present(len)) then
      call c_f_pointer(cufc_acc_start(a), bytes, [cufc_acc_count(len)])
      call clause('the argument', bytes, actions)
    else
      call clause('the argument', a, actions)
    end if
    call cufc_acc_end()
  end subroutine apply

! The asynchronous form takes (a, async) or (a, len, async).
#define DEFINE(name, clause, actions) \
  subroutine do_##name(a, len); type(*), dimension(..), target :: a; ANYTHING, optional :: len; \
    call apply('acc_' // #name, clause, actions, a, len); \
  end subroutine; \
  subroutine do_##name##_async(a, len, async); type(*), dimension(..), target :: a; \
    ANYTHING, optional :: len, async; \
    if (present(async)) call apply('acc_' // #name, clause, actions, a, len, async); \
    if (.not. present(async)) call apply('acc_' // #name, clause, actions, a, async=len); \
  end subroutine

  DEFINE(copyin, cufc_acc_enter, cufc_acc_in)
  DEFINE(create, cufc_acc_enter, cufc_acc_none)
  DEFINE(copyout, cufc_acc_exit, cufc_acc_out + cufc_acc_optional)
  DEFINE(copyout_finalize, cufc_acc_exit, cufc_acc_out + cufc_acc_optional + cufc_acc_finalize)
  DEFINE(delete, cufc_acc_exit, cufc_acc_optional)
  DEFINE(delete_finalize, cufc_acc_exit, cufc_acc_optional + cufc_acc_finalize)
  DEFINE(update_device, cufc_acc_update, cufc_acc_in + cufc_acc_present)
  DEFINE(update_self, cufc_acc_update, cufc_acc_out + cufc_acc_present)
end module openacc

! The name that PGI's programs know it by.
module accel_lib
  use openacc
end module accel_lib
