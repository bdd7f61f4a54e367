! Runs `exercise` of module `subject` on the host and in a kernel; see twin_log.inc.
module twin_kernel
  use subject
contains
  attributes(global) subroutine exercise_on_device(log, one)
    type(value_log) :: log
    integer, value :: one
    call exercise(log, one)
  end subroutine
end module

program twin
  use cudafor
  use twin_kernel
  implicit none
  type(value_log) :: want, got
  type(value_log), device :: got_d
  integer :: k, faults
  want%count = 0
  got_d = want
  call exercise(want, 1 + command_argument_count())
  call exercise_on_device<<<1, 1>>>(got_d, 1)
  got = got_d
  faults = 0
  do k = 1, min(want%count, got%count)
    if (got%line(k) /= want%line(k)) then
      print *, 'the logs part at lines', want%line(k), got%line(k)
      error stop 1
    end if
    if (got%value(k) == want%value(k)) cycle
    if (abs(got%value(k) - want%value(k)) <= want%tolerance(k)*abs(want%value(k))) cycle
    print *, 'line', want%line(k), 'gives', got%value(k), 'instead of', want%value(k)
    faults = faults + 1
  end do
  if (faults > 0 .or. got%count /= want%count .or. want%count == 0) error stop 1
  print *, 'PASSED'
end program
