! What nvfortran accepts and gfortran does not, in a file without CUDA.
include 'checks.inc'
module shift
  implicit none
  integer, parameter :: masks(2) = [z'0F', z'80000000']
  integer(int_ptr_kind()), public, public :: address
  public :: address, masks, masks
  integer :: counter
  common /transpose/ counter
  save /transpose/
  interface
    subroutine qsort(base, count, bytes, compare) bind(c)
      use iso_c_binding
      !dir$ ignore_tkr base, count, bytes, compare
      type(c_ptr), value :: base
      integer(c_size_t), value :: count, bytes
      type(c_funptr), value :: compare
    end subroutine qsort
    integer function answer()
    end function answer
    subroutine clear(x)
      real, intent(out) :: x
    end subroutine clear
  end interface
contains
  subroutine shift(x, _by)
    real, intent(inout) :: x
    real, optional :: _by
    if (.true._4 .and._by > 0._4) x = x + _by
  end subroutine shift

  subroutine negate_two(a)
    real, intent(inout) :: a(9)
    a(1:2) = -a(1:2)
  end subroutine negate_two

  function half(x)
    real, intent(in) :: x
    half = x/2
  end function half

  integer function descending(left, right)
    integer, intent(in) :: left, right
    descending = right - left
  end function descending

  integer function answer()
    answer = 42
  end function answer
end module shift

subroutine clear(x)
  use shift
  use shift, only: nowhere, masks
  real, intent(out) :: x
  x = answer() - 42
end subroutine clear

subroutine tally()
  common /transpose/ k
  k = 3
end subroutine tally

real(8) function third()
  third = 1/3d0
end function third

program transpose
  use shift
  implicit none
  integer, external :: iargc
  real, external :: etime
  character(3), parameter :: names(2) = ['a', 'bcd']
  character(40) :: line
  real :: third
  real :: x, times(2.0), square(2, 2)
  real(8) :: d
  complex :: z
  integer :: k, n, unit, order(3), by_truth(-1:0)
  integer(8) :: big
  logical :: flag
  INTEGER k, last

  x = 1; d = 4; n = 2; flag = .true.
  call shift(x, _by=2.0)
  square = transpose(reshape([0.5, 1, 2.0, -3], [2, 2]))
  k = answer
  if (x /= 3 .or. square(2, 1) /= 2 .or. k /= 42) call fail('names')
  if (masks(2) /= -huge(1) - 1 .or. kind(address) /= 8 .or. names(1) /= 'a') call fail('constants')
  big = 5000000000
  z = (x, 2*x)
  if (big/5 /= 10**9 .or. aimag(z) /= 6) call fail('literals')
  if (not(flag) .or. ieor(flag, flag) .or. (k .and. 15) /= 10) call fail('logic')
  if (iand(big, 1023) /= 512 .or. sign(1.0, -d) /= -1 .or. max(n, x) /= 3) call fail('mixed kinds')
  if (dsqrt(4.0) /= 2 .or. alog(d) /= log(d) .or. amax1(x, d) /= 4) call fail('specific names')

  call negate_two(square(2, :))
  call negate_two(square(1, 2))
  if (any(pack(square, .true.) /= [0.5, -2.0, -1.0, -3.0])) call fail('short actuals')
  order = [2, 7, 4]
  call qsort(order, 3, 4, descending)
  if (any(order /= [7, 4, 2])) call fail('ignore_tkr on value dummies')
  by_truth = [5, 6]
  if (half(x) /= 1.5 .or. by_truth(n > 0) /= 5) call fail('untyped result and logical subscript')
  if (sum([(k, k = 1, x)]) /= 6 .or. size(times) /= 2) call fail('real bounds')

  write (line, 10) x, x
10 format('<', <n>f<2*n>.1, "'")
  if (line /= "< 3.0 3.0'") call fail('expressions in a format')
  write (line, "(i0, *** garbled ***)", iostat=k) n
  if (k == 0) call fail('garbled format')
  open (newunit=unit, type='scratch', form='binary', buffered='yes')
  write (unit) k, n
  inquire (unit, pos=k)
  close (unit)
  if (k /= 9) call fail('binary form')
  if (iargc() /= 0 .or. etime(times) < 0) call fail('library procedures')
  call tally()
  if (counter /= 3 .or. third() /= 1/3.0) call fail('a common block and a result of another kind')
  last = 0
  call clear(x)
  if (x /= last) error stop('own interface')
  call conclude
end program transpose
