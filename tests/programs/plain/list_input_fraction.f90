! List-directed input of a fraction for an integer stops at its line; it is not truncated.
! stops: list_input_fraction.f90:5: error: .*2.5
program p
  character(8) :: text = '1e3 2.5'
  read (text, *) m, n
end
