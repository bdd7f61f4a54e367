! cudaMalloc and its relatives for allocatable arrays of one ELEMENT type.
  integer(4) function TAGGED(linear, TAG)(devptr, count, stream) result(status)
    !dir$ ignore_tkr (d) devptr
    ELEMENT, allocatable, intent(out) :: devptr(:)
    GIVEN :: count
    GIVEN, optional :: stream
    integer(8) :: extents(2)
    status = cufc_reserve(on_device, storage_size(devptr), count, extents=extents, stream=stream)
    if (status == 0) allocate(devptr(extents(1)))
  end function

  integer(4) function TAGGED(shared, TAG)(devptr, count, flags) result(status)
    !dir$ ignore_tkr (d) devptr
    ELEMENT, allocatable, intent(out) :: devptr(:)
    GIVEN :: count
    GIVEN, optional :: flags
    integer(8) :: extents(2)
    status = cufc_reserve(in_managed, storage_size(devptr), count, extents=extents)
    if (status == 0) allocate(devptr(extents(1)))
  end function

  integer(4) function TAGGED(pitched, TAG)(devptr, pitch, width, height) result(status)
    !dir$ ignore_tkr (d) devptr
    ELEMENT, allocatable, intent(out) :: devptr(:,:)
    RESULT :: pitch
    GIVEN :: width, height
    integer(8) :: extents(2)
    status = cufc_reserve(on_device, storage_size(devptr), width, height, extents)
    if (status == 0) allocate(devptr(extents(1), extents(2)))
    call cufc_report_pitch(pitch, extents(1))
  end function

  integer(4) function TAGGED(release, TAG)(devptr, stream) result(status)
    !dir$ ignore_tkr (d) devptr
    ELEMENT, allocatable :: devptr(..)
    GIVEN, optional :: stream
    status = 0
    if (present(stream) .and. allocated(devptr)) status = cufc_free_in_order(devptr, stream)
    call drop(devptr)
  contains
    subroutine drop(array)
      ELEMENT, allocatable, intent(out) :: array(..)
    end subroutine
  end function
#undef TAG
#undef ELEMENT
