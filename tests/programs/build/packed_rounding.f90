! Optimised host code rounds a pair of numbers to single precision when it is told to.
! flags: -O3 -fno-inline
real(8) :: given(2), rounded(2)
given = 0.1d0 + command_argument_count()
call round(given, rounded)
if (any(rounded == given)) error stop 'not rounded'
print *, 'PASSED'
end

subroutine round(given, rounded)
  real(8) :: given(2), rounded(2)
  rounded(1) = real(given(1), 4)
  rounded(2) = real(given(2), 4)
end subroutine
