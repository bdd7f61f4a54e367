! OpenMP's data environment: one reference count, map modifiers, declared data, device addresses,
! and the table that it shares with OpenACC.
! flags: -mp=gpu -acc
include 'checks.inc'
module state
  implicit none
  real :: factor = 3
  real, allocatable :: table(:)
  !$omp declare target(factor, table)
  type :: mesh
    integer :: n
    real, allocatable :: u(:)
  end type
contains
  real function scaled(i)
    !$omp declare target
    integer, value :: i
    scaled = factor*table(i)
  end function
end module

program data
  use state
  use omp_lib
  use openacc
  use iso_c_binding
  implicit none
  integer, parameter :: n = 40
  real, target :: a(n), b(n)
  real, pointer :: view(:)
  type(mesh) :: grid
  type(c_ptr) :: buffer
  integer :: i, k, device
  logical :: on_host

  device = omp_get_default_device()
  a = 1
  !$omp target enter data map(to: a)
  a = 2
  !$omp target data map(tofrom: a)
  !$omp target teams loop
  do i = 1, n
    a(i) = a(i) + 10
  end do
  !$omp end target data
  call check(all(a == 2), 'present data does not move')
  call check(acc_is_present(a), 'OpenACC sees it')
  !$omp target update from(a(1:10))
  call check(all(a(:10) == 11) .and. all(a(11:) == 2), 'update of a section')
  !$omp target map(always, tofrom: a)
  a(n) = a(n) + 1
  !$omp end target
  call check(a(n) == 3, 'always')
  !$omp target enter data map(alloc: a)
  !$omp target exit data map(delete: a)
#if __GNUC__ >= 12 /* gfortran 11's omp_lib lacks the memory routines */
  call check(omp_target_is_present(c_loc(a), device) == 0, 'delete drops every reference')
#endif

  k = 5
  !$omp target
  k = k + 1
  !$omp end target
  call check(k == 5, 'a scalar is firstprivate')
  !$omp target defaultmap(tofrom: scalar)
  block
    k = k + 1
  end block
  call check(k == 6, 'defaultmap, on a block without an end directive')
  !$omp target map(to: k) map(from: b)
  k = k + 1
  b = k
  !$omp end target
  call check(k == 6 .and. all(b == 7), 'a scalar that is only mapped to')

  allocate (table(n), source=[(real(i), i=1, n)])
  factor = 4
  !$omp target update to(table)
  !$omp target teams distribute parallel do map(from: b)
  do i = 1, n
    b(i) = scaled(i)
  end do
  call check(all(b == 3*table), 'declared data keeps its initial value on the device')

  table = 2*table
  !$omp target enter data map(to: table)
  !$omp target
  table = table/2
  !$omp end target
  !$omp target exit data map(from: table)
  call check(table(3) == 3, 'clauses copy a declared allocatable')

  grid%n = n
  allocate (grid%u(n), source=1.0)
  !$omp target teams distribute parallel do map(tofrom: grid)
  do i = 1, grid%n
    grid%u(i) = grid%u(i) + i
  end do
  call check(all(grid%u == table + 1), 'an object takes its allocatable components along')

#if __GNUC__ >= 12
  buffer = omp_target_alloc(int(4*n, c_size_t), device)
  call c_f_pointer(buffer, view, [n])
  call fill(view)
  call check(omp_target_memcpy(c_loc(b), buffer, int(4*n, c_size_t), 0_c_size_t, 0_c_size_t, &
                               omp_get_initial_device(), device) == 0, 'omp_target_memcpy')
  call check(all(b == -table), 'is_device_ptr')
  call omp_target_free(buffer, device)
#endif
  a = 0
  !$omp target data map(from: a)
  !$omp target data use_device_addr(a)
  call fill(a)
  !$omp end target data
  !$omp end target data
  call check(all(a == -table), 'use_device_addr')

  do k = 0, 1
    !$omp target if(k == 1) map(from: on_host)
    on_host = omp_is_initial_device()
    !$omp end target
    call check(on_host .eqv. k == 0, 'if')
  end do

  !$omp parallel num_threads(2)
  !$omp single
  !$omp task depend(out: a)
  a = 8
  !$omp end task
  !$omp target nowait depend(inout: a)
  a = a + 1
  !$omp end target
  !$omp taskwait
  !$omp end single
  !$omp end parallel
  call check(all(a == 9), 'depend')
  call conclude
contains
  subroutine fill(x)
    real :: x(n)
    integer :: j
    !$omp target teams distribute parallel do is_device_ptr(x)
    do j = 1, n
      x(j) = -j
    end do
  end subroutine
end program
