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
  call sources(20000)
  call faces(300)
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

  ! The device may read a page-locked source late, but only while the host leaves it alone.
  subroutine sources(n)
    integer :: n, round, piece
    integer, allocatable :: b(:, :), c(:, :)
    allocate (b(n, 3), c(n, 3))
    !$acc data create(b, c)
    do round = 1, 8
      b = round
      do piece = 1, 3
        !$acc update device(b(:, piece)) async(piece)
        !$acc kernels async(piece)
        c(:, piece) = b(:, piece) + piece
        !$acc end kernels
        !$acc update self(c(:, piece)) async(piece)
      end do
      if (round > 5) b = -1
      !$acc wait
      if (any(c /= spread(round + [1, 2, 3], 1, n))) error stop 'a late read'
    end do
    !$acc end data
  end subroutine

  subroutine faces(n)
    integer :: n, i
    real(8), allocatable :: u(:, :, :)
    allocate (u(4, n, n), source=0d0)
    !$acc data copyin(u)
    u(1, :, :) = reshape([(i, i=1, n*n)], [n, n])
    !$acc update device(u(1, :, :)) async(1)
    u(1, :, :) = -1
    !$acc kernels async(1)
    u(4, :, :) = u(1, :, :) + u(2, :, :) + 1
    u(3, :, :) = 5
    !$acc end kernels
    !$acc update self(u(4, :, :)) async(1)
    !$acc wait(1)
    !$acc end data
    if (any(u(4, :, :) /= reshape([(i + 1, i=1, n*n)], [n, n])) .or. any(u(3, :, :) /= 0)) error stop 'faces'
  end subroutine
end program queued_copies
