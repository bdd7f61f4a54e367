! An inner loop's reduction clause says nothing of an outer loop that reads the running total.
! flags: -acc
program inner_clause
  integer :: a(40, 30), running(30), total
  a = 1
  total = 0
  !$acc kernels
  do j = 1, 30
    !$acc loop reduction(+:total)
    do i = 1, 40
      total = total + a(i, j)
    end do
    running(j) = total
  end do
  !$acc end kernels
  if (any(running /= [(40*j, j=1, 30)])) error stop 'wrong totals'
  print *, 'PASSED'
end program
