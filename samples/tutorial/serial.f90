! Warms the lowest levels of many columns of air, and adds up their heat.
program serial
  implicit none
  integer, parameter :: columns = 10000, levels = 64
  real(8), allocatable :: t(:, :)
  real(8) :: heat
  integer :: i, k

  allocate (t(columns, levels))
  heat = 0
  do k = 1, levels
    do i = 1, columns
      t(i, k) = merge(300, 250, k <= 4)
      heat = heat + t(i, k)
    end do
  end do
  print '(a, f8.3)', 'mean', heat/size(t)
end program
