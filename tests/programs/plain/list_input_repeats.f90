! A repeated value in list-directed input runs from a scalar into an array of any rank.
program repeats
  character(40) :: text = '3*7 8 1e1 3*T 0'
  integer :: first, grid(3, 2) = 0
  logical :: flag, flags(3)
  read (text, *) first, grid(::2, :), flag, flags
  if (first /= 7 .or. any([grid] /= [7, 0, 7, 8, 0, 10])) error stop 'integers'
  if (.not. flag .or. any(flags .neqv. [.true., .true., .false.])) error stop 'logicals'
  print *, 'PASSED'
end program
