! Without optimisation gfortran calls a function whose value is not needed.
! flags: -O0
include 'checks.inc'
program both_operands
  implicit none
  integer :: calls = 0
  logical :: no = .false., yes = .true., flags(2) = .false.

  if (no .and. counted(yes)) calls = 10
  call check(calls == 1, '.and.')
  if (yes .or. .not. counted(no) .or. counted(no)) calls = calls + 10
  call check(calls == 13, '.or.')
  flags = flags .or. counted(yes)
  call check(all(flags) .and. calls == 14, 'an array')
  call guarded()
  call conclude
contains
  logical function counted(answer)
    logical :: answer
    calls = calls + 1
    counted = answer
  end function

  subroutine guarded(absent)
    logical, optional :: absent
    if (present(absent) .and. counted(absent)) call fail('a guard')
  end subroutine
end program
