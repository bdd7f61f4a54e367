! The fields of a record may stand anywhere, and are not the variables of the same names.
! flags: -cuda
program parcels
  structure /lid/
    logical weight
  end structure
  structure /parcel/
    integer weight
    record /lid/ top
  end structure
  record /parcel/ box(2)
  real :: weight
  real, device :: weight_d
  box(1).weight = 7
  box(1).top.weight = .true.
  weight = 2.5
  weight_d = weight
  if (box(1).weight /= 7 .or. .not. box(1).top.weight) then
    error stop 'wrong field'
  end if
  if (weight_d /= 2.5) error stop 'wrong variable'
  print *, 'PASSED'
end program
