! With unified shared memory, the host and the device see each other's changes, whatever the clauses.
! flags: -mp=gpu
include 'checks.inc'

module settings
  !$omp requires unified_shared_memory
  integer :: factor = 1
  !$omp declare target(factor)
contains
  integer function scaled(i)
    !$omp declare target
    scaled = factor*i
  end function
end module

program unified
  use settings
  integer, allocatable :: heap(:)
  integer :: stack(20), i
  allocate (heap(20))
  !$omp target enter data map(alloc: heap, stack)
  heap = 100; stack = 100; factor = 2
  !$omp target teams loop map(alloc: stack)
  do i = 1, 20
    heap(i) = heap(i) + scaled(i)
    stack(i) = stack(i) + 1
  end do
  call check(heap(3) == 106 .and. stack(3) == 101, 'both ways')
  call conclude
end program
