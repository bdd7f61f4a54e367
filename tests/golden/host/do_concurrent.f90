! -stdpar launches the loop that the device can run, and leaves the other on the host.
! flags: -stdpar -w
subroutine clear(a, n)
  real :: a(n)
  real(16) :: wide(n)
  do concurrent (i = 1:n)
    a(i) = 0
  end do
  do concurrent (i = 1:n)
    wide(i) = 0
  end do
end subroutine
