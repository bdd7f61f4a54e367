! OpenMP's loops on the device, their clauses for variables, and teams and threads that a program counts.
! flags: -mp=gpu
include 'checks.inc'
program compute
  use omp_lib
  implicit none
  integer, parameter :: n = 37, m = 11
  integer :: a(n, m), sums(m), work(n), owner(n), bins(0:3), i, j, s, top, last, teams, runs

  !$omp target teams distribute parallel do simd collapse(2) map(from: a)
  do j = 1, m
    do i = 1, n
      a(i, j) = i + 100*j
    end do
  end do
  call check(all(a(:, 3) == [(i + 300, i=1, n)]), 'collapse')

  s = 1
  top = 0
  !$omp target teams loop collapse(2) reduction(+: s) reduction(max: top)
  do j = 1, m
    do i = 1, n
      s = s + a(i, j)
      top = max(top, a(i, j))
    end do
  end do
  call check(s == sum(a) + 1 .and. top == maxval(a), 'reductions')

  !$omp target teams distribute private(s, work)
  do j = 1, m
    s = 0
    !$omp parallel do
    do i = 1, n
      work(i) = 2*a(i, j)
    end do
    !$omp parallel do reduction(+: s)
    do i = 1, n
      s = s + work(n + 1 - i)
    end do
    sums(j) = s
  end do
  call check(all(sums == 2*sum(a, 1)), 'threads within teams')

  bins = 0
  !$omp target teams distribute parallel do lastprivate(last)
  do i = 1, n
    last = 3*i
    !$omp atomic
    bins(mod(i, 4)) = bins(mod(i, 4)) + 1
  end do
  call check(last == 3*n .and. all(bins == [9, 10, 9, 9]), 'lastprivate and atomic')

  !$omp target teams distribute num_teams(4) dist_schedule(static, 2) map(from: teams)
  do i = 1, n
    owner(i) = omp_get_team_num()
    if (i == 1) teams = omp_get_num_teams()
  end do
  call check(teams == 4 .and. all(owner == [(mod((i - 1)/2, 4), i=1, n)]), 'dist_schedule')

  runs = 0
  !$omp target parallel num_threads(6) map(runs)
  !$omp atomic
  runs = runs + 1
  !$omp end target parallel
  call check(runs == 6, 'each thread runs the region')
  call conclude
end program
