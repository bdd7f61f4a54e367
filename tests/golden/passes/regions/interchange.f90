! A sweep through levels becomes one launch, with a thread for each column.
! flags: -acc
! pass: interchange
subroutine sweep(a)
  real :: a(64, 64)
  !$acc kernels
  do k = 2, 64
    do i = 1, 64
      a(i, k) = a(i, k - 1)
    end do
  end do
  !$acc end kernels
end subroutine
