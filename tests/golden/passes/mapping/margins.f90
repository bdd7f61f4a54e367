! Only the loop that picks the element of the reduction stays mapped.
! flags: -acc
! pass: margins
! mapping: gpu
subroutine totals(a, p, n)
  real :: a(n, 80), p(80)
  !$acc parallel loop collapse(2) reduction(+:p)
  do k = 1, 80
    do i = 1, n
      p(k) = p(k) + a(i, k)
    end do
  end do
end subroutine
