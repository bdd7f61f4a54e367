! Large async copies of pageable data keep their queue's order, and read their source at once.
! flags: -acc
program queued_copies
  implicit none
  integer, allocatable :: a(:, :)
  integer :: piece, round, i
  allocate (a(5000000, 2), source=1)
  !$acc data create(a)
  do piece = 1, 2
    do round = 1, 2
      !$acc update device(a(:, piece)) async(piece)
      !$acc parallel loop async(piece)
      do i = 1, size(a, 1)
        a(i, piece) = 2*a(i, piece) + i
      end do
      !$acc update self(a(:, piece)) async(piece)
    end do
  end do
  !$acc wait
  if (any(a(:, 1) /= [(4 + 3*i, i = 1, size(a, 1))]) .or. any(a(:, 1) /= a(:, 2))) error stop 'order'
  a = 7
  !$acc update device(a) async(1)
  a = 0
  !$acc update self(a) wait(1)
  !$acc end data
  if (any(a /= 7)) error stop 'the source'
  print *, 'PASSED'
end program queued_copies
