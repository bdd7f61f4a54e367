! For a test that runs each loop on the host and then on the device, with exact arithmetic.
module twice
  implicit none
contains
  ! Small whole numbers, with no pattern that a misplaced element could hide in.
  subroutine fill(a, n, seed)
    integer :: n, seed, i
    real(8) :: a(n)
    do i = 1, n
      a(i) = mod(mod(i, 1009)*mod(i, 997) + 31*seed + i/7, 17) - 8
    end do
  end subroutine

  ! Keeps the host's results, and then checks the device's against them.
  subroutine compare(on_device, a, what)
    logical :: on_device
    real(8) :: a(:)
    character(*) :: what
    real(8), allocatable, save :: kept(:)
    if (on_device) call check(all(a == kept), what)
    kept = a
  end subroutine
end module
