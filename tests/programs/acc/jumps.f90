! A jump out of a data construct ends it, and only those that it leaves.
! flags: -acc
include 'checks.inc'
program jumps
  use openacc
  implicit none
  real :: a(8), b(8)
  integer :: k

  a = 0
  call add_until(1)
  call check(all(a == 1) .and. .not. acc_is_present(a), 'return')

  !$acc data create(b)
  do k = 1, 5
    !$acc data copy(a)
    call add_until(0)
    if (k == 1) cycle
    if (k == 3) exit
    !$acc end data
  end do
  call check(all(a == 7) .and. acc_is_present(b), 'cycle and exit')
  !$acc data copy(a)
  call add_until(1)
  if (k == 3) go to 10
  call add_until(1)
  !$acc end data
  !$acc end data
10 call check(all(a == 8) .and. .not. acc_is_present(b), 'go to')
  call conclude
contains
  subroutine add_until(last)
    integer :: last, step
    !$acc data copy(a)
    do step = 1, 2
      !$acc kernels
      a = a + 1
      !$acc end kernels
      if (step == last) return
    end do
    !$acc end data
  end subroutine
end program
