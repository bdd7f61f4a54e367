module physics
  implicit none
  private
  public :: set_table, column, fill, solver
  integer, parameter, public :: levels = 5
  real(8), allocatable :: table(:)
  real(8), public :: bias(2) = [10, 20], results(levels)
  !$acc declare create(table, results) copyin(bias)

  type :: solver
    integer :: n
    real(8) :: dt
    real(8), allocatable :: u(:, :, :)
    real(8), allocatable, device :: w(:)
  contains
    procedure :: step
  end type solver
contains
  subroutine set_table(values)
    real(8), intent(in) :: values(:)
    if (allocated(table)) deallocate (table)
    table = values
    !$acc update device(table)
  end subroutine set_table

  subroutine fill(values)
    real(8), intent(out) :: values(:)
    !$acc kernels present(values)
    values = 7
    !$acc end kernels
  end subroutine fill

  subroutine column(n, x, total)
    !$acc routine vector
    integer, intent(in) :: n
    real(8), intent(in) :: x
    real(8), intent(out) :: total
    real(8) :: work(n)
    integer :: k
    !$acc loop vector
    do k = 1, n
      work(k) = x*table(k)
    end do
    total = sum(work) + bias(1)
  end subroutine column

  subroutine step(self)
    class(solver), intent(inout) :: self
    integer :: i, j, k
    real(8) :: factor
    associate (u => self%u, n => self%n)
      !$acc parallel loop gang async
      do k = 1, n
        factor = self%dt*k
        !$acc loop vector collapse(2)
        do j = 1, n
          do i = 1, j
            u(i, j, k) = u(i, j, k) + factor*self%w(i)
          end do
        end do
      end do
      !$acc wait
    end associate
  end subroutine step
end module physics
