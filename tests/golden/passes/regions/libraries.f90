! A product of matrices is offered to the library, with a transposed factor as it lies.
! flags: -acc
! pass: libraries
subroutine gram(c, a)
  real :: c(64, 64), a(64, 64)
  !$acc kernels
  c = matmul(transpose(a), a)
  !$acc end kernels
end subroutine
