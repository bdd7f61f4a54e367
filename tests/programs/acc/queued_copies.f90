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
  call pipeline(20000, 6)
  call pipeline(20000, 6)
  print *, 'PASSED'
contains
  ! After two rounds the array is page-locked, which must not show.
  subroutine pipeline(n, rounds)
    integer :: n, rounds
    integer, allocatable :: b(:, :), c(:, :)
    allocate (b(n, 3), c(n, 3), source=0)
    !$acc enter data create(b)
    do round = 1, rounds
      do piece = 1, 3
        b(:, piece) = round
        !$acc update device(b(:, piece)) async(piece)
        b(:, piece) = -1
        !$acc parallel loop copy(c(:, piece)) async(piece)
        do i = 1, n
          b(i, piece) = b(i, piece) + piece
          c(i, piece) = c(i, piece) + 1
        end do
        !$acc update self(b(:, piece)) async(piece)
      end do
      !$acc wait
      if (any(b /= spread(round + [1, 2, 3], 1, n)) .or. any(c /= round)) error stop 'a pipeline'
    end do
    !$acc exit data delete(b)
  end subroutine
end program queued_copies
