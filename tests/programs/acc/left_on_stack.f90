! A local that stays on the device is not mistaken for a later one at the same address.
! flags: -acc -mp
include 'checks.inc'
program left_on_stack
  implicit none
  integer :: k
  do k = 1, 3
    call check(total(k) == 16*k, 'a stale copy')
  end do
  call conclude
contains
  integer function total(k)
    integer :: k, a(8), scale, i
    a = k
    scale = k
    !$acc enter data copyin(a, scale)
    total = 0
    !$acc parallel loop reduction(+:total) present(a, scale)
    do i = 1, 8
      total = total + a(i) + scale
    end do
  end function
end program
