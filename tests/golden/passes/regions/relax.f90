! The first `seq` loop becomes a level. The second is a sum, which keeps its order.
! flags: -acc
! pass: relax
subroutine columns(a, total)
  real :: a(64, 64), total(64)
  !$acc parallel loop gang vector
  do i = 1, 64
    !$acc loop seq
    do k = 1, 64
      a(i, k) = k
    end do
  end do
  !$acc parallel loop gang vector
  do i = 1, 64
    !$acc loop seq
    do k = 1, 64
      total(i) = total(i) + a(i, k)
    end do
  end do
end subroutine
