program main
  use smoothing
  implicit none
  real :: values(5) = [0, 0, 9, 0, 3]

  call smooth(size(values), values)
  print '(5f4.1)', values
end program main
