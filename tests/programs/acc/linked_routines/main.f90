program linked_routines
  use tables
  implicit none
  interface
    integer function sum_in_c() bind(c)
    end function
  end interface
  integer, external :: weighted
  integer :: factor, got(3), a(70, 5000), i, length
  common /scales/ factor
  !$acc declare create(/scales/)
  !$acc routine(weighted) seq
  !$acc routine(add_offset) gang
  !$acc routine(count_and_clear) gang

  do length = 3, 4000, 3997
    weights = [(length, i=1, length)]
    factor = 2; offset = 10
    !$acc update device(weights, factor, offset)
    !$acc parallel loop
    do i = 1, 3
      got(i) = weighted(i)
    end do
    if (any(got /= 2*length*[1, 2, 3] + 10)) error stop 'module data'
    if (sum_in_c() /= 36 + sum(got)) error stop 'a region in C'
    deallocate (weights)
  end do
  a = 1
  length = 70
  !$acc parallel copy(a)
  call add_offset(length, 5000, a)
  call count_and_clear(length, a(:, 1))
  !$acc end parallel
  if (a(1, 1) /= 13 .or. a(70, 1) /= 0 .or. any(a(70, 2:) /= [(11 + i, i=2, 5000)])) error stop 'gang routines'
  print *, 'PASSED'
end program
