! The Fortran kernels, included once for each kind of dummy array.
  implicit none
  integer, parameter, private :: edge = 32, rows = 8, radius = 2, bodies = 256
contains
  attributes(global) subroutine NAMED(transpose)(a, b, n)
    integer, value :: n
    real :: a(SQUARE), b(SQUARE)
    real, shared :: tile(edge + 1, edge)
    integer :: x, y, j
    x = (blockIdx%x - 1)*edge + threadIdx%x
    y = (blockIdx%y - 1)*edge + threadIdx%y
    do j = 0, edge - 1, rows
      tile(threadIdx%x, threadIdx%y + j) = a(x, y + j)
    end do
    call syncthreads()
    x = (blockIdx%y - 1)*edge + threadIdx%x
    y = (blockIdx%x - 1)*edge + threadIdx%y
    do j = 0, edge - 1, rows
      b(x, y + j) = tile(threadIdx%y + j, threadIdx%x)
    end do
  end subroutine

  attributes(global) subroutine NAMED(stencil)(a, b, n)
    integer, value :: n
    real :: a(SQUARE), b(SQUARE), s
    real, shared :: tile(1 - radius:edge + radius, 1 - radius:rows + radius)
    integer :: i, j, k, x, y
    i = threadIdx%x;  j = threadIdx%y
    x = (blockIdx%x - 1)*edge + i
    y = (blockIdx%y - 1)*rows + j
    tile(i, j) = a(x, y)
    if (i <= radius) then
      tile(i - radius, j) = a(max(x - radius, 1), y)
      tile(i + edge, j) = a(min(x + edge, n), y)
    end if
    if (j <= radius) then
      tile(i, j - radius) = a(x, max(y - radius, 1))
      tile(i, j + rows) = a(x, min(y + rows, n))
    end if
    call syncthreads()
    s = -5*tile(i, j)
    do k = 1, radius
      s = s + (tile(i - k, j) + tile(i + k, j) + tile(i, j - k) + tile(i, j + k))*(1.0/k)
    end do
    b(x, y) = s
  end subroutine

  attributes(global) subroutine NAMED(product)(a, b, n)
    integer, value :: n
    real :: a(SQUARE), b(SQUARE), s
    real, shared :: left(edge, edge), right(edge, edge)
    integer :: tx, ty, i, j, k, start
    tx = threadIdx%x;  ty = threadIdx%y
    i = (blockIdx%x - 1)*edge + tx
    j = (blockIdx%y - 1)*edge + ty
    s = 0
    do start = 0, n - 1, edge
      left(tx, ty) = a(i, start + ty)
      right(tx, ty) = a(start + tx, j)
      call syncthreads()
      do k = 1, edge
        s = s + left(tx, k)*right(k, ty)
      end do
      call syncthreads()
    end do
    b(i, j) = s
  end subroutine

  attributes(global) subroutine NAMED(n_body)(a, b, n)
    integer, value :: n
    real :: a(COLUMNS), b(COLUMNS), own(3), pull(3), d(3), inverse
    real, shared :: others(4, bodies)
    integer :: t, i, k, start
    t = threadIdx%x
    i = (blockIdx%x - 1)*bodies + t
    own = a(i, 1:3)
    pull = 0
    do start = 0, n - 1, bodies
      others(:, t) = a(start + t, :)
      call syncthreads()
      do k = 1, bodies
        d = others(1:3, k) - own
        inverse = rsqrtf(sum(d**2) + 0.01)
        pull = pull + d*(others(4, k)*inverse**3)
      end do
      call syncthreads()
    end do
    b(i, 1:3) = pull
  end subroutine
