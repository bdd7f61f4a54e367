! Threads that wait for one another, in a team of the size that the program asks for.
! flags: -mp=gpu
include 'checks.inc'

program barriers
  use omp_lib
  implicit none
  call reverse
  call count_in_turn
  call tree_in_teams(16)
  call iterate
  call conclude
contains
  subroutine reverse
    integer :: a(0:7), b(0:7), own, window(2), threads, k
    !$omp target parallel num_threads(8) private(own, window) map(from: threads)
    own = omp_get_thread_num()
    window = [own, 100*own]
    a(own) = own
    !$omp barrier
    b(own) = a(7 - own) + window(2)
    !$omp master
    threads = omp_get_num_threads()
    !$omp end master
    !$omp end target parallel
    call check(all(b == [(7 + 99*k, k=0, 7)]) .and. threads == 8, 'a barrier')
  end subroutine

  subroutine count_in_turn
    integer :: count, singles, total, i, order(20), next
    count = 0; singles = 0; total = 0; next = 0
    !$omp target parallel num_threads(5) map(count, singles, next) reduction(+:total)
    !$omp critical
    count = 2*count + 1
    !$omp end critical
    !$omp single
    singles = singles + 1
    !$omp end single
    total = total + singles
    !$omp do ordered schedule(static, 1)
    do i = 1, 20
      !$omp ordered
      next = next + 1
      order(next) = i
      !$omp end ordered
    end do
    !$omp end target parallel
    call check(count == 31 .and. singles == 1 .and. total == 5, 'critical and single')
    call check(all(order == [(i, i=1, 20)]), 'ordered')
  end subroutine

  subroutine tree_in_teams(width)
    integer :: width, sums(0:39), partial(0:width - 1), own, half, team
    !$omp target teams num_teams(40) thread_limit(width) private(partial)
    !$omp parallel private(own, half)
    own = omp_get_thread_num()
    partial(own) = own + omp_get_team_num()
    half = width/2
    do
      !$omp barrier
      if (half == 0) exit
      if (own < half) partial(own) = partial(own) + partial(own + half)
      half = half/2
    end do
    if (own == 0) sums(omp_get_team_num()) = partial(0)
    !$omp end parallel
    !$omp end target teams
    call check(all(sums == [(120 + 16*team, team=0, 39)]), 'a tree of sums')
  end subroutine

  subroutine iterate
    integer :: ring(0:5), own, left, step, total, i
    ring = [(i, i=0, 5)]
    total = 0
    !$omp target parallel num_threads(6) private(own, left, step) map(total)
    own = omp_get_thread_num()
    do step = 1, 2
      left = ring(modulo(own - 1, 6))
      !$omp barrier
      ring(own) = left + step
      !$omp barrier
      !$omp do reduction(+:total)
      do i = 0, 5
        total = total + ring(i)
      end do
    end do
    !$omp end target parallel
    call check(all(ring == [7, 8, 3, 4, 5, 6]) .and. total == 21 + 33, 'a loop round barriers')
  end subroutine
end program
