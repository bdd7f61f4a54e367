! Under -gpu=deepcopy a clause moves an object with all that it reaches, and restores its addresses.
! flags: -acc -gpu=deepcopy
include 'checks.inc'
program components
  use openacc
  implicit none
  type :: cell
    real, allocatable :: weights(:)
  end type
  type :: mesh
    type(cell), allocatable :: cells(:)
    real, pointer :: totals(:) => null()
  end type
  type(mesh) :: grid
  integer :: i

  allocate (grid%cells(5), grid%totals(5))
  do i = 1, 5
    allocate (grid%cells(i)%weights(i), source=real(i))
  end do
  !$acc enter data copyin(grid)
  call check(acc_is_present(grid%cells(4)%weights), 'components go too')
  !$acc parallel loop present(grid)
  do i = 1, 5
    grid%totals(i) = sum(grid%cells(i)%weights)
    grid%cells(i)%weights(1) = -i
  end do
  !$acc update self(grid)
  call check(all(grid%totals == [1, 4, 9, 16, 25]), 'update')
  grid%cells(2)%weights(1) = 0
  !$acc exit data copyout(grid)
  call check(grid%cells(2)%weights(1) == -2, 'copyout')
  call check(.not. acc_is_present(grid%totals), 'components leave too')

  !$acc parallel loop
  do i = 1, 5
    grid%cells(i)%weights(i) = 7
  end do
  call check(grid%cells(5)%weights(5) == 7, 'without a clause')
  deallocate (grid%cells, grid%totals)
  call conclude
end program
