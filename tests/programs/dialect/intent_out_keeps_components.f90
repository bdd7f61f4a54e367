! intent(out) frees a structure's components, unless the procedure could then only crash.
! flags: -acc
module boxes
  implicit none
  type :: box
    integer :: count = 0
    real, allocatable :: x(:)
  end type
contains
  subroutine fill(all, n, k)
    integer, intent(in) :: n, k
    type(box), intent(out) :: all(n)
    all(k)%count = k
    !$acc kernels copyout(all(k)%x)
    all(k)%x(:) = k
    !$acc end kernels
  end subroutine

  subroutine renew(one)
    type(box), intent(out) :: one
    allocate (one%x(5))
    one%x(:) = 7
  end subroutine

  subroutine ask(one)
    type(box), intent(out) :: one
    if (allocated(one%x)) one%x(1) = 0
  end subroutine
end module

program main
  use boxes
  type(box) :: b(2)
  allocate (b(1)%x(3), b(2)%x(3))
  call fill(b, 2, 1)
  call fill(b, 2, 2)
  if (sum(b(1)%x) /= 3 .or. sum(b(2)%x) /= 6) error stop 'not kept'
  call renew(b(1))
  call ask(b(2))
  if (sum(b(1)%x) /= 35 .or. allocated(b(2)%x)) error stop 'not freed'
  print *, 'PASSED'
end program
