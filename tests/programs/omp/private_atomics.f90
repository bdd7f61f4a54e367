! Atomic operations on variables that are private to a team, a gang or an iteration.
! flags: -mp=gpu -acc
include 'checks.inc'
module counters
  implicit none
contains
  subroutine add(total, term)
    !$acc routine seq
    integer :: total, term
    !$acc atomic
    total = total + term
  end subroutine
end module

program private_atomics
  use counters
  implicit none
  integer :: sums(100), counts(100), mixed(4, 100), bins(0:3), i, j, k, old
  real(8) :: reals(100), x
  complex :: pairs(100), z

  !$omp target teams distribute private(k)
  do j = 1, 100
    k = 0
    !$omp parallel do
    do i = 1, 50
      !$omp atomic
      k = k + i
    end do
    sums(j) = k
  end do
  call check(all(sums == 1275), 'a scalar of a team')

  !$acc parallel loop gang private(bins)
  do j = 1, 100
    bins = 0
    !$acc loop vector
    do i = 1, 50
      !$acc atomic
      bins(mod(i, 4)) = bins(mod(i, 4)) + i
    end do
    counts(j) = bins(1)
  end do
  call check(all(counts == 325), 'an array of a gang')

  !$acc parallel loop gang private(k)
  do j = 1, 100
    k = j
    !$acc loop vector
    do i = 1, 50
      call add(k, i)
    end do
    call add(k, j)
    sums(j) = k - 2 * j
  end do
  call check(all(sums == 1275), 'a dummy')

  !$acc parallel loop gang vector private(bins, old, x, z)
  do j = 1, 100
    bins = 12
    !$acc atomic capture
    old = bins(mod(j, 2))
    bins(mod(j, 2)) = bins(mod(j, 2)) - 5
    !$acc end atomic
    !$acc atomic write
    bins(2) = j
    !$acc atomic
    bins(2) = bins(2) * 3
    !$acc atomic
    bins(3) = ieor(bins(3), 5)
    mixed(:, j) = [old, bins(0) + bins(1), bins(2) - 3 * j, bins(3)]
    x = j
    !$acc atomic
    x = max(x, 50d0)
    !$acc atomic
    x = x / 2
    reals(j) = x
    z = (1, 2)
    !$acc atomic
    z = z + j
    pairs(j) = z
  end do
  call check(all(mixed == spread([12, 19, 0, 9], 2, 100)), 'capture, write and retried updates')
  call check(all(reals == [(max(j, 50) / 2d0, j = 1, 100)]), 'a real')
  call check(all(pairs == [(cmplx(1 + j, 2), j = 1, 100)]), 'a complex')
  call conclude
end program
