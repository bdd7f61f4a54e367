! A present clause for data that is not on the device stops the program with its name and line.
! flags: -acc
! stops: absent.f90:8: error: 'a' is not present on the device
program absent
  implicit none
  real :: a(10)
  a = 0
  !$acc kernels present(a)
  a = 1
  !$acc end kernels
end program absent
