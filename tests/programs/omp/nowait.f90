! Target tasks follow their dependences, and have ended after a taskwait.
! flags: -mp=gpu
include 'checks.inc'

program deferred
  implicit none
  integer, parameter :: n = 200000
  integer, save :: a(n), b(n), c(n)
  integer :: i
  !$omp target teams loop map(from: a) nowait depend(out: a)
  do i = 1, n
    a(i) = i
  end do
  !$omp target map(from: b) depend(out: b)
  b = 2
  !$omp end target nowait
  !$omp target teams loop map(to: a, b) map(from: c) nowait depend(in: a, b) depend(out: c)
  do i = 1, n
    c(i) = a(i)*b(i)
  end do
  !$omp taskwait
  call check(c(1) == 2 .and. c(n) == 2*n, 'the join of two tasks')
  call conclude
end program
