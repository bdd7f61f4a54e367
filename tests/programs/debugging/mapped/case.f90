program mapped
  implicit none
  integer, parameter :: n = 300
  type grid
    real(8), allocatable :: cells(:)
  end type
  type(grid) :: g
  real(8) :: a(n), b(n), c(n), work(n), lost(n), part(n), scale, total
  integer :: i
  logical :: right
  right = command_argument_count() == 0
  allocate (g%cells(n), source=1d0)
  a = 1; c = 7; work = 8; lost = 0; part = 1; scale = 1; total = 5

  !$acc data copyin(a, scale, lost, g, g%cells) copy(total) copyout(b) create(c, work)
  a(5) = 2; scale = 3; total = 0
  !$acc update device(a(5:5), scale, total, c) if(right)
  !$acc parallel loop
  do i = 1, n
    work(i) = a(i)
  end do
  !$acc parallel loop present(scale)
  do i = 1, n
    b(i) = scale*work(i)
  end do
  !$acc parallel loop reduction(+:total)
  do i = 1, n
    total = total + b(i)
  end do
  !$acc parallel loop
  do i = 1, n
    lost(i) = c(i) + 1
    g%cells(i) = 2
  end do
  !$acc update self(lost, g%cells) if(right)
  !$acc end data
  total = total + lost(n)
  total = total + g%cells(1)

  !$omp target enter data map(to: part(101:200))
  part(1) = 4
  part(150) = 4
  !$omp target update to(part(150:150)) if(right)
  !$omp target teams distribute parallel do
  do i = 101, 200
    part(i) = part(i) + 1
  end do
  !$omp target update from(part(101:200)) if(right)
  !$omp target exit data map(delete: part(101:200))
  if (total + part(150) == 3*(n + 1) + 8 + 2 + 5) print *, 'PASSED'
end program
