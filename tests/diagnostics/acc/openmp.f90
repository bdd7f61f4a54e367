! What OpenMP has beyond the target constructs that are implemented is refused by name.
! flags: -mp=gpu
subroutine refused(a)
  !$omp requires reverse_offload
  real :: a(8)
  !$omp target teams distribute parallel do in_reduction(+: t)
  do i = 1, 8
    call elsewhere(a(i))
  end do
  !$omp target map(mapper(own), to: a) device(ancestor: 1)
  !$omp cancel parallel
  !$omp end target
  !$omp metadirective default(target teams loop)
  do i = 1, 8
    a(i) = 0
  end do
end subroutine

subroutine implied(a)
  real :: a(8)
  !$omp target parallel
  call share(a)
  !$omp end target parallel
contains
  subroutine share(x)
    !$omp declare variant(other) match(construct={target})
    real :: x(8)
    !$omp do
    do i = 1, 8
      x(i) = x(i) + 1
    end do
  end subroutine
end subroutine
