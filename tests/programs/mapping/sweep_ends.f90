! The statements beside a sweep keep to their own ranges, whether or not they share its launch.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program sweep_ends
  use twice
  implicit none
  integer, parameter :: shapes(2, 4) = reshape([0, 1, 13, 1, 40, -3, 70, 0], [2, 4])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), on_device)
  end do
contains
  subroutine run(n, lowest, on)
    integer :: n, lowest, i, j, k
    logical :: on
    real(8) :: a(lowest:n + 2, 20, lowest + 6), b(5:n + 7 - lowest, 20, lowest + 6)
    call fill(a, size(a), 1); call fill(b, size(b), 2)
    !$acc parallel loop if(on)
    do k = 1, lowest + 6
      a(:, 1, k) = b(:, 2, k)
      do j = 2, 20
        do i = 1, n
          a(i, j, k) = a(i, j - 1, k) + a(i, j, k)
        end do
      end do
      do i = 3, n + 1
        a(i, 20, k) = -a(i, 20, k)
      end do
    end do
    !$acc parallel loop if(on)
    do k = 1, lowest + 6
      do j = 2, 20
        do i = 1, n
          a(i, j, k) = a(i, j - 1, k) - a(i, j, k)
        end do
      end do
      a(2:n, 1, k) = a(1:n - 1, 20, k) ! from the neighbouring line, which must have finished
    end do
    call compare([a], 'sweeps')
  end subroutine
end program
