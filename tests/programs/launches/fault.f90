! flags: -acc
! only: cuda
! stops: fault.f90:15: error: the OpenACC region failed
! Among regions that share launches and waits, the one that faults is named.
program fault
  implicit none
  integer :: a(100), places(100), i, step
  places = 2000000000
  !$acc data create(a) copyin(places)
  do step = 1, 10
    !$acc parallel loop
    do i = 1, 100
      a(i) = i
    end do
    !$acc parallel loop
    do i = 1, 100
      a(places(i)) = i
    end do
    !$acc parallel loop
    do i = 1, 100
      a(i) = 2*a(i)
    end do
  end do
  !$acc end data
end program
