! Statements between a region's launches run on the host, with values from the device.
! flags: -acc
program host_steps
  implicit none
  integer :: a(200), counts(2), i, n, steps, total
  real :: scale
  a = [(i, i=1, 200)]
  counts = [0, 0]
  steps = 0
  !$acc data copy(a, counts)
  !$acc kernels
  counts(1) = 150
  n = counts(1)
  scale = sqrt(real(n - 146))
  do while (a(1) < 8)
    do i = 1, ishft(counts(1), -1)
      a(i) = a(i)*nint(scale)
    end do
    steps = steps + 1
  end do
  a(2:) = a(:199)
  total = sum(a(:n))
  !$acc end kernels
  !$acc end data
  if (steps /= 3 .or. n /= 150 .or. counts(1) /= 150) error stop 'scalars'
  if (total /= 8 + 8*2850 + (11175 - 2850)) error stop 'total'
  print *, 'PASSED'
end program
