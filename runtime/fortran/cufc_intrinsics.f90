! The intrinsics that generated code calls. cufc_host renames them, because a user's variable may
! be called size or loc.
module cufc_intrinsics
  implicit none
  intrinsic :: all, allocated, any, associated, int, is_contiguous, kind, lbound, len, loc, &
               logical, max, min, move_alloc, null, present, reshape, shape, size, sizeof, &
               storage_size, transfer, ubound
end module cufc_intrinsics
