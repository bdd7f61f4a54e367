! Under -gpu=managed, every allocatable can be used by device code, however it came to be allocated.
! flags: -cuda -gpu=managed
module relax
  implicit none
  type :: grid
    real, allocatable :: u(:)
  end type grid
contains
  subroutine halve(a)
    use cudafor
    real, contiguous :: a(:)
    integer :: i
    !$cuf kernel do
    do i = 1, size(a)
      a(i) = a(i)/2
    end do
    if (cudaDeviceSynchronize() /= cudaSuccess) error stop 'kernel'
  end subroutine halve
end module relax

program all_managed
  use relax
  implicit none
  real, allocatable :: a(:), b(:)
  real, pointer :: p(:)
  character(:), allocatable :: name
  type(grid) :: g, h

  allocate (a(4), source=8.0)
  call halve(a)
  b = a + 2
  call halve(b(2:3))
  allocate (p(2), source=b(1:2))
  call halve(p)
  g%u = [p, 1.0]
  h = g
  call halve(h%u)
  name = 'grid'
  if (any(g%u /= [3.0, 1.5, 1.0]) .or. any(h%u /= g%u/2) .or. len(name) /= 4) error stop 'values'
  print *, 'PASSED'
end program all_managed
