! A region that assigns an element through a pointer, and also uses its array, stops.
! flags: -acc
! stops: element_by_pointer.f90:15: error: 'p' is assigned
program element_by_pointer
  integer, target :: a(100), other
  integer, pointer :: p
  p => other
  !$acc kernels
  p = 3
  a = p
  !$acc end kernels
  if (any(a /= 3)) stop

  p => a(5)
  !$acc kernels
  p = 7
  other = sum(a)
  !$acc end kernels
end program
