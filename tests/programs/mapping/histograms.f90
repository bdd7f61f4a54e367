! A block's copies of updated arrays give the serial results, for few bins and for too many.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program histograms
  use twice
  implicit none
  integer, parameter :: shapes(2, 5) = reshape([1, 1, 3, 3000, 40, 1100, 700, 2500, 20000, 900], [2, 5])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), on_device)
  end do
contains
  subroutine run(bins, n, on)
    integer :: bins, n, i, m, bin, counts(-2:bins - 3), tickets(bins), order(n), ticket
    logical :: on
    real(8) :: x(n), f(n, 3), weights(bins), tops(bins), total(3), moments(2, 3), highs(0:1)
    complex(8) :: waves(bins)
    call fill(x, n, 1); call fill(f, 3*n, 2); call fill(weights, bins, 3)
    counts = 7; tickets = 0; tops = -3; total = 1; waves = 1; moments = 2; highs = -20
    !$acc parallel loop if(on)
    do i = 1, n
      bin = mod(i*i, bins) + 1
      !$acc atomic
      counts(bin - 3) = counts(bin - 3) - 2
      if (x(i) < -5) cycle
      !$acc atomic
      weights(bin) = weights(bin) + x(i)
      !$acc atomic
      tops(bin) = max(tops(bin), x(i))
    end do
    !$acc parallel loop reduction(+:total, waves) if(on)
    do i = 1, n
      waves(mod(i, bins) + 1) = waves(mod(i, bins) + 1) + cmplx(0, x(i), 8)
      do m = 1, 3
        total(m) = total(m) + f(i, m)
      end do
    end do
    !$acc parallel loop reduction(+:moments) reduction(max:highs) if(on)
    do i = 1, n
      do m = 1, 3
        moments(:, m) = moments(:, m) + f(i, 1:2)*f(i, m)
      end do
      if (x(i) > 0) highs = max(highs, f(i, 2:))
    end do
    !$acc parallel loop collapse(2) reduction(+:total) if(on)
    do m = 3, 2, -1
      do i = 1, n
        total(m) = total(m) + m*f(i, m)
      end do
    end do
    !$acc parallel loop if(on)
    do i = 1, n ! its result is read, so it must see the other blocks' updates
      !$acc atomic capture
      ticket = tickets(mod(i, bins) + 1)
      tickets(mod(i, bins) + 1) = tickets(mod(i, bins) + 1) + 1
      !$acc end atomic
      order(i) = ticket
    end do
    call compare([weights, tops, total, moments, highs, waves%re, aimag(waves), &
                  real([counts, tickets, sum(order)], 8)], 'histograms')
  end subroutine
end program
