! A program with two slow spots: an array that is copied in every step, and a loop on one thread.
module columns
contains
  attributes(global) subroutine smooth(a, n)
    integer, value :: n
    real :: a(n, *), work(n)
    work = a(:, threadIdx%x)
    a(:, threadIdx%x) = work(n:1:-1)
  end subroutine
end module

program slow
  use cudafor
  use columns
  integer, parameter :: n = 100000
  real :: field(n)
  real, allocatable, device :: field_d(:)
  integer :: step, i
  allocate (field_d(n))
  field = 1
  do step = 1, 20
    field_d = field
    call smooth<<<1, 32>>>(field_d, 10)
  end do
  do step = 1, 20
    !$acc serial
    do i = 2, n
      field_d(i) = field_d(i - 1) + 1
    end do
    !$acc end serial
  end do
  step = cudaMemcpy(field, field_d, n)
  if (field(n) == n) print *, 'PASSED'
end program
