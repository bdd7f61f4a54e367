! A team finds the extreme and the place that the serial loop would, ties and NaNs included.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program searches
  use twice
  use ieee_arithmetic
  implicit none
  integer, parameter :: shapes(2, 5) = reshape([0, 3, 4, 70, 70, 5, 300, 33, 20000, 2], [2, 5])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), on_device)
  end do
contains
  subroutine run(n, m, on)
    integer :: n, m, i, j, high_at, low_at, low
    logical :: on
    real(8) :: a(n, m), found(6, m), high
    call fill(a, n*m, 1)
    found = 0
    !$acc parallel loop if(on)
    do j = 1, m
      low = 7 - 16*mod(j, 2) ! every other column has nothing less
      low_at = -1
      do i = n, 1, -1
        if (low >= int(a(i, j)) .and. mod(i, 3) /= 0) then
          low_at = 2*i + j
          low = int(a(i, j))
        end if
      end do
      found(1:2, j) = [low, low_at]
    end do
    a(1::7, :) = ieee_value(high, ieee_quiet_nan)
    !$acc parallel loop if(on)
    do j = 1, m
      high = -100
      high_at = 0
      do i = 1, n
        if (a(i, j) > high) then
          high = a(i, j)
          high_at = i
        end if
      end do
      found(3, j) = high
      found(4, j) = high_at
      found(5, j) = maxloc(a(:, j), 1)
      found(6:6, j) = minloc(a(:, j), back=.true.)
    end do
    call compare([found], 'searches')
  end subroutine
end program
