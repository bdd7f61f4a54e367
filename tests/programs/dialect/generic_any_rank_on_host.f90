! A private specific's assumed-size vector takes a strided matrix or an element, on the host too.
module raising
  implicit none
  private
  public :: raise
  interface raise
    module procedure raise_integers, raise_reals
  end interface
contains
  subroutine raise_integers(v, n)
    integer :: v(*), n
    v(:n) = v(:n) + 1
  end subroutine
  subroutine raise_reals(v, n)
    real :: v(*)
    integer :: n
    v(:n) = v(:n) + 2
  end subroutine
end module
program any_rank
  use raising
  implicit none
  integer :: counts(3, 2) = 0
  real :: sheet(2, 2) = 0
  call raise(counts(1:3:2, :), 4)
  call raise(sheet(1, 2), 2)
  if (any(counts /= reshape([1, 0, 1, 1, 0, 1], [3, 2]))) error stop 1
  if (any(sheet /= reshape([0, 0, 2, 2], [2, 2]))) error stop 2
  print *, 'PASSED'
end program
