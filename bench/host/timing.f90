! Times rival procedures in turn, so that a drifting clock speed affects them alike.
module timing
  implicit none
  abstract interface
    subroutine work()
    end subroutine work
  end interface
contains
  real(8) function seconds(task)
    procedure(work) :: task
    integer(8) :: start, finish, rate
    call system_clock(start, rate)
    call task()
    call system_clock(finish)
    seconds = real(finish - start, 8)/rate
  end function seconds

  ! Prints each side's shortest time, in microseconds for one of `batch` operations.
  subroutine compare(name, rounds, batch, ours, rival, second_rival)
    character(*), intent(in) :: name
    integer, intent(in) :: rounds, batch
    procedure(work) :: ours, rival
    procedure(work), optional :: second_rival
    real(8) :: best(2)
    character(44) :: column
    integer :: round
    best = huge(best)
    do round = 1, rounds
      best(1) = min(best(1), seconds(ours))
      best(2) = min(best(2), seconds(rival))
      if (present(second_rival)) best(2) = min(best(2), seconds(second_rival))
    end do
    column = name
    if (name /= '') print '(a, 2(a, f10.2, a), a, f6.3)', column, 'cufc', 1d6*best(1)/batch, ' us', &
      '   by hand', 1d6*best(2)/batch, ' us', '   ratio', best(1)/best(2)
  end subroutine compare
end module timing
