! OpenACC data directives and routines. Host and device copies are given different values, so that
! each check sees which of them was used.
! flags: -acc -cuda
include 'checks.inc'
module parts
  implicit none
  type :: field
    real, allocatable :: v(:)
    real :: scale
  end type field
contains
  attributes(global) subroutine negate(a, n)
    integer, value :: n
    real :: a(n)
    if (threadIdx%x <= n) a(threadIdx%x) = -a(threadIdx%x)
  end subroutine negate

  subroutine add_one(a, extra)
    real, intent(inout) :: a(:)
    real, intent(in), optional :: extra(:)
    integer :: i
    !$acc parallel loop copyin(extra)
    do i = 1, size(a)
      a(i) = a(i) + 1
      if (present(extra)) a(i) = a(i) + extra(i)
    end do
  end subroutine add_one

  subroutine double_part(a, first, last)
    integer, intent(in) :: first, last
    real, intent(inout) :: a(*)
    integer :: i
    !$acc parallel loop copy(a(first:last))
    do i = first, last
      a(i) = 2*a(i)
    end do
  end subroutine double_part

  real function scaled(f, i)
    !$acc routine seq
    type(field), intent(in) :: f
    integer, intent(in) :: i
    scaled = f%scale*f%v(i)
  end function scaled

  subroutine reverse(a, n)
    integer, intent(in) :: n
    real, intent(inout) :: a(n)
    real :: copy(n)
    !$acc declare copy(a) create(copy)
    !$acc kernels default(present)
    copy = a
    !$acc end kernels
    !$acc kernels default(present)
    a = copy(n:1:-1)
    !$acc end kernels
    if (n > 0) return
    call fail('an empty array')
  end subroutine reverse
end module parts

program data_directives
  use cudafor
  use openacc
  use parts
  implicit none
  integer, parameter :: n = 40
  real :: a(n), b(0:n - 1), m(6, 5), x(n), total
  real, device :: a_d(n)
  real, managed, allocatable :: shared(:)
  type(field) :: f, cells(3)
  integer :: i, j, limit(1)

  call check(acc_get_num_devices(acc_get_device_type()) >= 1, 'the device count')
  call acc_set_device_num(acc_get_num_devices(acc_device_nvidia), acc_device_nvidia)
  call check(acc_get_device_num(acc_device_nvidia) == 0, 'a device number that wraps round')
  x = [(i, i = 1, n)]

  a = 0
  !$acc parallel loop
  do i = 1, n
    if (acc_on_device(acc_device_nvidia)) a(i) = 1
  end do
  call check(all(a == 1) .and. acc_on_device(acc_device_host), 'acc_on_device')

  a = x
  !$acc data copyout(a) copyin(a)
  a = -1
  call add_one(a)
  call check(all(a == -1) .and. acc_is_present(a(3:5)), 'present data stays on the device')
  !$acc update self(a(1:2))
  call check(all(a(1:3) == [2, 3, -1]), 'an update of a section')
  call add_one(a, x)
  !$acc end data
  call check(all(a == 2*x + 2) .and. .not. acc_is_present(a), 'the end of a data region')

  a = x
  !$acc enter data copyin(a)
  call acc_copyin(a)
  call add_one(a)
  !$acc exit data copyout(a)
  call check(all(a == x), 'a counted reference')
  call acc_copyout(a, 4*n)
  call check(all(a == x + 1), 'the last reference')
  !$acc enter data create(a)
  !$acc enter data create(a)
  !$acc exit data delete(a) finalize
  !$acc update host(a) if_present
  call check(.not. acc_is_present(a), 'finalize')

  m = 1
  !$acc parallel loop collapse(2) copy(m(2:4, 2:3))
  do j = 2, 3
    do i = 2, 4
      m(i, j) = 5
    end do
  end do
  call check(count(m == 5) == 6 .and. count(m == 1) == 24, 'a strided section in a clause')
  m = 1
  call add_one(m(2, :), m(3, :))
  call check(all(m(2, :) == 3) .and. count(m == 1) == 25, 'interleaved rows')
  a = x
  call double_part(a, 11, 20)
  call check(all(a(11:20) == 2*x(11:20)) .and. a(10) == 10 .and. a(21) == 21, 'an assumed size')
  a = x
  call reverse(a, n)
  call check(all(a == n + 1 - x) .and. .not. acc_is_present(a), 'declare in a procedure')

  total = 0
  limit = 0
  !$acc data copy(total) copyin(x) create(limit)
  total = -5
  !$acc serial
  limit(1) = 10
  !$acc end serial
  do j = 1, 2
    !$acc parallel loop reduction(+:total)
    do i = 1, limit(1)
      total = total + x(i)
    end do
  end do
  call check(total == -5 .and. limit(1) == 0, 'the host copies of present scalars')
  !$acc end data
  call check(total == 110, 'a reduction into a present scalar, with a bound from the device')

  b = x
  !$acc data copy(b)
  !$acc host_data use_device(b)
  call negate<<<1, 64>>>(b(10), 5)
  a_d = b
  !$acc end host_data
  !$acc end data
  a = a_d
  call check(all(b(10:14) == -x(11:15)) .and. b(9) == 10 .and. all(a == b), 'host_data')

  allocate (f%v(n), shared(n))
  f%v = x
  f%scale = 2
  shared = 1
  !$acc enter data copyin(f, f%v, shared) create(a) async(1)
  !$acc parallel loop present(f%v, a) async(1)
  do i = 1, n
    a(i) = f%scale*f%v(i) + shared(i)
  end do
  !$acc parallel loop async(2) wait(1)
  do i = 1, n
    f%v(i) = a(n + 1 - i) + a_d(1)
  end do
  !$acc wait(2) async(3)
  !$acc exit data copyout(f%v) delete(f, a) async(3)
  !$acc wait
  call check(all(f%v == 2*(n + 1 - x) + 2) .and. acc_async_test_all(), 'queues and components')

  !$acc enter data copyin(cells)
  do j = 1, size(cells)
    cells(j) = field(x(:j), j)
    !$acc enter data copyin(cells(j)%v)
  end do
  !$acc update device(cells)
  f%v = x
  !$acc parallel loop copyin(f, f%v)
  do j = 1, size(cells)
    cells(j)%v(j) = sum(cells(j)%v)*cells(j)%scale + scaled(f, j)
    cells(j)%scale = -1
  end do
  !$acc update self(cells)
  call check(all(cells%scale == -1) .and. cells(3)%v(3) == 3, 'an object with attached components')
  do j = 1, size(cells)
    !$acc exit data copyout(cells(j)%v)
  end do
  !$acc exit data copyout(cells)
  call check(all(cells(3)%v == [1, 2, 24]) .and. cells(1)%v(1) == 3, 'attached components')
  call conclude
end program data_directives
