! Procedures that hold a region's parallel loops, or ask which team runs them.
! flags: -mp=gpu -acc -Werror
include 'checks.inc'
module kernels
  use omp_lib
  implicit none
  real :: bias = 1
  !$acc declare copyin(bias)
contains
  subroutine reverse_columns(a, total)
    !$acc routine gang
    real :: a(:, :), total, work(size(a, 1))
    integer :: i, j
    if (size(a) == 0) return
    !$acc loop gang
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        work(i) = a(i, j)
      end do
      a(:, j) = work(size(a, 1):1:-1) + bias
    end do
    !$acc loop gang reduction(+:total)
    do j = 1, size(a, 2)
      total = total + a(1, j)
    end do
  end subroutine

  subroutine add(n, x, y)
    !$omp declare target
    integer :: n, i
    real :: x(n), y(n)
    !$omp distribute parallel do
    do i = 1, n
      x(i) = x(i) + y(i)
    end do
  end subroutine

  integer function team()
    !$omp declare target
    team = omp_get_team_num()
  end function
end module

program routines
  use kernels
  implicit none
  real :: a(5, 40), total
  integer :: i, seen(0:2)

  a = spread([1, 2, 3, 4, 5], 2, 40)
  total = 0
  !$acc parallel reduction(+:total)
  call reverse_columns(a, total)
  !$acc end parallel
  call check(all(a(:, 9) == [6, 5, 4, 3, 2]) .and. total == 240, 'a gang routine')

  !$omp target teams
  call add(100, a(1, 1), a(1, 21))
  !$omp end target teams
  call check(a(1, 20) == 12 .and. a(1, 21) == 6, 'an orphaned distribute')

  !$omp target teams distribute num_teams(3)
  do i = 0, 2
    seen(i) = team()
  end do
  call check(all(seen == [0, 1, 2]), 'a query in a procedure')
  call conclude
end program
