! A private array of which each trip uses one element becomes a scalar; one that is passed on does not.
! flags: -acc
! mapping: gpu
include 'checks.inc'
include 'twice.inc'
program team_private_element
  use twice
  implicit none
  integer, parameter :: shapes(2, 2) = reshape([3, 2, 70, 5], [2, 2])
  do while (runs_again(shapes))
    call run(extents(1), extents(2), on_device)
  end do
contains
  subroutine run(n, m, on)
    integer :: n, m, i, j
    logical :: on
    real(8) :: a(n, m), single(n), passed(n), pair(n + 1), unused(n)
    call fill(a, n*m, 1)
    !$acc parallel loop gang private(unused) if(on)
    do j = 1, m
      a(1, j) = j
      !$acc loop vector private(single, passed, pair)
      do i = 1, n
        single(i) = 2*a(i, j)
        if (single(i) > 0) single(i) = single(i) + 1
        call count_up(passed(1), n)
        pair(i) = i
        pair(i + 1) = j
        a(i, j) = single(i) + passed(1) + pair(i)*pair(i + 1)
      end do
    end do
    call compare([a], 'private arrays')
  end subroutine

  subroutine count_up(values, n)
    integer :: n, k
    real(8) :: values(*)
    do k = 1, n
      values(k) = k
    end do
    values(1) = values(n)
  end subroutine
end program
