! An element that an array statement uses as a scalar, and real sums of complex terms.
! flags: -acc -Werror
include 'checks.inc'
program element_as_factor
  implicit none
  complex(8), target :: a(50), c(2)
  complex(8), pointer :: p(:)
  real(8) :: total
  real(8) :: m(20, 20, 2), r(20, 20)
  integer :: i, which(1)
  a = [(i, i=1, 50)]
  c = (0, 2)
  p => a(3:4)
  !$acc data copy(a, c)
  !$acc kernels
  a = a*c(1)
  c = 7
  a = a/a(2)
  a = a - p(1)
  !$acc end kernels
  !$acc end data
  call check(all(a == [((i - 3)/2d0, i=1, 50)]), 'scalars are read before the array changes')
  total = 1
  !$acc parallel loop reduction(+:total)
  do i = 1, 50
    total = total + a(i)*(2, 5)
  end do
  call check(total == 1126, 'the real part of a sum')
  m(:, :, 1) = 1
  m(:, :, 2) = 3
  which = 2
  !$acc kernels
  r = matmul(m(:, :, which(1)), m(:, :, 1))
  !$acc end kernels
  call check(all(r == 60), 'an element that chooses a factor of matmul')
  call conclude
end program
