! Runs the generated cases. Built by gfortran, it writes their results to expected.dat; built by
! cufc, it runs them as kernels and compares.
program compare
  !@cuf use cudafor
  use generated
  implicit none
  integer, allocatable :: inputs(:, :)
  integer(8), allocatable :: integers(:, :)
  complex(8), allocatable :: reals(:, :)
  real(8), allocatable :: slack(:, :)
  !@cuf attributes(managed) :: inputs, integers, reals, slack
  integer :: unit

  allocate(inputs(input_count, threads), integers(cases, threads), reals(cases, threads), &
           slack(cases, threads))
  call fill_inputs()
  integers = 0
  reals = 0
  slack = 0
  call run_cases(inputs, integers, reals, slack)
#ifdef _CUDA
  if (cudaDeviceSynchronize() /= cudaSuccess) error stop 'a kernel failed'
  if (cudaGetLastError() /= cudaSuccess) error stop 'a launch failed'
  call check_results()
#else
  open(newunit=unit, file='expected.dat', access='stream', status='replace')
  write(unit) integers, reals
#endif
  close(unit)

contains

  ! The first threads get small numbers, so that zeros and ties are common.
  subroutine fill_inputs()
    integer(8) :: state
    integer :: i, t, largest
    state = 1
    do t = 1, threads
      largest = merge(t, 99, t <= 6)
      do i = 1, input_count
        state = mod(state*48271, 2147483647_8)
        inputs(i, t) = int(mod(state, 2_8*largest + 1)) - largest
      end do
    end do
  end subroutine

  subroutine check_results()
    integer(8), allocatable :: wanted_integers(:, :)
    complex(8), allocatable :: wanted_reals(:, :)
    integer :: k, t, failures
    allocate(wanted_integers(cases, threads), wanted_reals(cases, threads))
    open(newunit=unit, file='expected.dat', access='stream', status='old')
    read(unit) wanted_integers, wanted_reals
    failures = 0
    do k = 1, cases
      do t = 1, threads
        if (integers(k, t) == wanted_integers(k, t) .and. abs(reals(k, t) - wanted_reals(k, t)) &
            <= slack(k, t)*max(abs(wanted_reals(k, t)), 1d0)) cycle
        print '(a, i0, a, i0)', 'case ', k, ' differs in thread ', t
        print *, ' gfortran', wanted_integers(k, t), wanted_reals(k, t)
        print *, ' cufc    ', integers(k, t), reals(k, t)
        failures = failures + 1
        exit
      end do
    end do
    if (failures > 0) error stop 'results differ'
    print '(i0, a)', cases, ' cases agree'
    print '(a)', 'PASSED'
  end subroutine
end program compare
