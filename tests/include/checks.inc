! For a test with many checks: each that fails is printed, and the test goes on to the others.
! `call conclude` ends it. The routines are external, so any scope may call them.
module failed_checks
  integer :: failures = 0
end module

subroutine fail(what)
  use failed_checks
  character(*) :: what
  print *, 'wrong: ', what
  flush (6)
  failures = failures + 1
end subroutine

subroutine check(holds, what)
  logical :: holds
  character(*) :: what
  if (.not. holds) call fail(what)
end subroutine

subroutine conclude()
  use failed_checks
  if (failures > 0) error stop 'some checks failed'
  print *, 'PASSED'
end subroutine
