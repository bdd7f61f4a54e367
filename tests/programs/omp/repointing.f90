! A region may point a pointer of the host, or a pointer component, at its data.
! flags: -mp=gpu -acc
include 'checks.inc'

program repointing
  implicit none
  type view
    integer, pointer :: column(:) => null()
  end type
  type(view) :: one
  integer, target :: a(5, 40), b(5)
  integer, pointer :: p(:)
  integer :: j
  a = 1; b = 7
  !$acc parallel loop
  do j = 1, 40
    p => a(:, j)
    p(2) = j
  end do
  call check(all(a(2, :) == [(j, j=1, 40)]), 'a pointer without a private clause')
  p => b
  !$omp target
  p(1) = p(2) + 1
  p => a(:, 3)
  p(1) = 0
  !$omp end target
  call check(b(1) == 8 .and. a(1, 3) == 0 .and. associated(p, b), 'one that starts with a target')
  !$omp target data map(a) map(to: one)
  !$omp target
  one%column => a(:, 9)
  !$omp end target
  !$omp target
  call fill(one)
  nullify (one%column)
  !$omp end target
  !$omp end target data
  call check(all(a(:, 9) == -1) .and. .not. associated(one%column), 'a component')
  call conclude
contains
  subroutine fill(v)
    type(view) :: v
    !$omp declare target
    v%column = -1
  end subroutine
end program
