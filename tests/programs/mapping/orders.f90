! Flat, crossed and unrolled nests run each iteration once, whatever their extents.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program orders
  use twice
  implicit none
  integer, parameter :: shapes(3, 5) = reshape([1, 1, 1, 3, 100, 2, 67, 3, 5, 33, 9, 19, 8, 40, 16], [3, 5])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), extents(3), on_device)
  end do
contains
  subroutine run(l, m, n, on)
    integer :: l, m, n, i, j, k, dj, dk
    logical :: on
    real(8) :: a(l, m, n), b(l, 0:m + 1, 0:n + 1), c(n, l, m), d(l, m, n), total
    call fill(a, size(a), 1); call fill(b, size(b), 2); call fill(c, size(c), 3); call fill(d, size(d), 4)
    total = 0
    !$acc parallel loop collapse(3) reduction(+:total) if(on)
    do k = n, 1, -1
      do j = 1, m, 2
        do i = 1, l
          a(i, j, k) = a(i, j, k) + b(i, j, k)*k
          total = total + b(i, j, k)
        end do
      end do
    end do
    !$acc parallel loop collapse(3) if(on)
    do k = 1, n
      do j = 1, m
        do i = 1, l
          c(k, i, j) = c(k, i, j) + b(i, j, k)
        end do
      end do
    end do
    !$acc parallel loop collapse(3) if(on)
    do k = 1, n
      do j = 1, m
        do i = 1, l
          do dk = -1, 1
            do dj = -1, 1
              d(i, j, k) = d(i, j, k) + (dk + 2*dj)*b(i, j + dj, k + dk)
            end do
          end do
        end do
      end do
    end do
    call compare([a, c, d, total], 'orders')
  end subroutine
end program
