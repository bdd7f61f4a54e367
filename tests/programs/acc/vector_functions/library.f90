real(8) function dot(n, x, y)
  !$acc routine vector
  implicit none
  integer :: n, i
  real(8) :: x(*), y(*)
  dot = 0
  if (n <= 0) return
  !$acc loop vector reduction(+:dot)
  do i = 1, n
    dot = dot + x(i)*y(i)
  end do
end function

! It assigns two scalars of its caller, and then reads them in its loop.
subroutine centre(n, x, mean, calls)
  !$acc routine vector
  implicit none
  integer :: n, calls, i
  real(8) :: x(n), mean
  calls = calls + 1
  mean = 0
  !$acc loop vector reduction(+:mean)
  do i = 1, n
    mean = mean + x(i)
  end do
  mean = mean/n
  !$acc loop vector
  do i = 1, n
    x(i) = x(i) - mean + calls
  end do
end subroutine

! Its lanes have one work array in common.
subroutine reverse(n, x, first)
  !$acc routine vector
  implicit none
  integer :: n, i
  real(8) :: x(n), first, work(100)
  !$acc loop vector
  do i = 1, n
    work(i) = x(n + 1 - i)
  end do
  x = work(:n)
  first = work(1)
  if (n > 1) return
  first = 0
end subroutine
