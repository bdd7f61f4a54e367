! Under -gpu=managed, every allocatable can be used by device code, however it came to be allocated.
! flags: -cuda -gpu=managed
module relax
  implicit none
  type :: grid
    real, allocatable :: u(:)
  end type grid
contains
  attributes(global) subroutine halve_each(a)
    real :: a(:)
    a(threadIdx%x) = a(threadIdx%x)/2
  end subroutine halve_each

  subroutine halve(a)
    use cudafor
    real, contiguous :: a(:)
    call halve_each<<<1, size(a)>>>(a)
    if (cudaDeviceSynchronize() /= cudaSuccess) error stop 'kernel'
  end subroutine halve
end module relax

program all_managed
  use relax
  implicit none
  real, allocatable :: a(:), b(:)
  real, pointer :: p(:)
  character(:), allocatable :: name
  type(grid) :: g, h, k
  type(grid), allocatable :: copy

  allocate (a(4), source=8.0)
  call halve(a)
  b = a + 2
  call halve(b(2:3))
  allocate (p(2), source=b(1:2))
  call halve(p)
  g%u = [p, 1.0]
  h = g
  call halve(h%u)
  k = grid([6.0])
  call halve(k%u)
  allocate (copy, source=k)
  call halve(copy%u)
  if (k%u(1) /= 3 .or. copy%u(1) /= 1.5) error stop 'constructor and source='
  name = 'grid'
  if (any(g%u /= [3.0, 1.5, 1.0]) .or. any(h%u /= g%u/2) .or. len(name) /= 4) error stop 'values'
  print *, 'PASSED'
end program all_managed
