program main
  use loops
  implicit none
  real, allocatable :: a(:)
  integer :: i
  allocate (a(3000))
  a(:) = [(i, i=1, 3000)]
  do i = 1, 3
    call step(a, i*1000)
  end do
  if (a(1) /= 0 .or. a(2500) /= 4999) error stop 'in a loop'
  a = 2*a ! on the device, where step's loops have left it
  if (maxval(abs(a)) /= 11998) error stop 'a statement'
  if (passed_on(3000) /= 12000) error stop 'in another file'
  if (kept_small(3) /= 3) error stop 'on the host'
  print *, 'PASSED'
contains
  subroutine step(a, n)
    integer :: n, i
    real :: a(n), flux(0:n)
    flux(0) = a(1)**2
    do concurrent(i=1:n)
      flux(i) = a(i)**2
    end do
    if (n < 3000) return
    do concurrent(i=1:n)
      a(i) = flux(i) - flux(i - 1)
    end do
  end subroutine

  real function passed_on(n)
    integer :: n
    real :: work(n, 2)
    work = 1
    call double(work)
    passed_on = sum(work)
  end function

  integer function kept_small(n)
    integer :: n
    real :: work(n)
    call random_number(work)
    kept_small = count(work < 1)
  end function
end program
