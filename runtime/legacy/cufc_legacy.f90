! What the translations of nvfortran's extensions call.
module cufc_legacy
  implicit none
  private
  public :: cufc_digits, cufc_unchecked, cufc_discard, cufc_random_seed, cufc_idate
  public :: cufc_keep_standard

  integer, public :: cufc_item

  interface
    ! In start.c. Seeds are integers of any kind.
    subroutine cufc_random_seed(put, get)
      type(*), dimension(..), intent(in), optional :: put
      type(*), dimension(..), intent(inout), optional :: get
    end subroutine cufc_random_seed

    subroutine cufc_keep_standard(year, is_pedantic) bind(c)
      use iso_c_binding, only: c_int
      integer(c_int), value :: year, is_pedantic
    end subroutine cufc_keep_standard

    ! In system_calls.c.
    subroutine cufc_idate(month, day, year)
      type(*), dimension(..), intent(inout) :: month, day, year
    end subroutine cufc_idate
  end interface
contains
  ! The value of an expression in a format, as text. It cannot use an internal file, because it is
  ! called from within input and output statements.
  pure function cufc_digits(number) result(text)
    class(*), intent(in) :: number
    character(:), allocatable :: text
    integer(8) :: rest
    logical :: is_negative

    select type (number)
    type is (integer(2))
      rest = number
    type is (integer(4))
      rest = number
    type is (integer(8))
      rest = number
    class default
      error stop 'an expression in a format must be an integer'
    end select
    is_negative = rest < 0
    text = ''
    do
      text = achar(iachar('0') + abs(mod(rest, 10_8)))//text
      rest = rest/10
      if (rest == 0) exit
    end do
    if (is_negative) text = '-'//text
  end function cufc_digits

  ! Lets a call statement call a function.
  subroutine cufc_discard(result)
    class(*), intent(in) :: result
    if (same_type_as(result, result)) continue
  end subroutine cufc_discard

  ! A format that gfortran cannot see at compile time.
  pure function cufc_unchecked(format) result(same)
    character(*), intent(in) :: format
    character(len(format)) :: same
    same = format
  end function cufc_unchecked
end module cufc_legacy
