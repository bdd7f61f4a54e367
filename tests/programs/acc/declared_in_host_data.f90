! Under host_data a declared array stands for its device copy, which is not itself declared data.
! flags: -acc
program declared_in_host_data
  implicit none
  real, allocatable :: work(:)
  !$acc declare device_resident(work)
  real :: last

  allocate (work(100))
  !$acc host_data use_device(work)
  call fill(work, 1.)
  call fill(work, 2.)
  !$acc end host_data
  !$acc serial copyout(last)
  last = work(100)
  !$acc end serial
  if (last /= 2) error stop 'the second call filled another copy'
  print *, 'PASSED'
contains
  subroutine fill(a, value)
    real :: a(100), value
    !$acc kernels deviceptr(a)
    a = value
    !$acc end kernels
  end subroutine
end program
