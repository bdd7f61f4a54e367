! OpenACC compute regions: which loops run in parallel must never change the answer.
! flags: -acc
include 'checks.inc'
module helpers
  implicit none
  real(8) :: gain = 1
  real(8), allocatable :: offsets(:)
  !$acc declare create(gain, offsets)
  type :: grid
    integer :: n
    real(8), allocatable :: u(:, :)
  end type grid
  type :: pair
    real(8) :: first, rest(2)
  end type pair
contains
  real(8) function amplified(x, k)
    !$acc routine seq
    real(8), intent(in) :: x
    integer, intent(in) :: k
    amplified = gain*x + offsets(k)
  end function amplified

  subroutine smooth(g, sweeps)
    type(grid), intent(inout) :: g
    integer, intent(in) :: sweeps
    integer :: i, j, sweep
    !$acc kernels
    do sweep = 1, sweeps
      do j = 2, g%n
        do i = 1, g%n
          g%u(i, j) = g%u(i, j) + g%u(i, j - 1)
        end do
      end do
    end do
    !$acc end kernels
  end subroutine smooth
end module helpers

program compute
  use helpers
  implicit none
  integer, parameter :: n = 300
  real(8) :: a(n), b(0:n), c(n, 4), work(4), base(4), s, t, last, peak, x(n)
  integer :: i, j, k, hits, bins(0:4), extent(2), order(n), slot
  logical :: found, offload
  type(grid) :: g
  type(pair) :: p, q

  x = [(i, i = 1, n)]
  a = x
  !$acc kernels
  do i = 2, n
    a(i) = a(i) + a(i - 1)
  end do
  !$acc end kernels
  call check(all(a == x*(x + 1)/2), 'a recurrence in kernels')

  s = 10
  peak = 0
  !$acc kernels
  k = 2
  do i = 1, n
    t = k*x(i)
    s = s + t
    if (t > peak) peak = t
  end do
  do i = 1, n
    last = x(i)/s
    a(i) = last
  end do
  !$acc end kernels
  call check(s == 10 + n*(n + 1) .and. peak == 2*n .and. k == 2, 'inferred reductions')
  call check(last == n/s .and. all(a == x/s), 'the last value of a scalar')

  !$acc kernels
  b = 1
  b(1:n) = 2*x + b(0)
  c(:, 2) = b(n:1:-1)
  a = x
  a(2:n) = a(1:n - 1)
  s = sqrt(sum(x*0 + 3))
  where (x > 100)
    c(:, 1) = x
  elsewhere
    c(:, 1) = -1
  end where
  hits = count(c(:, 1) > 0)
  !$acc end kernels
  call check(all(b(1:) == 2*x + 1) .and. all(c(:, 2) == 2*(n + 1 - x) + 1), 'array syntax')
  call check(a(1) == 1 .and. all(a(2:) == x(:n - 1)), 'an overlapping assignment')
  call check(s == 30 .and. hits == n - 100, 'array reductions and where')

  base = [1, 2, 3, 4]
  extent = [n, 4]
  t = -1
  !$acc parallel loop gang vector private(work) firstprivate(base)
  do i = 1, extent(1)
    t = 0
    base(1) = 1
    !$acc loop seq
    do j = 1, 4
      work(j) = base(j)*i
    end do
    !$acc loop reduction(+:t)
    do j = 1, 4
      t = t + work(5 - j)
    end do
    a(i) = t
  end do
  call check(all(a == 10*x) .and. t == -1, 'private data')

  !$acc parallel loop private(q)
  do i = 1, n
    p%first = i
    q%rest(1) = 2*p%first
    a(i) = q%rest(1)
  end do
  call check(all(a == 2*x), 'private objects')

  k = 5
  s = 0
  !$acc parallel num_gangs(8) vector_length(64) reduction(+:s)
  k = k + 1
  !$acc loop collapse(2)
  do j = 1, 4
    do i = 1, n
      c(i, j) = k*j
      s = s + j
    end do
  end do
  !$acc end parallel
  call check(all(c(:, 3) == 18) .and. s == 10*n .and. k == 5, 'scalars of a parallel region')

  s = 0
  !$acc parallel
  do i = 1, n
    t = x(i)
  end do
  a(1) = t
  !$acc loop seq reduction(+:s)
  do i = 1, n
    s = s + x(i)
  end do
  !$acc end parallel
  call check(a(1) == n .and. s == n*(n + 1)/2, 'sequential loops in a parallel region')

  bins = 0
  hits = 0
  order = 0
  found = .false.
  !$acc parallel loop copy(hits, found) private(slot)
  do i = 1, n
    !$acc atomic
    bins(mod(i, 5)) = bins(mod(i, 5)) + 1
    !$acc atomic capture
    hits = hits + 1
    slot = hits
    !$acc end atomic
    order(slot) = i
    if (i == 77) found = .true.
  end do
  call check(all(bins == n/5) .and. hits == n .and. sum(order) == n*(n + 1)/2, 'atomics')
  call check(found, 'a shared flag')

  !$acc parallel loop reduction(+:bins)
  do i = 1, n
    bins(mod(i, 5)) = bins(mod(i, 5)) + 2
  end do
  call check(all(bins == 3*n/5), 'a reduction into an array')

  !$acc serial copy(s)
  s = x(3)
  do i = 1, 3
    s = s*x(i + 1)
  end do
  a(1) = s
  !$acc end serial
  call check(s == 72 .and. a(1) == 72, 'serial')

  do k = 0, 1
    offload = k == 1
    !$acc region do if(offload)
    do 10 i = 1, n
  a(i) = x(i) + k
10  continue
    call check(all(a == x + k), 'an if clause')
  end do

  allocate (offsets(2))
  gain = 3
  offsets = [100, 200]
  !$acc update device(gain, offsets)
  gain = 4
  !$acc kernels loop independent
  do i = 1, n
    a(i) = amplified(x(i), 2)
  end do
  call check(all(a == 3*x + 200) .and. amplified(1d0, 1) == 104, 'a routine with declared data')
  deallocate (offsets)

  g%n = 6
  allocate (g%u(6, 6), source=1d0)
  call smooth(g, 2)
  call check(all(g%u(3, :) == [1, 3, 6, 10, 15, 21]), 'sequential loops round a parallel one')
  call conclude
end program compute
