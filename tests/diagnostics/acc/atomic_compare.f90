! A valid `atomic compare` is refused for its clause, and not for the statement that follows.
! flags: -mp=gpu
subroutine raise(top)
  real :: top
  !$omp target map(top)
  !$omp atomic compare
  if (top < 3) top = 3
  !$omp end target
end subroutine
