program main
  implicit none
  type :: settings
    integer :: factor
    character(100000) :: notes
  end type
  type(settings) :: config
  integer :: a(10), i
  config%factor = 2
  !$acc data copyin(config) copyout(a)
  config%factor = 3 ! the device keeps its own
  !$acc parallel loop async
  do i = 1, 10
    a(i) = config%factor*i
  end do
  !$acc wait
  !$acc update device(config%factor)
  !$acc parallel loop
  do i = 1, 10
    a(i) = a(i)*config%factor
  end do
  !$acc end data
  print '(i0)', sum(a)
end program
