! Nests whose mapped loops are not the ones written give the serial results: reductions along any
! axes, sweeps within a parallel loop, and histograms of each column.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program margins
  use twice
  implicit none
  integer, parameter :: shapes(3, 5) = reshape([1, 1, 1, 3, 0, 2, 67, 5, 3, 13, 40, 17, 700, 30, 2], [3, 5])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), extents(3), on_device)
  end do
contains
  subroutine run(l, m, n, on)
    integer :: l, m, n, i, j, k, counts(-8:8, m)
    logical :: on
    real(8) :: a(l, m, n), b(l, 0:m, n), planes(n), rows(l), tops(2, l, n), total, weight
    call fill(a, size(a), 1); call fill(b, size(b), 2)
    planes = 1; rows = 2; tops = -3; total = 0; counts = 5
    !$acc parallel loop gang vector collapse(3) reduction(+:planes, total) if(on)
    do k = 1, n
      do j = m, 1, -1
        do i = 1, l
          planes(k) = planes(k) + a(i, j, k)*j
          total = total + i
        end do
      end do
    end do
    !$acc parallel loop collapse(3) if(on)
    do k = 1, n
      do j = 1, m
        do i = 0, l + 1 ! the outermost have no element
          if (i > 0 .and. i <= l) then
            !$acc atomic
            rows(i) = rows(i) - a(i, j, k)
            !$acc atomic
            tops(2, i, k) = max(tops(2, i, k), a(i, j, k))
          end if
        end do
      end do
    end do
    !$acc parallel loop gang if(on)
    do k = 1, n
      !$acc loop vector
      do i = 1, l
        b(i, 0, k) = k
      end do
      do j = 1, m
        weight = mod(j + k, 3)
        !$acc loop vector
        do i = 1, l
          b(i, j, k) = mod(weight*b(i, j - 1, k) + a(i, j, k), 64d0)
        end do
      end do
    end do
    !$acc parallel loop gang if(on)
    do k = 1, n ! here each row needs its neighbours' last
      do j = 1, m
        !$acc loop vector
        do i = 2, l
          b(i, j, k) = mod(b(i - 1, j - 1, k) + b(i, j, k), 64d0)
        end do
      end do
    end do
    !$acc parallel loop if(on)
    do k = 1, n ! the sweeps and the first row have different bounds
      b(:, 0, k) = b(:, m, k) + 1
      do j = 1, m
        do i = 2, l
          b(i, j, k) = mod(b(i, j - 1, k) + b(i, j, k), 64d0)
        end do
      end do
      do j = m - 1, 0, -1
        do i = 1, l - 1
          b(i, j, k) = mod(b(i, j + 1, k) - b(i, j, k), 64d0)
        end do
      end do
    end do
    !$acc parallel loop if(on)
    do j = 1, m
      do i = 1, l
        counts(int(a(i, j, 1)), j) = counts(int(a(i, j, 1)), j) + i
      end do
    end do
    call compare([planes, rows, tops, total, b, real(counts, 8)], 'margins')
  end subroutine
end program
