! Overrides with other names for their dummies: a function, a second generation, and keywords.
module shapes
  implicit none
  type :: base
  contains
    procedure :: weigh
  end type
  type, extends(base) :: child
  contains
    procedure :: weigh => weigh_twice
  end type
  type, extends(child) :: grandchild
  contains
    procedure :: weigh => weigh_thrice
  end type
contains
  pure real function weigh(self, n, mass, label, tare)
    class(base), intent(in) :: self
    integer, intent(in) :: n
    real, intent(in) :: mass(n)
    character(*), intent(in) :: label
    real, intent(in), optional :: tare
    weigh = sum(mass) + len(label)
  end function
  pure real function weigh_twice(me, m, tare, text, mass)
    class(child), intent(in) :: me
    integer, intent(in) :: m
    real, intent(in) :: tare(m)
    character(*), intent(in) :: text
    real, intent(in), optional :: mass
    weigh_twice = 2*sum(tare) + len(text)
    if (present(mass)) weigh_twice = weigh_twice - mass
  end function
  pure real function weigh_thrice(me, m, tare, text, mass)
    class(grandchild), intent(in) :: me
    integer, intent(in) :: m
    real, intent(in) :: tare(m)
    character(*), intent(in) :: text
    real, intent(in), optional :: mass
    weigh_thrice = 3*sum(tare) + len(text)
  end function
end module

program overrides
  use shapes
  implicit none
  class(base), allocatable :: any_kind
  type(child) :: second
  allocate (grandchild :: any_kind)
  if (any_kind%weigh(2, mass=[1., 2.], label='ab') /= 11) error stop 1
  if (second%weigh(2, tare=[1., 2.], text='abc', mass=4.) /= 5) error stop 2
  print *, 'PASSED'
end program
