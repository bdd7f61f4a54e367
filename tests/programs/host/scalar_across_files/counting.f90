! Plain Fortran, called without interfaces.
subroutine lengthen(label, n)
  character(*) :: label
  n = n + len(label)
end subroutine lengthen

real function half(x)
  half = x/2
end function half
