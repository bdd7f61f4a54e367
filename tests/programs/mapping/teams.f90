! Teams give the serial results in every geometry: along memory, abreast, and in several parts.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program teams
  use twice
  implicit none
  integer, parameter :: shapes(2, 9) = reshape([1, 1, 5, 70, 70, 5, 33, 300, 700, 9, 3, 0, &
                                                3, 200000, 90000, 2, 37, 15000], [2, 9])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), on_device)
  end do
contains
  subroutine run(n, m, on)
    integer :: n, m, i, j
    logical :: on
    real(8) :: a(n, m), rows(n), tops(n), s, top, total
    real(8), allocatable :: columns(:)
    allocate (columns(min(m, 300)))
    call fill(a, n*m, 1)
    call fill(rows, n, 2)
    tops = 0
    total = 0
    if (n < 1000) then
      !$acc parallel loop if(on)
      do i = 1, n
        do j = 1, m
          rows(i) = rows(i) + a(i, j)
        end do
      end do
      !$acc parallel loop reduction(+:total) if(on)
      do i = 1, n
        if (mod(i, 5) /= 2) then
          s = 1
          top = -100
          do j = m, 1, -1
            s = s + a(i, j)*mod(j, 3)
            top = max(top, a(i, j) + j/100)
          end do
          tops(i) = tops(i) + top
          total = total + s*i
        end if
      end do
    end if
    !$acc parallel loop if(on)
    do j = 1, size(columns)
      columns(j) = j
      do i = 1, n
        columns(j) = columns(j) + a(i, j)**2
      end do
    end do
    !$acc parallel loop if(on .and. n < 1000)
    do i = 1, n
      s = 0
      do j = 1, min(m, 500)
        s = s + a(i, j)
      end do
      do j = 1, min(m, 500)
        a(i, j) = a(i, j) - s
      end do
    end do
    !$acc parallel loop reduction(+:total) if(on .and. m < 10)
    do j = 1, m
      s = sum(a(:, j))
      top = a(1, j)
      a(1, j) = s
      do i = 2, n
        a(i, j) = a(i, j) + a(1, j) - top
      end do
      total = total + sum(a(n:1:-1, j))
    end do
    call compare([rows, tops, columns, total, a], 'teams')
  end subroutine
end program
