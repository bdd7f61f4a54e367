! A team that looks for a loop's exit leaves the index and the temporaries that the serial loop would.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
module lines
  implicit none
contains
  subroutine first_above(n, line, limit, at)
    !$acc routine vector
    integer :: n, at, i
    real(8) :: line(*), limit
    at = n + 1
    !$acc loop vector
    do i = 1, n
      if (line(i) > limit) then
        at = i
        return
      end if
    end do
  end subroutine
end module

program exits
  use twice
  use lines
  implicit none
  integer, parameter :: shapes(2, 5) = reshape([0, 3, 4, 70, 70, 5, 300, 33, 20000, 4], [2, 5])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), on_device)
  end do
contains
  subroutine run(n, m, on)
    integer :: n, m, i, j, before, at
    logical :: on
    real(8) :: a(n, m), found(7, m), last_seen
    call fill(a, n*m, 1)
    do j = 2, min(m, n*m) ! the first line has no peak; the next have theirs at either end
      a(mod((j - 2)*(n - 1), n) + 1, j) = 20 + j
      if (j > 3) a(mod(j*j*397, n) + 1, j) = 20
    end do
    found = 0
    !$acc parallel loop if(on)
    do j = 1, m
      before = -1
      last_seen = -100
      do i = 1, n
        last_seen = 2*a(i, j)
        if (last_seen > 30) exit
        before = i
      end do
      found(1:3, j) = [real(8) :: i, before, last_seen]
      do i = n - 1, 2, -2
        if (a(i, j) < 0) cycle
        if (a(i, j) > 15 .and. a(i + 1, j) < 7) then
          found(4, j) = found(4, j) + i
          exit
        end if
      end do
    end do
    !$acc parallel loop gang if(on) private(at)
    do j = 1, merge(m, 0, n > 0)
      call first_above(n, a(1, j), 15d0, at)
      found(5, j) = at
      found(6, j) = findloc(a(:, j) > 15, .true., 1)
    end do
    a(max(n, 1):n, :) = 99 ! ends a search whose bound lies far beyond the array
    !$acc parallel loop if(on)
    do j = 1, merge(m, 0, n > 0)
      do i = 1, huge(i) - 1
        if (a(i, j) > 50) exit
      end do
      found(7, j) = i
    end do
    call compare([found], 'exits')
  end subroutine
end program
