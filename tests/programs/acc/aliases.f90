! Arrays without clauses that share memory share their copy, and gangs have their own private arrays.
! flags: -acc
include 'checks.inc'
program aliases
  implicit none
  integer, parameter :: n = 50
  real, target :: a(n, 2)
  real, pointer :: column(:), row(:), whole(:, :), low(:), high(:)
  integer :: i, j, work(4), got(n)

  a = 1
  column => a(:, 1)
  !$acc parallel loop
  do i = 1, n
    a(i, 2) = column(i) + 1
    a(i, 1) = 5
  end do
  call check(all(a(:, 1) == 5) .and. all(a(:, 2) == 2), 'a column and its array')

  whole => a
  row => a(3, :)
  !$acc serial
  row = 7
  a(4, :) = whole(3, :) + 1
  !$acc end serial
  call check(all(a(3, :) == 7) .and. all(a(4, :) == 8) .and. a(5, 1) == 5, 'a row and two whole arrays')

  a = 0
  low => a(:30, 1)
  high => a(21:, 1)
  !$acc kernels
  low = low + 1
  high = high + 2
  !$acc end kernels
  call check(all(a([1, 25, 50], 1) == [1, 3, 2]), 'sections that only overlap')

  a = 1
  !$acc enter data copyin(a(:, 1))
  !$acc enter data copyin(a(:, 2))
  do j = 1, 2
    !$acc parallel loop present(a(:, j)) async(j)
    do i = 1, n
      a(i, j) = i*j
    end do
    !$acc exit data copyout(a(:, j)) async(j)
  end do
  !$acc wait
  call check(all(a(7, :) == [7, 14]), 'columns with copies of their own')

  work = [1, 2, 3, 4]
  !$acc parallel firstprivate(work)
  !$acc loop vector
  do j = 1, 4
    work(j) = 10*work(j)
  end do
  !$acc loop gang
  do i = 1, n
    do j = 2, 4
      work(j) = i*j
    end do
    got(i) = sum(work)
  end do
  !$acc end parallel
  call check(all(got == [(10 + 9*i, i=1, n)]) .and. work(1) == 1, 'an array of each gang')
  call conclude
end program
