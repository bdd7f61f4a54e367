! A private copy has the declared size, which for `a(1)` is not what the clause asks for.
! flags: -acc
subroutine tally(counts, work, n)
  integer :: n, i, counts(1), work(1)
  !$acc parallel loop reduction(+:counts(1:n)) private(work(1:1))
  do i = 1, n
    work(1) = i
    counts(work(1)) = counts(work(1)) + 1
  end do
end subroutine
