! A program that includes this file defines `exercise(log, one)` for both the host and the device.
! It logs values with the macros below, and twin_main.inc compares what gfortran's code and the
! kernel logged. `one` is 1, but no compiler knows that.
#define SAME(...) call record(log, __LINE__, real([__VA_ARGS__], 8), 1d-13)
#define NEAR(...) call record(log, __LINE__, real([__VA_ARGS__], 8), 2d-6)
#define TRUTH(...) call record(log, __LINE__, merge(1d0, 0d0, [__VA_ARGS__]), 0d0)
module twin_log
  implicit none
  integer, parameter :: capacity = 2000
  type value_log
    integer :: count
    integer :: line(capacity)
    real(8) :: value(capacity), tolerance(capacity)
  end type
contains
  attributes(host,device) subroutine record(log, line, values, tolerance)
    type(value_log), intent(inout) :: log
    integer, intent(in) :: line
    real(8), intent(in) :: values(:), tolerance
    integer :: k
    !dir$ nounroll
    do k = 1, size(values)
      log%count = log%count + 1
      log%line(log%count) = line
      log%value(log%count) = values(k)
      log%tolerance(log%count) = tolerance
    end do
  end subroutine
end module
