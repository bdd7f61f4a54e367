! The start of each generated Fortran program: its data, the routines that regions call, and the
! report, which is a line for each seed. An argument skips the seeds up to that one.
#if defined(_CUDA) && !defined(_OPENACC)
#define DEVICE , device
#define ON_DEVICE attributes(device)
#define ANYWHERE attributes(host, device)
#else
#define DEVICE
#define ON_DEVICE
#define ANYWHERE
#endif
#ifdef __CUFC__
#define LOCALITY(clauses) clauses
#define ASSIGN(left, right) left = right
#define MASKED(mask, left, right) where (mask) left = right
#else
#define LOCALITY(clauses)
! gfortran overlooks some overlaps between the two sides, so the reference spells out their order.
#define ASSIGN(left, right) associate (first => 0 + right); left = first; end associate
#define MASKED(mask, left, right) associate (chosen => mask, first => 0 + right); where (chosen) left = first; end associate
#endif
! For idioms.c.
#define AT(array, row, column) array(row, column)
#define LOOP(counter, low, high) do counter = low, high
#define WHEN(test) if (test) then
#define END_LOOP end do
#define END_WHEN end if
#define DOWN(counter, high, low) do counter = high, low, -1
#define ROOT(value) int(sqrt(dble(value)**2))
#if defined(_CUDA) && !defined(_OPENACC)
#define COUNT(place, term) t = atomicAdd(place, term)
#else
#define COUNT(place, term) place = place + term
#endif
module support
  implicit none
  ! A nest has more iterations than the CPU back end has runs, so some share a thread.
  integer, parameter :: nx = 37, ny = 19, nz = 3
  integer :: n = nx, m = ny, l = nz, step = 2, none = 0
  integer :: global1, global2, global3, global4
  integer, allocatable, target DEVICE :: a(:, :), b(:, :), c(:, :)
  integer, allocatable, target DEVICE :: g(:, :, :)
  integer, allocatable DEVICE :: u(:), v(:), h(:, :, :)
  real(8), allocatable DEVICE :: r(:, :)
  integer DEVICE :: marks(0:nx + 1, 0:ny + 1), gain
  !$acc declare create(marks, gain)
  ! For host statements on device arrays. The orders are permutations.
  integer DEVICE :: order_n(nx), order_m(ny)
  integer, allocatable DEVICE :: grown(:)
  integer :: near(nx, ny), near_order_n(nx), near_order_m(ny)
  integer, allocatable :: fetched(:)
  type pair
    integer :: x, y
  end type
  type views
    integer, pointer DEVICE :: a(:, :), b(:, :), c(:, :)
  end type
  integer, private :: skipped, state
contains
  ON_DEVICE pure integer function scaled(x)
    !$acc routine seq
    integer, intent(in) :: x
    scaled = gain*x
  end function

  ON_DEVICE pure integer function peek(array, i, j)
    !$acc routine seq
    integer, intent(in) :: array(0:, 0:), i, j
    peek = array(i, j)
  end function

  ON_DEVICE pure subroutine poke(array, i, j, x)
    !$acc routine seq
    integer, intent(inout) :: array(0:, 0:)
    integer, value :: i, j, x
    array(i, j) = x
  end subroutine

  ON_DEVICE pure integer function marked(i, j)
    !$acc routine seq
    integer, value :: i, j
    marked = marks(i, j)
  end function

  ON_DEVICE subroutine mark(i, j, x)
    !$acc routine seq
    integer, value :: i, j, x
    marks(i, j) = x
  end subroutine

  ON_DEVICE pure subroutine put(place, x)
    !$acc routine seq
    integer, intent(out) :: place
    integer, intent(in) :: x
    place = x
  end subroutine

  ON_DEVICE pure subroutine accumulate(total, x)
    !$acc routine seq
    integer, intent(inout) :: total
    integer, intent(in) :: x
    total = mod(2*total + x, 97)
  end subroutine

  ON_DEVICE pure subroutine fill(w, x)
    !$acc routine seq
    integer, intent(out) :: w(nz)
    integer, intent(in) :: x
    integer :: z
    do z = 1, nz
      w(z) = x - z
    end do
  end subroutine

  ON_DEVICE pure subroutine stir(column, x)
    !$acc routine vector
    integer, intent(inout) :: column(0:)
    integer, intent(in) :: x
    integer :: i
    !$acc loop vector
    do i = 1, nx
      column(i) = mod(2*column(i) + x, 97)
    end do
  end subroutine

  ANYWHERE elemental integer function blend(x, y)
    integer, intent(in) :: x, y
    blend = mod(3*x - y, 97)
  end function

  subroutine note_grown
    fetched = grown
    call digest('grown', fetched, size(fetched))
  end subroutine

  subroutine prepare
    character(12) :: word
    integer :: k
    call get_command_argument(1, word)
    read (word, '(i12)') skipped
    allocate (a(0:nx + 1, 0:ny + 1), b(0:nx + 1, 0:ny + 1), c(0:nx + 1, 0:ny + 1))
    allocate (r(0:nx + 1, 0:ny + 1), u(0:nx + 1), v(0:ny + 1))
    allocate (g(0:nx + 1, 0:ny + 1, 0:nz + 1), h(0:nx + 1, 0:ny + 1, 0:nz + 1))
    near_order_n = [(mod(5*k, nx) + 1, k=1, nx)]
    near_order_m = [(mod(7*k, ny) + 1, k=1, ny)]
    order_n = near_order_n(nx:1:-1)
    order_m = near_order_m(ny:1:-1)
    near = reshape([(mod(k*k, 97), k=1, nx*ny)], shape(near))
  end subroutine

  function noise(count)
    integer :: count, noise(count), k
    do k = 1, count
      state = mod(75*state + 74, 65537)
      noise(k) = mod(state, 97)
    end do
  end function

  logical function starts(seed)
    integer :: seed, plane(nx + 2, ny + 2), box(nx + 2, ny + 2, nz + 2)
    real(8) :: reals(nx + 2, ny + 2)
    starts = seed > skipped
    if (.not. starts) return
    state = mod(seed, 65536)
    global1 = 0
    global2 = 0
    global3 = 0
    global4 = 0
    box = reshape(noise(size(box)), shape(box))
    g(:, :, :) = box
    box = reshape(noise(size(box)), shape(box))
    h(:, :, :) = box
    box = reshape(noise(size(box)), shape(box))
    a(:, :) = box(:, :, 1)
    b(:, :) = box(:, :, 2)
    c(:, :) = box(:, :, 3)
    marks = box(:, :, 4)
    gain = 2
    !$acc update device(marks, gain)
    reals = box(:, :, 5)
    r(:, :) = reals
    plane = reshape(noise(size(plane)), shape(plane))
    u(:) = plane(:, 1)
    v(:) = plane(2, :)
    write (*, '(i0)', advance='no') seed
    flush (6)
  end function

  subroutine note(value)
    integer :: value
    write (*, '(1x, i0)', advance='no') value
  end subroutine

  subroutine digest(name, values, count)
    character(*) :: name
    integer :: count, values(count), total, k
    total = 0
    do k = 1, count
      total = modulo(31*total + values(k), 1000003)
    end do
    write (*, '(1x, a, "=", i0)', advance='no') name, total
  end subroutine

  subroutine finish
    integer :: plane(nx + 2, ny + 2), box(nx + 2, ny + 2, nz + 2)
    real(8) :: reals(nx + 2, ny + 2)
    !$acc update self(marks)
    box(:, :, 1) = a
    box(:, :, 2) = b
    box(:, :, 3) = c
    box(:, :, 4) = marks
    reals = r
    call digest('a', box(:, :, 1), size(plane))
    call digest('b', box(:, :, 2), size(plane))
    call digest('c', box(:, :, 3), size(plane))
    call digest('marks', box(:, :, 4), size(plane))
    call digest('r', int(reals), size(plane))
    plane(:, 1) = u
    call digest('u', plane, nx + 2)
    plane(:ny + 2, 1) = v
    call digest('v', plane, ny + 2)
    box = g
    call digest('g', box, size(box))
    box = h
    call digest('h', box, size(box))
    write (*, '(a)') ' end'
  end subroutine
end module
