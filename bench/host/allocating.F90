! Host code that does little but allocate. It is compiled twice, by cufc and by gfortran.
subroutine NAME()
  implicit none
  real(8), allocatable :: work(:), grown(:)
  real(8), volatile :: total
  integer :: k
  total = 0
  do k = 1, 100000
    allocate(work(1 + mod(7*k, 50)), source=1d0)
    grown = [work, total]
    total = grown(1) + size(grown)
    deallocate(work)
  end do
end subroutine NAME
