! Valid formats, item lists and namelists are not taken for extensions.
program transfers
  integer :: first = 1, status
  namelist /pair/ late
  namelist /pair/ first
  integer :: late = 2
  character(80) :: line, widthless = '(i)'
  write (line, '(es0.2)') 1500.0
  if (line /= '1.50E+3' .and. line /= '1.50E+03') error stop 'a zero width'
  write (line, '(3f4.1)') (x, x = 0.5, 1.5, 0.5)
  if (line /= ' 0.5 1.0 1.5') error stop 'a real index'
  write (line, '(i3)', iostat=status) 2.5
  if (status == 0) error stop 'a statement that looks for errors'
  write (line, pair)
  if (index(line, 'LATE') > index(line, 'FIRST')) error stop 'the order of a namelist'
  write (line, widthless) 7
  if (adjustl(line) /= '7') error stop 'a format in a variable'
  print *, 'PASSED'
end program
