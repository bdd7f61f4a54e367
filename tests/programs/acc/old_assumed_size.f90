! flags: -acc
! Old programs write `a(1)` for `a(*)`, and others mean it.
include 'checks.inc'
module old
  implicit none
contains
  subroutine later_columns(a, m, n)
    integer :: m, n, j
    integer :: a(m, 1)
    !$acc parallel loop copy(a(:, 2:n))
    do j = 2, n
      a(m, j) = j
    end do
  end subroutine

  subroutine gather(a, b, order, first, n)
    integer :: first, n, i, trip
    integer :: a(first:1), b(1), order(1)
    do trip = 0, 2
      !$acc parallel loop present(a, b, order)
      do i = 1, n
        a(i) = i + trip
      end do
      !$acc parallel loop present(a, b, order)
      do i = 1, n
        b(i) = a(order(i))
      end do
    end do
  end subroutine

  subroutine meant(layer, weights, m, layers)
    integer :: m, layers, i, k, side
    integer :: layer(m, 1), weights(-1:1)
    !$acc parallel loop collapse(2)
    do k = 1, layers
      do i = 1, m
        side = mod(i, 3) - 1
        layer(i, k) = weights(side)
      end do
    end do
  end subroutine
end module

program old_assumed_size
  use old
  implicit none
  integer, parameter :: n = 300
  integer :: a(n), b(n), order(n), i
  a = 0
  call later_columns(a, 1, n)
  call check(a(1) == 0 .and. all(a(2:) == [(i, i=2, n)]), 'a section beyond the declared end')
  order = [(n + 1 - i, i=1, n)]
  !$acc data copy(a, b, order)
  call gather(a, b, order, 1, n)
  !$acc end data
  call check(all(b == order + 2), 'an indirect subscript in a shared launch')
  call meant(a, [4, 5, 6], n, 1)
  call check(all(a == [(4 + mod(i, 3), i=1, n)]), 'bounds of 1 that are meant need no clause')
  call conclude
end program
