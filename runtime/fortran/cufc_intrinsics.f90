! The intrinsics that generated code calls. cufc_host renames them, because a user's variable may
! be called size or loc.
module cufc_intrinsics
  implicit none
  intrinsic :: abs, aimag, btest, dim, iand, ieor, ior, mod, nint, not, sign
  intrinsic :: all, allocated, any, associated, cmplx, int, is_contiguous, kind, lbound, len, &
               loc, logical, max, merge, min, move_alloc, null, present, real, reshape, shape, &
               size, sizeof, storage_size, transfer, ubound
end module cufc_intrinsics
