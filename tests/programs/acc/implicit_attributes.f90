! flags: -acc
! Without a clause, only numbers and logicals are firstprivate in `parallel` and `serial`.
include 'checks.inc'
program implicit_attributes
  implicit none
  type pair
    integer :: first, second
  end type
  integer, parameter :: n = 300
  character :: flag, letter, text(n)
  character(4) :: word
  complex :: z
  type(pair) :: both
  integer, allocatable :: held
  integer :: i, codes(n)

  flag = 'n'
  word = 'none'
  z = 1
  both = pair(1, 1)
  held = 1
  !$acc parallel loop
  do i = 1, n
    if (i /= 7) cycle
    flag = 'y'
    word(1:1) = 'd'
    z = 2
    both%second = 2
    held = 2
  end do
  call check(flag == 'y' .and. word == 'done', 'characters come back from parallel')
  call check(both%second == 2 .and. held == 2, 'so do a structure and an allocatable')
  call check(z == 1, 'a complex number does not')

  !$acc enter data copyin(word)
  word = 'host'
  !$acc serial
  flag = word(1:1)
  !$acc end serial
  !$acc exit data delete(word)
  call check(flag == 'd', 'a string that is present is read on the device')

  text = [(achar(40 + mod(i, 50)), i=1, n)]
  !$acc parallel loop
  do i = 1, n
    letter = text(i)
    codes(i) = iachar(letter)
  end do
  call check(all(codes == iachar(text)), 'a character that each iteration assigns first')
  call conclude
end program
