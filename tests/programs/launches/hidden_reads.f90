! flags: -acc -gpu=managed
! A region is waited for before the host touches managed memory in ways that no statement spells out.
! The calls go through `run`, so that each procedure's own stretch decides.
include 'checks.inc'
module steps
  implicit none
  integer, parameter :: n = 4, trips = 4
  type patch
    integer, pointer :: old(:), new(:)
  end type
  type column
    integer, allocatable :: v(:)
  end type
  type state
    integer :: v(n)
  end type
contains
  elemental subroutine double(x)
    integer, intent(inout) :: x
    x = 2*x
  end subroutine

  integer function elemental_call(patches, s, x) result(seen)
    type(patch) :: patches(1)
    type(state) :: s
    integer :: x(n), i, trip
    do trip = 1, trips
      !$acc parallel loop
      do i = 1, n
        x(i) = x(i) + 1
      end do
      call double(x)
    end do
    seen = x(1)
  end function

  subroutine advance(patches, count)
    integer :: count, i, j
    type(patch) :: patches(count)
    !$acc parallel loop collapse(2) present(patches)
    do j = 1, count
      do i = 1, n
        patches(j)%new(i) = patches(j)%old(i) + 1
      end do
    end do
  end subroutine

  integer function repointing(patches, s, x) result(seen)
    type(patch) :: patches(1)
    type(state) :: s
    integer :: x(n), trip
    integer, pointer :: kept(:)
    do trip = 1, trips
      call advance(patches, 1)
      kept => patches(1)%old
      patches(1)%old => patches(1)%new
      patches(1)%new => kept
    end do
    seen = patches(1)%old(1)
  end function

  subroutine exchange(one, other)
    integer, pointer :: one(:), other(:), kept(:)
    kept => one
    one => other
    other => kept
  end subroutine

  integer function repointing_in_callee(patches, s, x) result(seen)
    type(patch) :: patches(1)
    type(state) :: s
    integer :: x(n), trip
    do trip = 1, trips
      call advance(patches, 1)
      call exchange(patches(1)%old, patches(1)%new)
    end do
    seen = patches(1)%old(1)
  end function

  ! Only the components are managed.
  integer function behind_components(patches, s, x) result(seen)
    type(patch) :: patches(1)
    type(state) :: s
    type(column) :: columns(2)
    integer :: x(n), i, j, trip
    allocate (columns(1)%v(n), columns(2)%v(n))
    seen = 0
    !$acc data copyin(columns)
    do trip = 1, trips
      !$acc parallel loop collapse(2) present(columns)
      do j = 1, 2
        do i = 1, n
          columns(j)%v(i) = trip
        end do
      end do
      seen = seen + columns(1)%v(1)
    end do
    !$acc end data
  end function

  subroutine add_size(x, total)
    integer :: x(n), total
    integer :: work(x(1))
    total = total + size(work)
  end subroutine

  integer function declaration(patches, s, x) result(seen)
    type(patch) :: patches(1)
    type(state) :: s
    integer :: x(n), i, trip
    seen = 0
    do trip = 1, trips
      !$acc parallel loop
      do i = 1, n
        x(i) = x(i) + 1
      end do
      call add_size(x, seen)
    end do
  end function

  integer function first(s)
    !$acc routine seq
    type(state), intent(in) :: s
    first = s%v(1)
  end function

  integer function whole_structure(patches, s, x) result(seen)
    type(patch) :: patches(1)
    type(state) :: s
    integer :: x(n), i, trip
    do trip = 1, trips
      !$acc parallel loop
      do i = 1, n
        s%v(i) = s%v(i) + 1
      end do
      !$acc parallel loop
      do i = 1, n
        x(i) = x(i) + first(s)
      end do
    end do
    seen = x(1)
  end function

  integer function run(case)
    procedure(declaration) :: case
    type(patch), allocatable :: patches(:)
    type(state), allocatable :: s
    integer, allocatable :: x(:)
    allocate (patches(1), s, x(n))
    allocate (patches(1)%old(n), patches(1)%new(n))
    patches(1)%old = 0
    patches(1)%new = 0
    s%v = 0
    x = 0
    run = case(patches, s, x)
    deallocate (patches(1)%old, patches(1)%new)
  end function
end module

program hidden_reads
  use steps
  implicit none
  call check(run(elemental_call) == 30, 'an elemental subroutine')
  call check(run(repointing) == 4, 'a pointer assignment to a component')
  call check(run(repointing_in_callee) == 4, 'a component that a callee points elsewhere')
  call check(run(behind_components) == 10, 'the components of a structure that was copied')
  call check(run(declaration) == 10, 'a bound in a declaration')
  call check(run(whole_structure) == 10, 'a structure that a region takes by value')
  call conclude
end program
