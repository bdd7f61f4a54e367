! Data that never left the device is not mistaken for what takes its address, and a region and its
! routines see one another's changes to a declared scalar.
! flags: -acc
include 'checks.inc'
module shared_scalars
  integer :: given = 1, taken = 1
  !$acc declare copyin(given, taken)
contains
  integer function exchange()
    !$acc routine seq
    exchange = given
    taken = 8
  end function
end module

program lifetimes
  use shared_scalars
  implicit none
  real, allocatable :: a(:)
  integer :: k, seen(2)

  do k = 1, 3
    allocate (a(100), source=real(k))
    if (k < 3) then
      !$acc enter data copyin(a(k:))
    end if
    call check(total(a(3:)) == 98*k, 'an address that was freed')
    deallocate (a)
  end do
  call leave_behind
  call take_over

  !$acc serial
  given = 5
  seen(1) = exchange()
  seen(2) = taken
  !$acc end serial
  call check(all(seen == [5, 8]) .and. given == 1, 'declared scalars')
  call conclude
contains
  real function total(x)
    real :: x(:)
    !$acc kernels copyin(x)
    total = sum(x)
    !$acc end kernels
  end function

  subroutine leave_behind
    real :: local(1000)
    local = 1
    !$acc enter data copyin(local)
  end subroutine

  subroutine take_over
    real :: local(1000)
    local = 2
    call check(total(local) == 2000, 'an address on the stack')
  end subroutine
end program
