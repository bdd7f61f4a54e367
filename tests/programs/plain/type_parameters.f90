! The parameter of a type is not an implicitly typed real.
program sized
  type row(b)
    integer, len :: b
    integer :: cells(b)
  end type
  type(row(3)) :: r
  if (size(r%cells) /= 3) error stop 'wrong size'
  print *, 'PASSED'
end program
