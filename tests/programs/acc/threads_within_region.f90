! Code with directives for both OpenMP's threads and the device runs once, on the device.
! flags: -acc -mp
include 'checks.inc'

program threads_within_region
  integer :: a(8) = 0
  call omp_set_num_threads(3)
  !$acc kernels
  !$omp parallel workshare
  a = a + 1
  !$omp end parallel workshare
  !$acc end kernels
  call check(all(a == 1), 'workshare')

  !$acc kernels
  !$omp parallel
  !$omp do
  do i = 1, 8
    a(i) = a(i) + 1
  end do
  !$omp end parallel
  !$acc end kernels
  call check(all(a == 2), 'parallel')

  !$omp parallel
  !$acc kernels
  !$omp workshare
  a = a + 1
  !$omp end workshare
  !$acc end kernels
  !$omp end parallel
  call check(all(a == 3), 'threads outside')

  !$omp parallel
  !$acc kernels
  !$omp do
  do i = 1, 8
    a(i) = a(i) + 1
  end do
  !$omp end parallel
  !$acc end kernels
  call check(all(a == 4), 'ends crossed')

  !$acc data copy(a)
  !$omp parallel
  do j = 1, 20
    continue
    !$acc parallel loop
    !$omp do
    do i = 1, 8
      a(i) = a(i) + 1
    end do
    !$acc parallel loop
    !$omp do
    do i = 1, 8
      a(i) = mod(2*a(i), 1001)
    end do
  end do
  !$omp end parallel
  !$acc end data
  call check(all(a == mod(6*2**20 - 2, 1001)), 'launches by different threads keep their order')
  call conclude
end program
