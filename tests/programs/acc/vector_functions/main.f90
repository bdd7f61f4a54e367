module norms
  implicit none
contains
  real(8) function largest(x)
    !$acc routine vector
    real(8), intent(in) :: x(:)
    integer :: i
    largest = 0
    !$acc loop vector reduction(max:largest)
    do i = 1, size(x)
      largest = max(largest, x(i))
    end do
  end function
end module

program main
  use norms
  implicit none
  integer, parameter :: n = 65, m = 3
  real(8) :: a(n, m), r(m), t, total
  integer :: i, j, calls
  real(8), external :: dot
  external :: reverse
  !$acc routine(dot) vector
  !$acc routine(reverse) vector
  interface
    subroutine centre(n, x, mean, calls)
      !$acc routine vector
      integer :: n, calls
      real(8) :: x(n), mean
    end subroutine
  end interface

  a = reshape([((i*j, i=1, n), j=1, m)], [n, m])
  !$acc parallel loop gang
  do j = 1, m
    r(j) = 0
    if (largest(a(:, j)) > n) r(j) = 1 + largest(a(:, j))
  end do
  if (any(r /= [0, 1 + 2*n, 1 + 3*n])) error stop 'a function of a module'

  total = 0
  !$acc parallel loop gang reduction(+:total)
  do j = 1, m
    total = total + dot(n, a(1, j), a(1, j))/j**2 + dot(0, a(1, j), a(1, j))
  end do
  if (total /= m*sum(a(:, 1)**2)) error stop 'a function of another file'

  !$acc parallel loop gang private(t, calls)
  do j = 1, m
    calls = 4
    call centre(n, a(:, j), t, calls)
    !$acc loop vector
    do i = 1, n
      a(i, j) = a(i, j) + t - calls
    end do
  end do
  if (any(a /= reshape([((i*j, i=1, n), j=1, m)], [n, m]))) error stop 'scalar results'

  !$acc parallel loop gang private(t)
  do j = 1, m
    call reverse(n, a(1, j), t)
    !$acc loop vector
    do i = 1, n
      a(i, j) = t - a(i, j)
    end do
  end do
  if (any(a /= reshape([(((i - 1)*j, i=1, n), j=1, m)], [n, m]))) error stop 'a work array'
  print *, 'PASSED'
end program
