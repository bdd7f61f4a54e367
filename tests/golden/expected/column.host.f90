# 1 "column.cuf"
! A kernel with scratch, a device procedure, module data and a directive loop with a reduction.
module column
  implicit none
  real(8) :: decay
private :: cufc_export_1
# 5 "column.cuf"
contains
  subroutine accumulate(n, w)
# 13 "column.cuf"
  integer(4), intent(in) :: n
# 13 "column.cuf"
  real(8) :: w(*)
# 13 "column.cuf"
  end subroutine

  subroutine fall(cufc_launch, rain, columns, levels)
# 15 "column.cuf"
  use cufc_host
# 21 "column.cuf"
  type(cufc_config) :: cufc_launch
# 21 "column.cuf"
  real(8), target :: rain(1, *)
# 21 "column.cuf"
  integer(4) :: columns
# 21 "column.cuf"
  integer(4) :: levels
# 21 "column.cuf"
  procedure(cufc_launcher), bind(c, name='cufc_launch_column_HAS_fall') :: cufc_start
# 21 "column.cuf"
  type(cufc_argument) :: cufc_arguments(3)
# 21 "column.cuf"
  call cufc_pass_assumed_size(cufc_arguments(1), rain)
# 21 "column.cuf"
  call cufc_pass_value(cufc_arguments(2), columns)
# 21 "column.cuf"
  call cufc_pass_value(cufc_arguments(3), levels)
# 21 "column.cuf"
  call cufc_start(cufc_launch, cufc_arguments)
# 21 "column.cuf"
  end subroutine
subroutine cufc_export_1(cufc_variable) bind(c, name='cufc_export_column_HAS_decay')
# 22 "column.cuf"
use cufc_host
# 22 "column.cuf"
type(cufc_argument) :: cufc_variable
# 22 "column.cuf"
call cufc_pass_static('column.cuf:4', cufc_variable, decay, cufc_constant)
# 22 "column.cuf"
end subroutine
# 22 "column.cuf"
end module

program ground
# 24 "column.cuf"
use cufc_host
  use column
  implicit none
  real(8), allocatable :: rain(:, :)
  real(8) :: total
  integer :: i
  total = 0
# 30 "column.cuf"
  i = 0
# 30 "column.cuf"
  call cufc_begin_allocate('column.cuf:30', cufc_device, .false._4)
# 30 "column.cuf"
  allocate (rain(8, 0:2))
# 30 "column.cuf"
  call cufc_end_allocate()
  call cufc_copy('column.cuf:31', rain, 4)
  block
# 32 "column.cuf"
  real(8) :: cufc_decay_2
# 32 "column.cuf"
  pointer (cufc_at_3, cufc_decay_2)
# 32 "column.cuf"
  cufc_at_3 = cufc_static('column.cuf:32', decay, cufc_constant)
# 32 "column.cuf"
  call cufc_copy('column.cuf:32', cufc_decay_2, 0.5d0)
# 32 "column.cuf"
  end block
  call fall(cufc_chevrons(1, 8), rain, 8, 2)
  total = 0
  block
# 35 "column.cuf"
  procedure(cufc_launcher), bind(c, name='cufc_launch_column_LOOP_1') :: cufc_start
# 35 "column.cuf"
  type(cufc_argument) :: cufc_arguments(2)
# 35 "column.cuf"
  call cufc_pass_value(cufc_arguments(1), total)
# 35 "column.cuf"
  if (cufc_allocated(rain)) then
# 35 "column.cuf"
  call cufc_pass(cufc_arguments(2), rain, cufc_lbound(rain, kind=8))
# 35 "column.cuf"
  else
# 35 "column.cuf"
  call cufc_pass(cufc_arguments(2))
# 35 "column.cuf"
  end if
# 35 "column.cuf"
  call cufc_start(cufc_loop_config(cufc_star, cufc_star, [integer(8) :: 1, 8, 1]), cufc_arguments)
# 35 "column.cuf"
  end block
# 39 "column.cuf"
  if (total /= 56) error stop 'wrong total'
  print *, 'PASSED'
end program
