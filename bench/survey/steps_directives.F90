! Whole time-step codes, built once for OpenACC and once for OpenMP.
#ifdef _OPENACC
#define MODEL 'acc'
#else
#define MODEL 'omp'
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
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 0, n
      do i = 1, n
        hx(i, j) = hx(i, j) - 0.5d0*(ez(i, j + 1) - ez(i, j))
      end do
    end do
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 1, n
      do i = 0, n
        hy(i, j) = hy(i, j) + 0.5d0*(ez(i + 1, j) - ez(i, j))
      end do
    end do
  end subroutine

  subroutine electric(ez, hx, hy, n)
    integer :: n, i, j
    real(8), dimension(0:n + 1, 0:n + 1) :: hx, hy, ez
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 1, n
      do i = 1, n
        ez(i, j) = ez(i, j) + 0.5d0*(hy(i, j) - hy(i - 1, j) - hx(i, j) + hx(i, j - 1))
      end do
    end do
  end subroutine

  subroutine wrap(u, n)
    integer :: n, i, j
    real(8) :: u(0:n + 1, 0:n + 1)
    !$acc parallel loop
    !$omp target teams loop
    do j = 1, n
      u(0, j) = u(n, j)
      u(n + 1, j) = u(1, j)
    end do
    !$acc parallel loop
    !$omp target teams loop
    do i = 0, n + 1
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
    !$acc data copyin(start) create(hx, hy) copyout(ez)
    !$omp target data map(to:start) map(alloc:hx, hy) map(from:ez)
    do while (again())
      !$acc parallel loop collapse(2)
      !$omp target teams loop collapse(2)
      do j = 0, n + 1
        do i = 0, n + 1
          ez(i, j) = start(i, j)
          hx(i, j) = 0
          hy(i, j) = 0
        end do
      end do
      do step = 1, 10
        call magnetic(hx, hy, ez, n)
        call electric(ez, hx, hy, n)
        call wrap(ez, n)
        if (is_verbose) print *, 'step', step
      end do
    end do
    !$acc end data
    !$omp end target data
    call result(digest(ez, size(ez), R8))
  end subroutine

  subroutine smooth(u, r, f, n)
    integer :: n, i, j
    real(8), dimension(0:n + 1, 0:n + 1) :: u, r, f
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 1, n
      do i = 1, n
        r(i, j) = f(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4*u(i, j)
      end do
    end do
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 1, n
      do i = 1, n
        u(i, j) = u(i, j) + 0.2d0*r(i, j)
      end do
    end do
  end subroutine

  subroutine clear(u, n)
    integer :: n, i, j
    real(8) :: u(0:n + 1, 0:n + 1)
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 0, n + 1
      do i = 0, n + 1
        u(i, j) = 0
      end do
    end do
  end subroutine

  subroutine restrict(f, r, n)
    integer :: n, i, j
    real(8) :: f(0:n + 1, 0:n + 1), r(0:2*n + 1, 0:2*n + 1)
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 1, n
      do i = 1, n
        f(i, j) = 0.25d0*(r(2*i - 1, 2*j - 1) + r(2*i, 2*j - 1) + r(2*i - 1, 2*j) + r(2*i, 2*j))
      end do
    end do
  end subroutine

  subroutine prolong(u, coarse, n)
    integer :: n, i, j
    real(8) :: u(0:n + 1, 0:n + 1), coarse(0:n/2 + 1, 0:n/2 + 1)
    !$acc parallel loop collapse(2)
    !$omp target teams loop collapse(2)
    do j = 1, n
      do i = 1, n
        u(i, j) = u(i, j) + coarse((i + 1)/2, (j + 1)/2)
      end do
    end do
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
      !$acc enter data copyin(grids(l)%f) create(grids(l)%u, grids(l)%r)
      !$omp target enter data map(to:grids(l)%f) map(alloc:grids(l)%u, grids(l)%r)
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
    !$acc update self(grids(1)%u)
    !$omp target update from(grids(1)%u)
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
