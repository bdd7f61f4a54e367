! Local variables of a do concurrent stay local, as pointers and in a labelled loop too.
program locality
  real, target :: cells(2) = 0
  real, pointer :: p(:)
  real :: x
  x = 5
  p => cells
  do 10 concurrent (i = 1:2) local(x) local_init(p)
    x = i
    p(i) = x
    nullify (p)
10 continue
  if (x /= 5 .or. .not. associated(p) .or. any(cells /= [1, 2])) error stop 'not local'
  print *, 'PASSED'
end program
