! A `seq` loop may get threads only where no result could tell.
! flags: -acc
! mapping: gpu
include 'checks.inc'
program seq_loops
  implicit none
  integer, parameter :: n = 37
  integer :: a(n, 20), b(n, 20), counts(n), order(n, 20), levels, i, k, t, last
  real :: sums(n), terms(20), s
  levels = 20
  !$acc parallel
  !$acc loop seq
  do k = 1, levels
    !$acc loop gang vector private(t)
    do i = 1, n
      t = 100*k
      a(i, k) = t + i
    end do
  end do
  !$acc end parallel
  call check(all(a == reshape([((100*k + i, i=1, n), k=1, 20)], [n, 20])), 'independent levels')

  b = 1
  !$acc parallel loop gang vector
  do i = 1, n
    !$acc loop seq
    do k = 2, levels
      b(i, k) = b(i, k - 1) + i
    end do
  end do
  call check(all(b(:, 20) == [(1 + 19*i, i=1, n)]), 'a recurrence')

  ! In order, each 1 is lost in the first term.
  terms = 1
  terms(1) = 2.0**24
  !$acc parallel loop private(s, last)
  do i = 1, n
    s = 0
    !$acc loop seq
    do k = 1, levels
      s = s + terms(k)
    end do
    sums(i) = s
    !$acc loop seq
    do k = 1, levels
      last = a(i, k)
      b(i, k) = -last
    end do
    counts(i) = last
  end do
  call check(all(sums == 2.0**24), 'the order of a sum')
  call check(all(counts == a(:, 20)) .and. all(b == -a), 'a last value')

  counts = 0
  !$acc parallel loop
  do i = 1, n
    !$acc loop seq
    do k = 1, levels
      !$acc atomic capture
      counts(i) = counts(i) + 1
      order(i, k) = counts(i)
      !$acc end atomic
    end do
  end do
  call check(all(order == spread([(k, k=1, 20)], 1, n)), 'the order of atomics')
  call conclude
end program
