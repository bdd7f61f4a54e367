! The OpenACC runtime routines. Each is a generic name over a procedure of cufc's own, whose
! arguments may have any type and kind where programs differ in what they pass.
#include "include/cufc/offload_actions.h"
module openacc
  use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
  use cufc_types, only: c_devptr
  use cufc_acc
  implicit none
  private

  integer, parameter, public :: openacc_version = 202211
  ! Programs keep a CUDA stream in a handle, as they may with nvfortran.
  integer, parameter, public :: acc_device_kind = 4, acc_handle_kind = 8, acc_device_property = 4, &
    acc_device_property_kind = 4
  integer(4), parameter, public :: acc_device_none = CUFC_ACC_DEVICE_NONE, &
    acc_device_default = CUFC_ACC_DEVICE_DEFAULT, acc_device_host = CUFC_ACC_DEVICE_HOST, &
    acc_device_not_host = CUFC_ACC_DEVICE_NOT_HOST, acc_device_nvidia = CUFC_ACC_DEVICE_NVIDIA, &
    acc_device_current = CUFC_ACC_DEVICE_CURRENT
  integer(acc_handle_kind), parameter, public :: acc_async_noval = CUFC_ACC_DEFAULT_QUEUE, &
    acc_async_sync = CUFC_ACC_NO_QUEUE, acc_async_default = CUFC_ACC_FIRST_DEFAULT
  integer(4), parameter, public :: acc_property_memory = CUFC_ACC_PROPERTY_MEMORY, &
    acc_property_free_memory = CUFC_ACC_PROPERTY_FREE_MEMORY, &
    acc_property_shared_memory_support = CUFC_ACC_PROPERTY_SHARED_MEMORY_SUPPORT, &
    acc_property_name = CUFC_ACC_PROPERTY_NAME, acc_property_vendor = CUFC_ACC_PROPERTY_VENDOR, &
    acc_property_driver = CUFC_ACC_PROPERTY_DRIVER

  public :: c_devptr

#define ANYTHING type(*), dimension(..), target, intent(in)
#define VARIABLE type(*), dimension(..), target
#define INT(x) int(cufc_acc_count(x), 4)

! The routines as C has them, with addresses as integers.
#define INTS integer(4), value ::
#define LONGS integer(8), value ::
#define C_FUNCTION(result, heading, ...) result function cufc_openacc_##heading; __VA_ARGS__; end
#define C_SUBROUTINE(heading, ...) subroutine cufc_openacc_##heading; __VA_ARGS__; end
#define C_INQUIRY(result, name) result function cufc_openacc_##name(); end
  interface
    C_FUNCTION(integer(4), get_num_devices(devicetype), INTS devicetype)
    C_FUNCTION(integer(4), get_device_num(devicetype), INTS devicetype)
    C_FUNCTION(integer(8), get_property(devicenum, devicetype, property), INTS devicenum, devicetype, property)
    C_FUNCTION(logical(4), async_test_device(queue, device), INTS queue, device)
    C_FUNCTION(integer(8), get_cuda_stream(queue), INTS queue)
    C_FUNCTION(integer(4), set_cuda_stream(queue, stream), INTS queue; LONGS stream)
    C_FUNCTION(logical(4), is_present(host, bytes), LONGS host, bytes)
    C_FUNCTION(integer(8), deviceptr(host), LONGS host)
    C_FUNCTION(integer(8), hostptr(device), LONGS device)
    C_FUNCTION(integer(8), malloc(bytes), LONGS bytes)
    C_SUBROUTINE(free(device), LONGS device)
    C_SUBROUTINE(map_data(host, device, bytes), LONGS host, device, bytes)
    C_SUBROUTINE(unmap_data(host), LONGS host)
    C_SUBROUTINE(memcpy_to_device_async(to, from, bytes, queue), LONGS to, from, bytes; INTS queue)
    C_SUBROUTINE(memcpy_from_device_async(to, from, bytes, queue), LONGS to, from, bytes; INTS queue)
    C_SUBROUTINE(memcpy_device_async(to, from, bytes, queue), LONGS to, from, bytes; INTS queue)
    C_SUBROUTINE(memcpy_d2d_async(to, from, bytes, to_device, from_device, queue), LONGS to, from, bytes; INTS to_device, from_device, queue)
    C_INQUIRY(integer(4), get_device_type)
    C_INQUIRY(integer(4), get_default_async)
    C_INQUIRY(logical(4), async_test_all)
    C_INQUIRY(integer(8), get_memory)
    C_INQUIRY(integer(8), get_free_memory)
    subroutine cufc_openacc_clear_freelists(); end
    subroutine cufc_openacc_present_dump(); end
    integer(4) function cufc_openacc_wait_any_device(count, queues, device)
      integer(4), value :: count, device
      integer(4), intent(in) :: queues(*)
    end function
    subroutine cufc_acc_property_string(devicenum, devicetype, property, string)
      integer(4), intent(in) :: devicenum, devicetype, property
      character(*), intent(out) :: string
    end subroutine

    ! The start and the bytes of data, an integer of any kind, and an address on the device.
    integer(8) function cufc_acc_start(a); ANYTHING :: a; end
    integer(8) function cufc_acc_size(a, len); ANYTHING :: a; ANYTHING, optional :: len; end
    integer(8) function cufc_acc_count(n); ANYTHING :: n; end
    integer(8) function cufc_acc_address(p); ANYTHING :: p; end
  end interface

#define ALIAS(name, ...) public :: acc_##name; interface acc_##name; procedure __VA_ARGS__; end interface
#define AS_IN_C(name) ALIAS(name, cufc_openacc_##name)
#define OWN(name) ALIAS(name, do_##name)
#define WITH_ASYNC(name) OWN(name); OWN(name##_async)
  AS_IN_C(get_num_devices)
  AS_IN_C(get_device_type)
  AS_IN_C(set_device_type)
  AS_IN_C(get_device_num)
  AS_IN_C(set_device_num)
  AS_IN_C(get_property)
  AS_IN_C(get_memory)
  AS_IN_C(get_free_memory)
  AS_IN_C(init)
  AS_IN_C(init_device)
  AS_IN_C(shutdown)
  AS_IN_C(shutdown_device)
  AS_IN_C(clear_freelists)
  AS_IN_C(present_dump)
  AS_IN_C(get_default_async)
  AS_IN_C(async_test_all)
  ALIAS(get_property_string, cufc_acc_property_string)
  ALIAS(set_device, cufc_openacc_set_device_type)
  ALIAS(get_device, cufc_openacc_get_device_type)
  ALIAS(on_device, on_host, on_device)

  OWN(set_default_async)
  OWN(get_cuda_stream)
  OWN(set_cuda_stream)
  OWN(async_test)
  ALIAS(async_test_device, do_async_test)
  OWN(async_test_all_device)
  WITH_ASYNC(wait)
  WITH_ASYNC(wait_all)
  OWN(wait_any)
  ALIAS(wait_device, do_wait)
  ALIAS(wait_device_async, do_wait_async)
  ALIAS(wait_all_device, do_wait_all)
  ALIAS(wait_all_device_async, do_wait_all_async)
  ALIAS(wait_any_device, do_wait_any)
  ALIAS(async_wait, do_wait)
  ALIAS(async_wait_all, do_wait_all)

  WITH_ASYNC(copyin)
  WITH_ASYNC(create)
  WITH_ASYNC(copyout)
  WITH_ASYNC(copyout_finalize)
  WITH_ASYNC(delete)
  WITH_ASYNC(delete_finalize)
  WITH_ASYNC(update_device)
  WITH_ASYNC(update_self)
  ALIAS(pcopyin, do_copyin)
  ALIAS(present_or_copyin, do_copyin)
  ALIAS(pcreate, do_create)
  ALIAS(present_or_create, do_create)
  ALIAS(update_host, do_update_self)
  ALIAS(updatein, do_update_device)
  ALIAS(updateout, do_update_self)

  OWN(is_present)
  OWN(deviceptr)
  OWN(hostptr)
  OWN(malloc)
  public :: cufc_acc_malloc, cufc_acc_deviceptr
  OWN(free)
  OWN(map_data)
  OWN(unmap_data)
#define ONE_FOR_BOTH(name) OWN(name); ALIAS(name##_async, do_##name)
  ONE_FOR_BOTH(attach)
  ONE_FOR_BOTH(detach)
  ONE_FOR_BOTH(detach_finalize)
  ONE_FOR_BOTH(memcpy_to_device)
  ONE_FOR_BOTH(memcpy_from_device)
  ONE_FOR_BOTH(memcpy_device)
  ONE_FOR_BOTH(memcpy_d2d)
contains
  pure logical(4) function on_host(devicetype)
    integer(4), value :: devicetype
    on_host = devicetype == acc_device_host
  end function on_host

  attributes(device) pure logical(4) function on_device(devicetype)
    integer(4), value :: devicetype
    on_device = devicetype /= acc_device_host .and. devicetype /= acc_device_none
  end function on_device

  integer(4) function integer_or(given, absent)
    ANYTHING, optional :: given
    integer(4), value :: absent
    integer_or = absent
    if (present(given)) integer_or = INT(given)
  end function integer_or

  ! ---- Queues ----

  subroutine do_set_default_async(async)
    ANYTHING :: async
    call cufc_openacc_set_default_async(INT(async))
  end subroutine

  integer(8) function do_get_cuda_stream(async)
    ANYTHING :: async
    do_get_cuda_stream = cufc_openacc_get_cuda_stream(INT(async))
  end function

  subroutine do_set_cuda_stream(async, stream)
    ANYTHING :: async, stream
    if (cufc_openacc_set_cuda_stream(INT(async), cufc_acc_address(stream)) /= 0) continue
  end subroutine

  logical(4) function do_async_test(arg, dev_num)
    ANYTHING :: arg
    ANYTHING, optional :: dev_num
    do_async_test = cufc_openacc_async_test_device(INT(arg), integer_or(dev_num, CUFC_ACC_DEFAULT_DEVICE))
  end function

  logical(4) function do_async_test_all_device(dev_num)
    ANYTHING :: dev_num
    do_async_test_all_device = cufc_openacc_async_test_device(CUFC_ACC_ALL_QUEUES, INT(dev_num))
  end function

  subroutine do_wait(arg, dev_num)
    ANYTHING :: arg
    ANYTHING, optional :: dev_num
    call cufc_acc_wait('acc_wait', arg, device=dev_num)
  end subroutine

  subroutine do_wait_async(arg, async, dev_num)
    ANYTHING :: arg, async
    ANYTHING, optional :: dev_num
    call cufc_acc_wait('acc_wait_async', arg, async, dev_num)
  end subroutine

  subroutine do_wait_all(dev_num)
    ANYTHING, optional :: dev_num
    call cufc_acc_wait('acc_wait_all', device=dev_num)
  end subroutine

  subroutine do_wait_all_async(async, dev_num)
    ANYTHING :: async
    ANYTHING, optional :: dev_num
    call cufc_acc_wait('acc_wait_all_async', async=async, device=dev_num)
  end subroutine

  ! Fortran counts the positions from 1.
  integer(4) function do_wait_any(count, wait_arg, dev_num)
    ANYTHING :: count
    integer(acc_handle_kind), intent(in) :: wait_arg(:)
    ANYTHING, optional :: dev_num
    do_wait_any = cufc_openacc_wait_any_device(INT(count), int(wait_arg, 4), &
      integer_or(dev_num, CUFC_ACC_DEFAULT_DEVICE))
    if (do_wait_any >= 0) do_wait_any = do_wait_any + 1
  end function

  ! ---- Data ----

  ! Applies a clause to `a`, or to `len` bytes from its start.
  subroutine apply(routine, verb, actions, a, len, async)
    character(*), intent(in) :: routine
    integer(4), intent(in) :: verb, actions
    VARIABLE :: a
    ANYTHING, optional :: len, async
    integer(1), pointer :: bytes(:)
    type(c_ptr) :: start
    call cufc_acc_begin(routine, async=async)
    if (present(len)) then
      call c_f_pointer(transfer(cufc_acc_start(a), start), bytes, [cufc_acc_count(len)])
      call cufc_acc_data(verb, 'the argument', bytes, actions)
    else
      call cufc_acc_data(verb, 'the argument', a, actions)
    end if
    call cufc_acc_end()
  end subroutine apply

! The asynchronous form takes (a, async) or (a, len, async).
#define CLAUSE(name, verb, actions) \
  subroutine do_##name(a, len); VARIABLE :: a; ANYTHING, optional :: len; \
    call apply('acc_' // #name, verb, actions, a, len); \
  end subroutine; \
  subroutine do_##name##_async(a, len, async); VARIABLE :: a; ANYTHING, optional :: len, async; \
    if (present(async)) call apply('acc_' // #name, verb, actions, a, len, async); \
    if (.not. present(async)) call apply('acc_' // #name, verb, actions, a, async=len); \
  end subroutine

  CLAUSE(copyin, cufc_acc_enter, cufc_acc_in)
  CLAUSE(create, cufc_acc_enter, cufc_acc_none)
  CLAUSE(copyout, cufc_acc_exit, cufc_acc_out + cufc_acc_optional)
  CLAUSE(copyout_finalize, cufc_acc_exit, cufc_acc_out + cufc_acc_optional + cufc_acc_finalize)
  CLAUSE(delete, cufc_acc_exit, cufc_acc_optional)
  CLAUSE(delete_finalize, cufc_acc_exit, cufc_acc_optional + cufc_acc_finalize)
  CLAUSE(update_device, cufc_acc_update, cufc_acc_in + cufc_acc_present)
  CLAUSE(update_self, cufc_acc_update, cufc_acc_out + cufc_acc_present)

! The translator adds the object where the pointer is a component. Any other needs no attaching,
! since a region looks its target up.
#define ATTACHMENT(name, verb, actions) \
  subroutine do_##name(ptr, async, object); ANYTHING, optional :: ptr, async, object; \
    call cufc_acc_begin('acc_' // #name, async=async); \
    call cufc_acc_attach(object, ptr, verb, actions); \
    call cufc_acc_end(); \
  end subroutine

  ATTACHMENT(attach, cufc_acc_enter, cufc_acc_none)
  ATTACHMENT(detach, cufc_acc_exit, cufc_acc_none)
  ATTACHMENT(detach_finalize, cufc_acc_exit, cufc_acc_finalize)

  ! ---- Addresses ----

  logical(4) function do_is_present(a, len)
    ANYTHING :: a
    ANYTHING, optional :: len
    do_is_present = cufc_openacc_is_present(cufc_acc_start(a), cufc_acc_size(a, len))
  end function

  type(c_devptr) function do_deviceptr(a) result(address)
    ANYTHING :: a
    address = transfer(cufc_openacc_deviceptr(cufc_acc_start(a)), address)
  end function

  type(c_ptr) function do_hostptr(p) result(address)
    ANYTHING :: p
    address = transfer(cufc_openacc_hostptr(cufc_acc_address(p)), address)
  end function

  type(c_devptr) function do_malloc(bytes) result(address)
    ANYTHING :: bytes
    address = transfer(cufc_openacc_malloc(cufc_acc_count(bytes)), address)
  end function

  ! NVIDIA's routines give a c_devptr, and the standard's a c_ptr. The translator calls these where
  ! the program expects that.
  type(c_ptr) function cufc_acc_malloc(bytes) result(address)
    ANYTHING :: bytes
    address = transfer(do_malloc(bytes), address)
  end function

  type(c_ptr) function cufc_acc_deviceptr(a) result(address)
    ANYTHING :: a
    address = transfer(do_deviceptr(a), address)
  end function

  subroutine do_free(p)
    ANYTHING :: p
    call cufc_openacc_free(cufc_acc_address(p))
  end subroutine

  subroutine do_map_data(a, d, bytes)
    ANYTHING :: a, d, bytes
    !dir$ ignore_tkr (d) d
    call cufc_openacc_map_data(cufc_acc_start(a), cufc_acc_address(d), cufc_acc_count(bytes))
  end subroutine

  subroutine do_unmap_data(a)
    ANYTHING :: a
    call cufc_openacc_unmap_data(cufc_acc_start(a))
  end subroutine

#define COPY_HEADING(name) subroutine do_##name(dest, src, bytes, async); \
  VARIABLE :: dest; ANYTHING :: src, bytes; ANYTHING, optional :: async
#define COPY(name, to, from) \
  call cufc_openacc_##name##_async(to, from, cufc_acc_count(bytes), integer_or(async, CUFC_ACC_NO_QUEUE))

  COPY_HEADING(memcpy_to_device)
    !dir$ ignore_tkr (d) dest
    COPY(memcpy_to_device, cufc_acc_address(dest), cufc_acc_start(src))
  end subroutine

  COPY_HEADING(memcpy_from_device)
    !dir$ ignore_tkr (d) src
    COPY(memcpy_from_device, cufc_acc_start(dest), cufc_acc_address(src))
  end subroutine

  COPY_HEADING(memcpy_device)
    !dir$ ignore_tkr (d) dest, (d) src
    COPY(memcpy_device, cufc_acc_address(dest), cufc_acc_address(src))
  end subroutine

  subroutine do_memcpy_d2d(dest, src, bytes, dev_num_dest, dev_num_src, async)
    ANYTHING :: dest, src, bytes, dev_num_dest, dev_num_src
    ANYTHING, optional :: async
    call cufc_openacc_memcpy_d2d_async(cufc_acc_start(dest), cufc_acc_start(src), cufc_acc_count(bytes), &
      INT(dev_num_dest), INT(dev_num_src), integer_or(async, CUFC_ACC_NO_QUEUE))
  end subroutine
end module openacc

! The name that PGI's programs know it by.
module accel_lib
  use openacc
end module accel_lib
