! What translated host code calls; the runtime implements it in C.
!
! Operands are `type(*), dimension(..)`, so they arrive as gfortran's own descriptors with their
! type, kind and strides, and gfortran never reads them. The runtime tells host from device memory
! by address. A site is 'file:line', for messages; it comes first so that its hidden length does.
! Procedures are declared pure so that pure procedures may own device data. Whatever they keep or
! change is a target, which stops gfortran from assuming otherwise.
module cufc_host
  use, intrinsic :: iso_c_binding, only: cufc_c_ptr => c_ptr, cufc_c_loc => c_loc, &
    cufc_c_f_pointer => c_f_pointer, cufc_int32 => c_int32_t, cufc_int64 => c_int64_t, &
    cufc_intptr => c_intptr_t
  use cufc_types, only: cufc_dim3 => dim3, cufc_devptr => c_devptr
  use cufc_intrinsics, only: cufc_all => all, cufc_allocated => allocated, cufc_any => any, &
    cufc_associated => associated, cufc_int => int, cufc_is_contiguous => is_contiguous, &
    cufc_kind => kind, cufc_lbound => lbound, cufc_len => len, cufc_loc => loc, cufc_max => max, &
    cufc_min => min, cufc_move_alloc => move_alloc, cufc_null => null, cufc_present => present, &
    cufc_reshape => reshape, cufc_shape => shape, cufc_size => size, cufc_sizeof => sizeof, &
    cufc_storage_size => storage_size, cufc_transfer => transfer, cufc_ubound => ubound
  implicit none

  ! Memory spaces, as in runtime/memory/memory.h.
  integer(4), parameter :: cufc_device = 1, cufc_managed = 2, cufc_pinned = 3, cufc_constant = 4

  ! Managed memory, for a scalar component: gfortran's own code copies those.
  integer(4), parameter :: cufc_scalar_component = 5
  ! An automatic array that a device loop may use: managed memory, unless it is small.
  integer(4), parameter :: cufc_managed_if_large = 6
  ! Managed memory for objects that hold descriptors, which the host keeps reading.
  integer(4), parameter :: cufc_managed_apart = 7

  ! Copies of objects: that may turn out to have CUDA components, that need following in any case,
  ! and whose components all go to managed memory.
  integer(4), parameter :: cufc_copy_any = 0, cufc_copy_cuda = 1, cufc_copy_managed = 2

  ! A star in a launch configuration.
  integer(4), parameter :: cufc_star = -1

  ! These two mirror cufc/launch.h.
  type, bind(c) :: cufc_argument
    integer(cufc_intptr) :: address, value
    integer(cufc_int64) :: dimensions(3, 15)
  end type cufc_argument

  type, bind(c) :: cufc_config
    integer(cufc_int32) :: grid(3), block(3)
    integer(cufc_int64) :: shared_bytes
    integer(cufc_intptr) :: stream
    integer(cufc_int64) :: loops(3, 15)
  end type cufc_config

  ! The result of cufc_view. The runtime knows it by its odd size and a tag.
  type :: cufc_described
    character(len=461) :: bytes
  end type cufc_described

  abstract interface
    pure subroutine cufc_launcher(config, arguments) bind(c)
      import
      type(cufc_config), intent(in) :: config
      type(cufc_argument), intent(in) :: arguments(*)
    end subroutine cufc_launcher
  end interface

  interface
    ! Stands for `whole`, or for one part of each of its elements, as any operand below. It is for
    ! what gfortran refuses or copies: types with bindings or finalisers, polymorphic objects, and
    ! a(:)%x or z(:)%re, written cufc_view(a(:), a(first)%x). An array part, such as a(first)%v(:),
    ! supplies the leading dimensions.
    pure function cufc_view(whole, part) result(view)
      import
      class(*), dimension(..), intent(in), target :: whole
      type(*), dimension(..), intent(in), target, optional :: part
      type(cufc_described) :: view
    end function cufc_view

    ! The same for a substring of each element, which gfortran describes as the whole string.
    pure function cufc_substring_view(whole, part, bytes) result(view)
      import
      class(*), dimension(..), intent(in), target :: whole
      type(*), dimension(..), intent(in), target :: part
      integer(8), value :: bytes
      type(cufc_described) :: view
    end function cufc_substring_view

    ! Makes the one component of `box`, a pointer, stand for a view. The distance between the view's
    ! elements must be a multiple of their size.
    pure subroutine cufc_point(box, view)
      type(*), dimension(..), intent(inout), target :: box
      type(*), dimension(..), intent(in), target :: view
    end subroutine cufc_point

    ! ---- Launches ----

    ! Grid and block are integers of any kind, integer lists (which may hold cufc_star) or dim3.
    ! An absent stream is the thread's default stream.
    pure function cufc_chevrons(grid, block, shared_bytes, stream) result(config)
      import
      type(*), dimension(..), intent(in) :: grid, block
      type(*), dimension(..), intent(in), optional :: shared_bytes, stream
      type(cufc_config) :: config
    end function cufc_chevrons

    ! The same for a directive loop. Bounds are first, last and step of each level, innermost first.
    pure function cufc_loop_config(grid, block, bounds, shared_bytes, stream) result(config)
      import
      type(*), dimension(..), intent(in) :: grid, block
      integer(cufc_int64), intent(in) :: bounds(:)
      type(*), dimension(..), intent(in), optional :: shared_bytes, stream
      type(cufc_config) :: config
    end function cufc_loop_config

    ! Device or managed data of any rank, which may be absent or unallocated. Lower bounds are 1
    ! unless given, as integers of any kind.
    pure subroutine cufc_pass(argument, data, lower)
      import
      type(cufc_argument), intent(inout) :: argument
      type(*), dimension(..), intent(in), target, optional :: data
      type(*), dimension(..), intent(in), optional :: lower
    end subroutine cufc_pass

    pure subroutine cufc_pass_assumed_size(argument, data, lower)
      import
      type(cufc_argument), intent(inout) :: argument
      type(*), dimension(..), intent(in), target, optional :: data
      type(*), dimension(..), intent(in), optional :: lower
    end subroutine cufc_pass_assumed_size

    ! A host variable, not an expression: the launcher reads it, and may store a reduction in it.
    pure subroutine cufc_pass_value(argument, variable, lower)
      import
      type(cufc_argument), intent(inout) :: argument
      type(*), dimension(..), intent(in), target, optional :: variable
      type(*), dimension(..), intent(in), optional :: lower
    end subroutine cufc_pass_value

    ! Named, but never called, so that gfortran does not take the caller to be pure.
    subroutine cufc_have_effect()
    end subroutine cufc_have_effect

    ! False for most undefined pointers, given the address that one holds.
    pure logical(4) function cufc_has_target(address)
      integer(8), value :: address
    end function cufc_has_target

    ! A whole static variable, by its shadow (see cufc_static). Constant data gets its value too.
    pure subroutine cufc_pass_static(site, argument, shadow, space, lower)
      import
      character(*), intent(in) :: site
      type(cufc_argument), intent(inout) :: argument
      type(*), dimension(..), intent(in), target :: shadow
      integer(4), value :: space
      type(*), dimension(..), intent(in), optional :: lower
    end subroutine cufc_pass_static

    ! ---- Memory ----

    ! This thread's next allocation, if it precedes cufc_end_allocate, comes from `space`. Running
    ! out of memory stops the program unless the statement has stat=.
    pure subroutine cufc_begin_allocate(site, space, has_stat, name)
      character(*), intent(in) :: site, name
      integer(4), value :: space
      logical(4), value :: has_stat
    end subroutine cufc_begin_allocate

    ! The next allocation yields `address` (c_devptr, c_ptr or integer), which deallocation leaves
    ! to its owner: this is c_f_pointer onto an allocatable. Ends with cufc_end_allocate.
    pure subroutine cufc_begin_allocate_at(address)
      type(*), dimension(..), intent(in) :: address
    end subroutine cufc_begin_allocate_at

    ! The next allocation is ordinary memory, at a multiple of `bytes`. Ends with cufc_end_allocate.
    pure subroutine cufc_begin_aligned(bytes)
      type(*), dimension(..), intent(in) :: bytes
    end subroutine cufc_begin_aligned

    ! `pinned` is the logical variable of pinned=.
    pure subroutine cufc_end_allocate(pinned)
      type(*), dimension(..), intent(inout), optional :: pinned
    end subroutine cufc_end_allocate

    ! The address of a static variable on the current device, made at first use. The shadow is the
    ! whole host variable, and holds the first value. Managed data has one copy for all devices.
    pure function cufc_static(site, shadow, space) result(address)
      import
      character(*), intent(in) :: site
      type(*), dimension(..), intent(in), target :: shadow
      integer(4), value :: space
      integer(cufc_intptr) :: address
    end function cufc_static

    ! Constant data goes to a procedure that may write to it unseen (1), or comes back (-1).
    pure subroutine cufc_lend(variable, change)
      type(*), dimension(..), intent(in), target :: variable
      integer(4), value :: change
    end subroutine cufc_lend

    ! Copies a static variable to its shadow, or back. `variable` is the shadow or an overlay.
    subroutine cufc_mirror_static(site, variable, space, to_shadow)
      character(*), intent(in) :: site
      type(*), dimension(..), target :: variable
      integer(4), value :: space
      logical(4), value :: to_shadow
    end subroutine cufc_mirror_static

    ! An integer address or a c_devptr as a c_ptr, for cufc_c_f_pointer.
    pure function cufc_pointer(address) result(pointer)
      import
      type(*), dimension(..), intent(in) :: address
      type(cufc_c_ptr) :: pointer
    end function cufc_pointer

    ! ---- Assignment ----

    ! to = from, in any direction, with any strides, conversion or overlap. A scalar is broadcast.
    ! Derived types are copied as bytes.
    pure subroutine cufc_copy(site, to, from)
      character(*), intent(in) :: site
      type(*), dimension(..), intent(inout), target :: to
      type(*), dimension(..), intent(in), target :: from
    end subroutine cufc_copy

    ! For strings, whose literals, substrings and expressions get wrong assumed-type descriptors.
    pure subroutine cufc_copy_text(site, to, from)
      character(*), intent(in) :: site
      character(*), dimension(..), intent(inout), target :: to
      character(*), dimension(..), intent(in), target :: from
    end subroutine cufc_copy_text

    pure subroutine cufc_copy_to_view(site, to, from)
      import
      character(*), intent(in) :: site
      type(cufc_described), intent(in), target :: to
      type(*), dimension(..), intent(in), target :: from
    end subroutine cufc_copy_to_view

    ! The same for objects with device components, which both sides then share: a component's
    ! memory is released when the last object that holds it is.
    pure subroutine cufc_share_components(site, to, from)
      character(*), intent(in) :: site
      class(*), dimension(..), intent(in), target :: to, from
    end subroutine cufc_share_components

    ! Says that cudaMemcpy is about to make `count` such objects share their components.
    subroutine cufc_expect_sharing(site, to, from, count)
      character(*), intent(in) :: site
      type(*), dimension(..), intent(in), target :: to, from, count
    end subroutine cufc_expect_sharing

    ! Points the one component of `box` at a host copy of the array, until the second is called. Copies
    ! overlap as their originals do.
    pure subroutine cufc_begin_mirror(site, box, array, lower)
      character(*), intent(in) :: site
      type(*), dimension(..), intent(inout), target :: box
      type(*), dimension(..), intent(in), target :: array
      integer(8), intent(in), optional :: lower(*)
    end subroutine cufc_begin_mirror

    pure subroutine cufc_end_mirror(box)
      type(*), dimension(..), intent(inout), target :: box
    end subroutine cufc_end_mirror

    ! See core/held.h.
    pure subroutine cufc_begin_stretch(deferral) bind(c)
      import
      integer(cufc_int32), value :: deferral
    end subroutine cufc_begin_stretch

    pure subroutine cufc_end_stretch() bind(c)
    end subroutine cufc_end_stretch

    pure subroutine cufc_catch_up() bind(c)
    end subroutine cufc_catch_up

    ! Waits for the thread's default stream.
    pure subroutine cufc_wait(site)
      character(*), intent(in) :: site
    end subroutine cufc_wait

    ! ---- Objects ----

    ! Between this and one of the next two, which nest, each component that gfortran copies lands in
    ! the space of its original.
    pure subroutine cufc_begin_copy(kind)
      integer(4), value :: kind
    end subroutine cufc_begin_copy

    ! A layout is as in runtime/interpose/components.c.
    pure subroutine cufc_end_copy(site, to, layout)
      character(*), intent(in) :: site
      class(*), dimension(..), intent(in), target :: to
      integer(8), intent(in), optional :: layout(*)
    end subroutine cufc_end_copy

    ! For objects of any type. The bytes are those of the target that may not be newly allocated.
    pure subroutine cufc_end_copy_at(address, bytes)
      integer(8), value :: address, bytes
    end subroutine cufc_end_copy_at

    ! Keeps the optimiser from knowing the sizes of components, and so from copying them in line.
    pure subroutine cufc_expose(source)
      class(*), dimension(..), intent(in), target :: source
    end subroutine cufc_expose

    ! These go round an OpenMP construct, whose private copies are then placed by the next two.
    pure subroutine cufc_begin_private()
    end subroutine cufc_begin_private

    pure subroutine cufc_end_private()
    end subroutine cufc_end_private

    ! Finishes the copy that has made these objects, if one has.
    pure subroutine cufc_place_components(site, objects, layout)
      character(*), intent(in) :: site
      class(*), dimension(..), intent(in), target :: objects
      integer(8), intent(in), optional :: layout(*)
    end subroutine cufc_place_components

    ! Moves the one allocatable component of `box` from the heap, if that is where it is.
    pure subroutine cufc_place(site, box, space)
      character(*), intent(in) :: site
      type(*), dimension(..), intent(inout), target :: box
      integer(4), value :: space
    end subroutine cufc_place

    pure logical(4) function cufc_is_on_heap(address)
      integer(8), value :: address
    end function cufc_is_on_heap

    ! ---- Calls ----

    ! gfortran's own packing of strided actuals is redirected to the device; these are for views.
    ! The address of contiguous data that stands for `actual`: its own if it is contiguous,
    ! and 0 if it is absent. `origin` remembers where it lies, whatever becomes of its subscripts.
    pure subroutine cufc_begin_packed(site, actual, origin, address)
      import
      character(*), intent(in) :: site
      type(*), dimension(..), intent(in), target, optional :: actual
      type(cufc_described), intent(out) :: origin
      integer(cufc_intptr), intent(out) :: address
    end subroutine cufc_begin_packed

    pure subroutine cufc_end_packed(site, origin, address, copy_out)
      import
      character(*), intent(in) :: site
      type(cufc_described), intent(in) :: origin
      integer(cufc_intptr), value :: address
      logical(4), value :: copy_out
    end subroutine cufc_end_packed
  end interface
contains
  ! gfortran fails on cufc_view(c_loc(x)), but not with this in between.
  pure function cufc_same_pointer(pointer) result(same)
    type(cufc_c_ptr), intent(in) :: pointer
    type(cufc_c_ptr) :: same
    same = pointer
  end function cufc_same_pointer

  ! Of a constant string, gfortran 11 passes only the first character to an assumed-rank dummy.
  pure function cufc_same_text(text)
    character(*), intent(in) :: text
    character(len(text)) :: cufc_same_text
    cufc_same_text = text
  end function cufc_same_text
end module cufc_host
