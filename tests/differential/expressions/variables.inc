! The variables of a generated kernel. On the host, one call does the work of all the threads.
include 'dummies.inc'
integer(1) :: i1a, i1b
integer(2) :: i2a, i2b
integer(4) :: i4a, i4b, v(5), m(-2:2, 5)
integer(8) :: i8a, i8b
real(4) :: r4a, r4b, w(5)
real(8) :: r8a, r8b
complex(4) :: z4a, z4b
complex(8) :: z8a, z8b
logical(1) :: l1a, l1b
logical(4) :: l4a, l4b
integer :: t, round, first, last, j, k1, k2, k3
first = 1
last = threads
!@cuf first = threadIdx%x
!@cuf last = first
