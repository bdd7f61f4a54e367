! Threads that jump across a barrier become one, so the program must not count on more.
! flags: -mp=gpu
subroutine reverse(a, b)
  use omp_lib
  integer :: a(0:3), b(0:3)
  !$omp target parallel num_threads(4)
1 a(omp_get_thread_num()) = a(omp_get_thread_num()) + 1
  !$omp barrier
  b(omp_get_thread_num()) = a(3 - omp_get_thread_num())
  if (a(0) < 9) go to 1
  !$omp end target parallel
end subroutine
