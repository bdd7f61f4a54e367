! A scalar that is checked, or is a result, leaves a loop its team. The check still holds.
! flags: -acc
! mapping: gpu
! stops: checked_teams.f90:[0-9]+: error: an iteration reads 'inner' without assigning it
program checked_teams
  implicit none
  integer, parameter :: n = 90, m = 7
  integer :: a(n, m), b(n, m), sums(m), i, j, s, scale, inner, limit
  a = reshape([(mod(7*i, 13), i=1, n*m)], [n, m])
  b = 0
  !$acc kernels loop independent
  do j = 1, m
    if (j > 2) scale = a(1, j)
    s = 0
    do i = 1, n
      if (j > 2) s = s + scale*a(i, j)
    end do
    sums(j) = s
  end do
  if (any(sums /= [0, 0, a(1, 3:)*sum(a(:, 3:), 1)]) .or. s /= sums(m)) stop 'wrong sums'
  do limit = 5, 3, -2
    !$acc kernels loop independent
    do j = 1, m
      !$acc loop independent
      do i = 1, n
        if (a(i, j) > 4) inner = a(i, j)**2
        if (a(i, j) > limit) b(i, j) = inner
      end do
      sums(j) = j
    end do
    if (limit == 5 .and. any(b /= merge(a**2, 0, a > 5))) stop 'wrong squares'
  end do
end program
