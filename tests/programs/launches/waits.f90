! flags: -acc -stdpar -mp
! A region's wait is put off only while the host cannot tell. The first trip puts off none.
include 'checks.inc'
module steps
  implicit none
  integer, parameter :: n = 100
  type counter
    integer :: total
  end type
contains
  subroutine bump(x)
    integer :: x(:), i
    do concurrent(i=1:size(x))
      x(i) = x(i) + 1
    end do
  end subroutine

  subroutine bump_packed(x)
    integer :: x(n/2)
    call bump(x)
  end subroutine

  subroutine element(x, seen)
    integer :: x(:), seen
    call bump(x)
    seen = x(n)
    call bump(x)
  end subroutine

  subroutine member(counters, seen)
    type(counter) :: counters(n)
    integer :: seen, i
    do concurrent(i=1:n)
      counters(i)%total = counters(i)%total + 1
    end do
    seen = counters(n)%total
    do concurrent(i=1:n)
      counters(i)%total = counters(i)%total + 1
    end do
  end subroutine

  subroutine packed(x)
    integer :: x(:)
    call bump(x)
    call bump_packed(x)
  end subroutine

  subroutine branch(x, looks, line)
    integer :: x(:)
    logical :: looks
    character(*) :: line
    call bump(x)
    if (looks) write (line, *) x(1)
    call bump(x)
  end subroutine

  subroutine on_host(x, on_device)
    integer :: x(n), i
    logical :: on_device
    call bump(x)
    !$acc parallel loop if(on_device)
    do i = 1, n
      x(i) = 2*x(i)
    end do
    call bump(x)
  end subroutine
end module

program waits
  use steps
  implicit none
  integer, allocatable :: x(:), y(:, :)
  type(counter), allocatable :: counters(:)
  character(20) :: line
  integer :: trip, seen, i, j
  allocate (x(n), y(n, 4), counters(n))
  do trip = 1, 2
    call reset
    call element(x, seen)
    call check(seen == 1 .and. x(1) == 2, 'an element')
    call member(counters, seen)
    call check(seen == 1 .and. counters(1)%total == 2, 'a member')
    call packed(x(::2))
    call check(x(1) == 4 .and. x(2) == 2, 'a section that the host packs')
    call branch(x, .true., line)
    call check(adjustl(line) == '5' .and. x(1) == 6, 'a branch that looks')
    call on_host(x, .false.)
    call check(x(1) == 15, 'a region that the host runs')
    call bump(x)
    x(1:2) = 3*x(1:2)
    call bump(x)
    call check(x(1) == 49, 'a statement that the host runs')
    !$omp parallel do collapse(2) num_threads(2)
    do j = 1, 2
      do i = 1, 2
        call bump(y(:, i + 2*j - 2))
      end do
    end do
    call check(all(y == 1), 'a nest of the host''s threads')
  end do
  call conclude
contains
  subroutine reset
    x = 0
    y = 0
    counters%total = 0
    flush (6)
  end subroutine
end program
