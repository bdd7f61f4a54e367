! Rare statements and awkward names from all of Fortran 2018, which must pass through untouched.
module module
  use, intrinsic :: iso_fortran_env, only: team_type, lock_type, event_type, operator_ => int8
  use iso_c_binding, only:
  implicit none (type, external)
  private; save
  public :: operator(.x.), assignment(=), write(formatted), operator(/), operator(//), operator(/=), t
  enum, bind(c); enumerator :: red = 1, blue; enumerator green; end enum
  type, abstract :: base
  contains
    private
    procedure(iface), deferred, pass(self), public :: f
  end type
  type :: pdt(k, n)
    integer, kind :: k = 4
    integer, len :: n
    real(k) :: v(n)
  end type
  type t
    sequence
    integer is, type
    procedure(real), pointer, nopass :: p => null()
    character*3 :: c*(2) = 'a'
  end type t
  type class
    integer :: a
  contains
    procedure, nopass :: one, two => one
    generic :: g => one
    final :: fin
  end type class
  type(pdt(8, :)), allocatable :: q
  type(class) :: cc
  type(double precision) :: dp
  integer, protected, volatile, target :: z; bind(c, name='zz') :: z
  abstract interface
    subroutine iface(self); import :: base; class(base) :: self; end
  end interface
  interface operator(.x.); module procedure :: xx; end interface operator(.x.)
  interface operator(/); procedure xx; end interface operator(/)
  interface operator(//); procedure xx; end interface
  interface operator(.ne.); procedure xx; end interface operator(/=)
  interface assignment(=); module procedure asg; endinterface assignment (=)
  interface write(formatted); module procedure wf; end interface write(formatted)
  interface
    pure module real(8) function sep(x) result(y); real, intent(in) :: x; end function
    module subroutine sep2; end subroutine
  end interface
contains
  subroutine one; end subroutine
  impure elemental subroutine fin(x); type(class), intent(inout) :: x; end
  type(t) function xx(a, b); type(t), intent(in) :: a, b; xx = a; end function xx
  subroutine asg(a, b); type(t), intent(out) :: a; integer, intent(in) :: b; end subroutine
  subroutine wf(d, u, io, v, s, m)
    type(t), intent(in) :: d; integer, intent(in) :: u, v(:); character(*), intent(in) :: io
    integer, intent(out) :: s; character(*), intent(inout) :: m
  end subroutine
  recursive subroutine any(x, y, *)
    class(*) :: x
    real :: y(..)
    integer, save :: co[*], i, j
    type(lock_type), save :: l[*]
    type(event_type), save :: e[*]
    type(team_type) :: tm
    real, allocatable :: w(:)[:], m(:, :)
    character(:), allocatable :: s
    character(kind=4, len=2) :: u
    namelist /nl/ i, j /nm/ u
    n: select type (v => x)
    type is (real(8)) n
    type is (character(*))
    class is (class)
      exit n
    class default n
    end select n
    select rank (y); rank (0); rank (*); rank default; end select
    data: block
      use iso_c_binding
      integer k
      exit data
    end block data
    critical; co[1] = co[2] + 1; end critical
    sync all; sync images (*); sync memory (stat=i); lock (l[1]); unlock (l[1]); event post (e[1]); event wait (e, until_count=1)
    form team (1, tm); change team (tm); sync team (tm); end team
    allocate (w(3)[*]); allocate (character(len=3) :: s); allocate (real :: m(2, 0:1), stat=i)
    forall (i=1:2, j=0:1, i /= j) m(i, j) = 0
    f: forall (i=1:2); where (m(i, :) > 0) m(i, :) = 1; end forall f
    ww: where (m > 0); m = 1; elsewhere (m < 0) ww; m = 2; else where ww; end where ww
    do, i = 1, 2; end do
    do 5, while (i < 3)
5   continue
    do 6 concurrent (i=1:2)
6   end do
    u = 4_'ab'; s = 'abc'(1:2)//"d""e"; i = size([integer ::]) + size([character(2) :: 'a']) + size((/ real(8) :: 1 /))
    read (*, *, end=7) (m(i, 1), i=1, 2); read *, i; read 8, i; print 8
    write (*, nml=nl); rewind 5; backspace (5); end file 5; flush 6; wait (5)
    inquire (iolength=i) m; open (newunit=i, file='x'); close (i)
7   go to (5, 7), i
8   format (i5, 'a!b', /, *(1x))
    if (i > 0) error stop 1, quiet=.true.
    if (i > 1) fail image
    if (i > 2) return 1
    call any(x, y, *7)
    stop
  end subroutine
end module module
submodule (module) s1
contains
  module procedure sep
    y = x
  end procedure sep
  module subroutine sep2
  end subroutine sep2
end submodule s1
submodule (module:s1) s2
end submodule
block data
  common // a, b(2) /c/ d, e
  common x
  equivalence (d, f), (e, g)
  data d, e /2*1.0/
end block data
character*(8) function ff(n)
  implicit character*(8) (c), double precision (d), real(8) (r), integer*2 (i-j, l), type(t) (t)
  type t; integer i; end type
  parameter (m = 3, pi = 3.1)
  dimension v(m, -1:m)
  complex z
  pointer (ip, pp(10))
  save /c/; common /c/ d1
  external ext; intrinsic sin
  integer old /3/, olds(2) /1, 2/
  sf(x) = x + 1
  data ((v(i, j), i=1, m), j=-1, m) /15*-1.0/, z /(1.0, -2.0)/ c /4habcd/
  entry cg(n)
  assign 9 to k
  goto k, (9)
9 call ext(%val(n), %ref(c), 3habc)
  pause 'x'
  if (n) 9, 9, 9
end
end
