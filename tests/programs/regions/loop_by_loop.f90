! Under -stdpar, each do concurrent moves to the device unless it, or what it calls, cannot.
! flags: -stdpar
module shapes
  implicit none
  integer :: offset = 3
contains
  pure integer function shifted(i)
    integer, intent(in) :: i
    shifted = i + offset
  end function

  pure integer function digit_count(i)
    integer, intent(in) :: i
    character(8) :: text
    write (text, '(i0)') i
    digit_count = len_trim(text)
  end function

  pure integer function doubled(i)
    integer, intent(in) :: i
    doubled = 2*i
  end function
end module

program loop_by_loop
  use openacc
  use shapes
  implicit none
  integer :: a(100), i
  integer, allocatable :: last
  logical :: moved(100)
  allocate (last)
  do concurrent (i = 1:100)
    a(i) = shifted(i)
  end do
  do concurrent (i = 1:100)
    a(i) = a(i) + digit_count(i)
  end do
  do concurrent (i = 1:100)
    a(i) = a(i) + digit_count(i)
  end do
  do concurrent (i = 1:100)
    a(i) = doubled(a(i))
    last = i
    moved(i) = acc_on_device(acc_device_not_host)
  end do
  if (sum(a) /= 2*(5350 + 2*192) .or. .not. all(moved) .or. last /= 100) error stop 'wrong'
  print *, 'PASSED'
end program
