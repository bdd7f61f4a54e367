program separate
  use cudafor
  use openacc
  use physics
  implicit none
  integer, parameter :: n = 24
  real(8) :: x(n), y(n), residual
  real(8), device, pointer :: y_d(:)
  type(solver) :: s
  integer :: i, sweeps

  x = [(i, i = 1, n)]
  do sweeps = 2, levels, 3
    call set_table(x(:sweeps))
    !$acc parallel loop
    do i = 1, n
      call column(sweeps, x(i), y(i))
      y(i) = y(i) + bias(2)
    end do
    if (any(y /= x*sweeps*(sweeps + 1)/2 + 30)) error stop 'a routine from another file'
  end do

  call fill(results)
  !$acc update self(results)
  if (any(results /= 7)) error stop 'declared data as an argument'

  y = 1
  !$acc data copy(y)
  call axpy(n, 2d0, x, y)
  call c_f_pointer(acc_deviceptr(y), y_d, [n])
  !$cuf kernel do
  do i = 1, n
    y_d(i) = -y_d(i)
  end do
  !$acc end data
  if (any(y /= -1 - 4*x)) error stop 'fixed form, and a device pointer'

  s%n = n
  s%dt = 0.5d0
  allocate (s%u(n, n, n), s%w(n))
  s%u = 0
  s%w = x
  call s%step()
  if (s%u(2, 3, 4) /= 4 .or. s%u(3, 2, 4) /= 0) error stop 'an object, and a triangular nest'

  y = x
  sweeps = 0
  !$acc kernels
  do
    residual = 0
    do concurrent(i=1:n)
      y(i) = y(i)/2
    end do
    residual = maxval(y)
    sweeps = sweeps + 1
    if (residual < 1) exit
  end do
  !$acc end kernels
  if (sweeps /= 5 .or. y(n) /= 0.75d0) error stop 'iteration inside a region'
  print *, 'PASSED'
end program separate
