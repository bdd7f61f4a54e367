! One team stands for all, unless the program can tell: then a loop runs over the teams.
! flags: -mp=gpu
! pass: gangs
subroutine scale(a)
  real :: a(64)
  !$omp target teams distribute num_teams(4)
  do i = 1, 64
    a(i) = 2*a(i)
  end do
end subroutine

subroutine roll_call(seen)
  use omp_lib
  integer :: seen(0:3)
  !$omp target teams num_teams(4)
  seen(omp_get_team_num()) = omp_get_num_teams()
  !$omp end target teams
end subroutine
