! For a test that runs each loop on the host and then on the device, with exact arithmetic.
module twice
  implicit none
  integer, allocatable :: extents(:) ! of the run in hand
  logical :: on_device = .true.
contains
  ! Goes through the columns of `shapes`, each twice, and concludes the test after the last.
  logical function runs_again(shapes)
    integer :: shapes(:, :)
    integer, save :: column = 0
    on_device = .not. on_device
    if (.not. on_device) column = column + 1
    runs_again = column <= size(shapes, 2)
    if (runs_again) extents = shapes(:, column)
    if (.not. runs_again) call conclude
  end function

  ! Small whole numbers, with no pattern that a misplaced element could hide in.
  subroutine fill(a, n, seed)
    integer :: n, seed, i
    real(8) :: a(n)
    do i = 1, n
      a(i) = mod(mod(i, 1009)*mod(i, 997) + 31*seed + i/7, 17) - 8
    end do
  end subroutine

  ! Keeps the host's results, and then checks the device's against them.
  subroutine compare(a, what)
    real(8) :: a(:)
    character(*) :: what
    real(8), allocatable, save :: kept(:)
    if (on_device) call check(all(a == kept), what)
    kept = a
  end subroutine
end module
