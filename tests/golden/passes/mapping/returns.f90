! The launch that ends a region offers to send its totals back.
! flags: -acc
! pass: returns
subroutine totals(a, p, n)
  real :: a(n), p(2)
  !$acc parallel loop reduction(+:p)
  do i = 1, n
    p = p + a(i)
  end do
end subroutine
