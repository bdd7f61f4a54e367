! Sweeps along memory give the serial results through their tiles, however the lanes diverge.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program sweeps
  use twice
  implicit none
  integer, parameter :: shapes(2, 5) = reshape([3, 5, 13, 1, 17, 33, 32, 64, 71, 45], [2, 5])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), on_device)
  end do
contains
  subroutine run(n, m, on)
    integer :: n, m, i, j, half, last(m)
    logical :: on
    real(8) :: a(n, m), b(0:n + 1, m), c(n, m), q(n, m, 2), s
    real(4) :: single(2*n, m)
    call fill(a, size(a), 1); call fill(b, size(b), 2); call fill(c, size(c), 3)
    call fill(q, size(q), 4)
    single = 1
    !$acc parallel loop if(on)
    do j = 1, m
      do i = 2, n
        a(i, j) = mod(a(i - 1, j) + b(i - 1, j)*b(i + 1, j), 64d0)
      end do
      do i = n - 1, 1, -1
        a(i, j) = mod(a(i, j) - 3*a(i + 1, j), 64d0)
      end do
      last(j) = i
    end do
    !$acc parallel loop if(on)
    do j = 1, m
      if (mod(j, 7) == 3) cycle
      do i = 1, n
        if (i == 1) then
          c(i, j) = b(i, j)
        else
          c(i, j) = mod(c(i - 1, j) + b(i, j), 64d0)
        end if
        if (c(i, j) > 3) cycle
        if (i < n) q(i, j, 1) = q(i + 1, j, 1) + q(i, j, 2)
      end do
    end do
    !$acc parallel loop if(on)
    do j = 1, m
      s = 0
      do i = 1, n
        s = mod(s + q(i, j, 1), 64d0)
        if (s > 0) q(i, j, 2) = s + q(i, j, 2)
        q(i, j, 2) = q(i, j, 2) + 1
      end do
      half = 2 - mod(j/3, 2) ! the two lines are one in some iterations
      do i = 2, n
        q(i, j, 1) = mod(q(i - 1, j, half) + 5, 64d0)
      end do
    end do
    call strided(single(2*n:1:-2, :), b, on)
    call compare([a, c, q, real(single, 8), real(last, 8)], 'sweeps')
  end subroutine

  subroutine strided(a, b, on)
    real(4) :: a(:, :)
    real(8) :: b(0:, :)
    logical :: on
    integer :: i, j
    !$acc parallel loop if(on)
    do j = 1, size(a, 2)
      do i = 2, size(a, 1)
        a(i, j) = a(i - 1, j) + real(b(i, j))
      end do
    end do
  end subroutine
end program
