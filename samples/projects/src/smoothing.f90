! The library that each sample project builds: a three-point average, on the device.
module smoothing
  use cudafor
  use iso_c_binding, only: c_float, c_int
  implicit none
  private
  public :: smooth
contains
  subroutine smooth(n, values) bind(c)
    integer(c_int), value :: n
    real(c_float), intent(inout) :: values(n)
    real(c_float), device :: old(n), new(n)
    integer :: i

    old = values
    !$cuf kernel do <<<*, *>>>
    do i = 1, n
      new(i) = (old(max(i - 1, 1)) + old(i) + old(min(i + 1, n)))/3
    end do
    values = new
  end subroutine smooth
end module smoothing
