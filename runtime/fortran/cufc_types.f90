! The types that CUDA Fortran programs may name without `use cudafor`.
module cufc_types
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr
  implicit none
  private

  type, bind(c), public :: dim3
    integer(c_int) :: x, y, z
  end type dim3

  type, bind(c), public :: c_devptr
    type(c_ptr) :: cptr
  end type c_devptr
end module cufc_types
