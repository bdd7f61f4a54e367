# 1 "column.cuf"
! A kernel with scratch, a device procedure, module data and a directive loop with a reduction.
! flags: --keep-arrays
module column
  implicit none
  real(8) :: decay
  private :: cufc_export_1
contains
# 7 "column.cuf"
  subroutine accumulate(n, w)
# 14 "column.cuf"
    integer(4), intent(in) :: n
    real(8) :: w(*)
  end subroutine
# 15 "column.cuf"

  subroutine fall(cufc_launch, rain, columns, levels)
    use cufc_host
# 22 "column.cuf"
    type(cufc_config) :: cufc_launch
    real(8), target :: rain(1, *)
    integer(4) :: columns
    integer(4) :: levels
    procedure(cufc_launcher), bind(c, name='cufc_launch_column_HAS_fall') :: cufc_start
    type(cufc_argument) :: cufc_arguments(3)
    call cufc_pass_assumed_size(cufc_arguments(1), rain)
    call cufc_pass_value(cufc_arguments(2), columns)
    call cufc_pass_value(cufc_arguments(3), levels)
    call cufc_start(cufc_launch, cufc_arguments)
  end subroutine
# 23 "column.cuf"
  subroutine cufc_export_1(cufc_variable) bind(c, name='cufc_export_column_HAS_decay')
    use cufc_host
    type(cufc_argument) :: cufc_variable
    call cufc_pass_static('column.cuf:5', cufc_variable, decay, cufc_constant)
  end subroutine
end module
# 24 "column.cuf"
program ground
  use cufc_host
# 25 "column.cuf"
  use column
  implicit none
  real(8), allocatable :: rain(:, :)
  real(8) :: total
  integer :: i
  total = 0
  i = 0
  if (cufc_allocated(rain)) deallocate (rain)
  call cufc_begin_allocate('column.cuf:30', cufc_device, .false._4, 'rain')
  allocate (rain(8, 0:2))
  call cufc_end_allocate()
# 31 "column.cuf"
  call cufc_copy('column.cuf:31', rain, 4)
  block
    real(8) :: cufc_decay_2
    pointer (cufc_at_3, cufc_decay_2)
    cufc_at_3 = cufc_static('column.cuf:32', decay, cufc_constant)
    call cufc_copy('column.cuf:32', cufc_decay_2, 0.5d0)
  end block
# 33 "column.cuf"
  call fall(cufc_chevrons(1, 8), rain, 8, 2)
  total = 0
  block
    procedure(cufc_launcher), bind(c, name='cufc_launch_column_LOOP_1') :: cufc_start
    type(cufc_argument) :: cufc_arguments(2)
    call cufc_pass_value(cufc_arguments(1), total)
    if (cufc_allocated(rain)) then
      call cufc_pass(cufc_arguments(2), rain, cufc_lbound(rain, kind=8))
    else
      call cufc_pass(cufc_arguments(2))
    end if
    call cufc_start(cufc_loop_config(cufc_star, cufc_star, [integer(8) :: 1, 8, 1]), cufc_arguments)
  end block
# 39 "column.cuf"
  if (total /= 56) error stop 'wrong total'
  print *, 'PASSED'
end program
