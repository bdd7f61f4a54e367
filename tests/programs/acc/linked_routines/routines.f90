module tables
  integer :: offset = 0
  integer, allocatable :: weights(:)
  !$acc declare create(offset, weights)
end module

integer function weighted(i)
  use tables
  integer :: i, factor, own(i)
  common /scales/ factor
  !$acc declare create(/scales/)
  !$acc routine seq
  own = weights(i)
  weighted = factor*sum(own) + offset
end function

integer(c_int) function shifted(i) bind(c)
  use iso_c_binding
  use tables
  integer(c_int), value :: i
  !$acc routine seq
  shifted = i + offset
end function

subroutine add_offset(n, m, a)
  use tables
  integer :: n, m, a(n, m), i, j
  !$acc routine gang
  !$acc loop gang
  do j = 1, m
    !$acc loop vector
    do i = 1, n
      a(i, j) = a(i, j) + offset + j
    end do
  end do
end subroutine

! It does more than share out loops, so one gang runs it.
subroutine count_and_clear(n, a)
  integer :: n, a(n), i
  !$acc routine gang
  a(1) = a(1) + 1
  !$acc loop gang
  do i = 2, n
    a(i) = 0
  end do
end subroutine
