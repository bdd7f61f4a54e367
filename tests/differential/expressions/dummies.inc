! The arguments of every generated subroutine. Each thread has a column of its own.
integer :: inputs(input_count, threads)
integer(8) :: integers(cases, threads)
complex(8) :: reals(cases, threads)
real(8) :: slack(cases, threads)
