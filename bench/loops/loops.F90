! The loops of loops.cu, and some thin ones, with directives for CUDA Fortran, OpenACC and OpenMP,
! which is for the device if TARGET is defined. Prints median wall times. The argument is the cube's side.
#ifdef TARGET
#define PARALLEL(levels) target teams distribute parallel do collapse(levels)
#else
#define PARALLEL(levels) parallel do
#endif
program loops
  !@cuf use cudafor
  implicit none
  integer, parameter :: repeats = 21
  character(8), parameter :: jobs(6) = [character(8) :: 'triad', 'stencil', 'sum', 'halo', 'thin', 'update']
  real(8), allocatable :: a(:), b(:), c(:)
  !@cuf attributes(device) :: a, b, c
  real(8) :: total, ms(-1:repeats), bytes(6)
  integer :: side, n, job, r
  character(16) :: argument

  side = 512
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) side
  n = side**3
  bytes = 8d0*[3d0*n, 2d0*n, 1d0*n, 4d0*side**2, 2d0*(n/5*5), 3d0*n]
  allocate (a(n), b(n), c(n))
  !$acc data create(a, b, c)
  !$omp target enter data map(alloc: a, b, c)
  call fill(n, a, b, c)
  do job = 1, size(jobs)
    do r = -1, repeats
      ms(r) = now()
      select case (job)
      case (1); call triad(n, a, b, c, 3d0)
      case (2); call stencil(side, a, b)
      case (3); call add_up(n, b, total)
      case (4); call halo(side, a, b)
      case (5); call thin(n/5, a, b)
      case (6); call update(n, a, b)
      end select
      ms(r) = now() - ms(r)
    end do
    call check(job)
    do r = 1, (repeats - 1)/2 ! drop the slower half; the largest left is the median
      ms(maxloc(ms(1:), 1)) = 0
    end do
    print '(a8, f9.4, a, f8.0, a)', jobs(job), maxval(ms(1:)), ' ms', bytes(job)/maxval(ms(1:))/1d6, ' GB/s'
  end do
  !$acc end data
contains
  real(8) function now()
    integer(8) :: ticks, rate
    !@cuf if (cudaDeviceSynchronize() /= cudaSuccess) error stop 'a loop failed'
    call system_clock(ticks, rate)
    now = 1d3*ticks/rate
  end function

  real(8) function sample(e)
    integer, intent(in) :: e
    sample = mod(e, 1009)/1024d0
  end function

  subroutine check(job)
    integer, intent(in) :: job
    real(8) :: got, want
    integer :: e
    e = merge(2, 7, job == 4) + side*(5 + side*3)
    !$acc update self(a(e:e))
    !$omp target update from(a(e:e))
    got = a(e)
    select case (job)
    case (1); want = sample(e) + 3*sample(e + 1)
    case (2); want = sample(e - 1) + sample(e + 1) + sample(e - side) + sample(e + side) + &
                     sample(e - side**2) + sample(e + side**2) - 6*sample(e)
    case (3); got = total; want = (n/1009*(1008d0*1009/2) + mod(n, 1009)*(mod(n, 1009) + 1d0)/2)/1024
    case (4); want = sample(e + side - 2)
    case (5); want = (mod(e - 1, 5) + 1)*sample(e)
    case default; want = (mod(e - 1, 5) + 1 + repeats + 2)*sample(e)
    end select
    if (got /= want) error stop 'wrong result'
  end subroutine

  subroutine fill(n, a, b, c)
    integer :: n, i
    real(8) :: a(n), b(n), c(n)
    !@cuf attributes(device) :: a, b, c
    !$omp PARALLEL(1)
    !$acc parallel loop present(a, b, c)
    !$cuf kernel do <<<*,*>>>
    do i = 1, n
      a(i) = 0
      b(i) = mod(i, 1009)/1024d0
      c(i) = mod(i + 1, 1009)/1024d0
    end do
  end subroutine

  subroutine triad(n, a, b, c, s)
    integer :: n, i
    real(8) :: a(n), b(n), c(n), s
    !@cuf attributes(device) :: a, b, c
    !$omp PARALLEL(1)
    !$acc parallel loop vector_length(128) present(a, b, c)
    !$cuf kernel do <<<*,*>>>
    do i = 1, n
      a(i) = b(i) + s*c(i)
    end do
  end subroutine

  subroutine stencil(n, a, b)
    integer :: n, i, j, k
    real(8) :: a(n, n, n), b(n, n, n)
    !@cuf attributes(device) :: a, b
    !$omp PARALLEL(3)
    !$acc parallel loop collapse(3) vector_length(128) present(a, b)
    !$cuf kernel do(3) <<<*,*>>>
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 2, n - 1
          a(i, j, k) = b(i - 1, j, k) + b(i + 1, j, k) + b(i, j - 1, k) + b(i, j + 1, k) + &
                       b(i, j, k - 1) + b(i, j, k + 1) - 6*b(i, j, k)
        end do
      end do
    end do
  end subroutine

  subroutine add_up(n, b, total)
    integer :: n, i
    real(8) :: b(n), total
    !@cuf attributes(device) :: b
    total = 0
    !$omp PARALLEL(1) reduction(+:total)
    !$acc parallel loop vector_length(128) reduction(+:total) present(b)
    !$cuf kernel do <<<*,*>>>
    do i = 1, n
      total = total + b(i)
    end do
  end subroutine

  subroutine halo(n, a, b)
    integer :: n, i, j, k
    real(8) :: a(n, n, n), b(n, n, n)
    !@cuf attributes(device) :: a, b
    !$omp PARALLEL(3)
    !$acc parallel loop collapse(3) vector_length(128) present(a, b)
    !$cuf kernel do(3) <<<*,*>>>
    do k = 1, n
      do j = 1, n
        do i = 1, 2
          a(i, j, k) = b(n - 2 + i, j, k)
        end do
      end do
    end do
  end subroutine

  subroutine thin(n, a, b)
    integer :: n, i, j
    real(8) :: a(5, n), b(5, n)
    !@cuf attributes(device) :: a, b
    !$omp PARALLEL(2)
    !$acc parallel loop collapse(2) vector_length(128) present(a, b)
    !$cuf kernel do(2) <<<*,*>>>
    do j = 1, n
      do i = 1, 5
        a(i, j) = i*b(i, j)
      end do
    end do
  end subroutine

  subroutine update(n, a, b)
    integer :: n, i
    real(8) :: a(n), b(n)
    !@cuf attributes(device) :: a, b
    !$omp PARALLEL(1)
    !$acc parallel loop vector_length(128) present(a, b)
    !$cuf kernel do <<<*,*>>>
    do i = 1, n
      a(i) = a(i) + b(i)
    end do
  end subroutine
end program
