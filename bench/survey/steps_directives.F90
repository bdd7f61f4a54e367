! Whole time-step codes, built for OpenACC, for OpenMP and with `do concurrent`.
#ifdef CONCURRENT
#define MODEL 'stdpar'
#define LOOP
#define NEST
#define LINE(i, first, last) do concurrent(i=first:last)
#define PLANE(i1, i2, j1, j2) do concurrent(j=j1:j2, i=i1:i2)
#define END_PLANE end do
#else
#ifdef _OPENACC
#define MODEL 'acc'
#define LOOP !$acc parallel loop
#else
#define MODEL 'omp'
#define LOOP !$omp target teams loop
#endif
#define NEST LOOP collapse(2)
#define LINE(i, first, last) do i = first, last
#define PLANE(i1, i2, j1, j2) do j = j1, j2; do i = i1, i2
#define END_PLANE end do; end do
#endif
module models
  use timing
  implicit none
  type level
    integer :: n
    real(8), allocatable :: u(:, :), f(:, :), r(:, :)
  end type
contains
  subroutine magnetic(hx, hy, ez, n)
    integer :: n, i, j
    real(8), dimension(0:n + 1, 0:n + 1) :: hx, hy, ez
    NEST
    PLANE(1, n, 0, n)
      hx(i, j) = hx(i, j) - 0.5d0*(ez(i, j + 1) - ez(i, j))
    END_PLANE
    NEST
    PLANE(0, n, 1, n)
      hy(i, j) = hy(i, j) + 0.5d0*(ez(i + 1, j) - ez(i, j))
    END_PLANE
  end subroutine

  subroutine electric(ez, hx, hy, n)
    integer :: n, i, j
    real(8), dimension(0:n + 1, 0:n + 1) :: hx, hy, ez
    NEST
    PLANE(1, n, 1, n)
      ez(i, j) = ez(i, j) + 0.5d0*(hy(i, j) - hy(i - 1, j) - hx(i, j) + hx(i, j - 1))
    END_PLANE
  end subroutine

  subroutine wrap(u, n)
    integer :: n, i, j
    real(8) :: u(0:n + 1, 0:n + 1)
    LOOP
    LINE(j, 1, n)
      u(0, j) = u(n, j)
      u(n + 1, j) = u(1, j)
    end do
    LOOP
    LINE(i, 0, n + 1)
      u(i, 0) = u(i, n)
      u(i, n + 1) = u(i, 1)
    end do
  end subroutine

  subroutine maxwell(n, is_verbose)
    integer :: n, i, j, step
    logical :: is_verbose
    real(8), allocatable, dimension(:, :) :: start, ez, hx, hy
    allocate (start(0:n + 1, 0:n + 1))
    allocate (ez, hx, hy, mold=start)
    call fill(start, size(start), R8, 1)
#ifndef CONCURRENT
    !$acc data copyin(start) create(hx, hy) copyout(ez)
    !$omp target data map(to:start) map(alloc:hx, hy) map(from:ez)
#endif
    do while (again())
      NEST
      PLANE(0, n + 1, 0, n + 1)
        ez(i, j) = start(i, j)
        hx(i, j) = 0
        hy(i, j) = 0
      END_PLANE
      do step = 1, 10
        call magnetic(hx, hy, ez, n)
        call electric(ez, hx, hy, n)
        call wrap(ez, n)
        if (is_verbose) print *, 'step', step
      end do
    end do
#ifndef CONCURRENT
    !$acc end data
    !$omp end target data
#endif
    call result(digest(ez, size(ez), R8))
  end subroutine

  subroutine smooth(u, r, f, n)
    integer :: n, i, j
    real(8), dimension(0:n + 1, 0:n + 1) :: u, r, f
    NEST
    PLANE(1, n, 1, n)
      r(i, j) = f(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4*u(i, j)
    END_PLANE
    NEST
    PLANE(1, n, 1, n)
      u(i, j) = u(i, j) + 0.2d0*r(i, j)
    END_PLANE
  end subroutine

  subroutine clear(u, n)
    integer :: n, i, j
    real(8) :: u(0:n + 1, 0:n + 1)
    NEST
    PLANE(0, n + 1, 0, n + 1)
      u(i, j) = 0
    END_PLANE
  end subroutine

  subroutine restrict(f, r, n)
    integer :: n, i, j
    real(8) :: f(0:n + 1, 0:n + 1), r(0:2*n + 1, 0:2*n + 1)
    NEST
    PLANE(1, n, 1, n)
      f(i, j) = 0.25d0*(r(2*i - 1, 2*j - 1) + r(2*i, 2*j - 1) + r(2*i - 1, 2*j) + r(2*i, 2*j))
    END_PLANE
  end subroutine

  subroutine prolong(u, coarse, n)
    integer :: n, i, j
    real(8) :: u(0:n + 1, 0:n + 1), coarse(0:n/2 + 1, 0:n/2 + 1)
    NEST
    PLANE(1, n, 1, n)
      u(i, j) = u(i, j) + coarse((i + 1)/2, (j + 1)/2)
    END_PLANE
  end subroutine

  subroutine multigrid(n)
    integer :: n, l
    type(level), allocatable :: grids(:)
    allocate (grids(trailz(n) - 1))
    do l = 1, size(grids)
      grids(l)%n = n/2**(l - 1)
      allocate (grids(l)%u(0:grids(l)%n + 1, 0:grids(l)%n + 1))
      allocate (grids(l)%f, grids(l)%r, mold=grids(l)%u)
      call fill(grids(l)%f, size(grids(l)%f), R8, 1)
#ifndef CONCURRENT
      !$acc enter data copyin(grids(l)%f) create(grids(l)%u, grids(l)%r)
      !$omp target enter data map(to:grids(l)%f) map(alloc:grids(l)%u, grids(l)%r)
#endif
    end do
    do while (again())
      do l = 1, size(grids)
        if (l > 1) call restrict(grids(l)%f, grids(l - 1)%r, grids(l)%n)
        call clear(grids(l)%u, grids(l)%n)
        call smooth(grids(l)%u, grids(l)%r, grids(l)%f, grids(l)%n)
        call smooth(grids(l)%u, grids(l)%r, grids(l)%f, grids(l)%n)
      end do
      do l = size(grids) - 1, 1, -1
        call prolong(grids(l)%u, grids(l + 1)%u, grids(l)%n)
        call smooth(grids(l)%u, grids(l)%r, grids(l)%f, grids(l)%n)
      end do
    end do
#ifndef CONCURRENT
    !$acc update self(grids(1)%u)
    !$omp target update from(grids(1)%u)
#endif
    call result(digest(grids(1)%u, size(grids(1)%u), R8))
  end subroutine
end module

program steps
  use models
  implicit none
  integer :: n
  if (row(MODEL//'_maxwell', 100, 2000, n)) call maxwell(n, command_argument_count() > 0)
  if (row(MODEL//'_multigrid', 128, 2048, n)) call multigrid(n)
end program
