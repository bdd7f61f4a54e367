! Products, filters and windows give the serial results in blocks of points, with and without panels.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program products
  use twice
  implicit none
  ! Only the last two are large enough for a GPU to use blocks, and only the first of those panels.
  integer, parameter :: shapes(3, 6) = reshape([1, 4, 1, 70, 67, 35, 5, 130, 16, 64, 9, 0, 530, 510, 19, 80001, 9, 17], [3, 6])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), extents(3), on_device)
  end do
contains
  subroutine run(m, n, terms, on)
    integer :: m, n, terms, i, j, k, at, kept
    logical :: on
    real(8), allocatable :: a(:, :), b(:, :), c(:, :), w(:), line(:), filtered(:)
    real(4), allocatable :: turned(:, :), nearest(:, :)
    real(8) :: s
    allocate (a(m, terms), b(0:terms - 1, -3:n - 4), c(m, n), w(terms), turned(terms, m), nearest(m, n))
    allocate (line(m*n + terms), filtered(m*n))
    call fill(a, size(a), 1); call fill(b, size(b), 2); call fill(c, size(c), 3)
    call fill(w, size(w), 4); call fill(line, size(line), 5)
    turned = real(transpose(a))
    !$acc parallel loop collapse(2) if(on)
    do j = 1, n
      do i = 1, m
        do k = 1, terms
          c(i, j) = c(i, j) + a(i, k)*b(k - 1, j - 4)*w(k)
        end do
      end do
    end do
    !$acc parallel loop collapse(2) private(kept) if(on)
    do j = -3, n - 4
      do i = 1, m
        s = 100
        do k = 0, terms - 1
          at = terms - k
          if (mod(k, 4) == 0) kept = k + 1
          if (b(k, j) > -2) s = min(s, turned(at, i) + b(k, j))
          s = min(s, 9d0 + turned(kept, i) + mod(k, 4))
          s = min(s, 3 + abs(turned(at, i) - b(k, j)))
        end do
        nearest(i, j + 4) = real(s)
      end do
    end do
    !$acc parallel loop if(on)
    do i = 1, m*n
      s = 0
      do k = 1, terms
        s = s + w(k)*line(i + k)
      end do
      filtered(i) = s
    end do
    call compare([c, real(nearest, 8), filtered], 'products')
  end subroutine
end program
