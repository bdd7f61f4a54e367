#define KEEP(x) call keep(__LINE__, [real(8) :: x])
#define KEEP_1(x) h1 = x; KEEP(h1)
#define KEEP_2(x) h2 = x; call keep(__LINE__, [real(8) :: shape(h2), h2])
module NAME
  use records
  implicit none
  type field
    real(8), allocatable PLACE :: u(:, :)
  end type
  type point
    real(8) :: x, y
  end type
  real(8) PLACE :: fixed(0:36)
contains
  subroutine shaped(x, y)
    real(8) PLACE :: x(0:), y(:)
    x(1:) = x(:size(x) - 2)*y(2:)
  end subroutine

  subroutine run(n, m)
    integer :: n, m, i, j
    real(8), allocatable PLACE :: a(:), b(:), c(:), u(:, :), v(:, :), w(:, :)
    real(8), allocatable, target PLACE :: t(:)
    real(8), pointer PLACE :: p(:)
    real(4) PLACE :: single(n)
    real(8) PLACE :: factor
    complex(8) PLACE :: z(n)
    integer PLACE :: order(n)
    logical PLACE :: mask(n)
    type(point) PLACE :: points(n)
    type(field) :: f(2)
    real(8), allocatable :: h(:), h1(:), h2(:, :)
    h = [(mod(17*i, 23) - 9, i=1, n)]
    h2 = reshape([(mod(13*i, 29) - 11, i=1, n*m)], [n, m])
    b = h; t = h; u = h2; factor = 3
    order = [(mod(5*i, n) + 1, i=1, n)]
    ! Elementwise
    c = b*b - 1; KEEP_1(c)
    a = 2*b + c*factor + h*counted() + b(3); KEEP_1(a)
    a(2:) = a(:n - 1) + a(2:)/a(1); KEEP_1(a)
    a = a(n:1:-3)*2; KEEP_1(a)
    a = cube(b) + [(i*0.5d0, i=1, n)]; KEEP_1(a)
    call bump(a, b*2); KEEP_1(a)
    single = b/4; z = cmplx(b, single, 8)*(0, 1); mask = aimag(z) > 0
    fixed = merge(real(z), b, mask); KEEP_1(fixed)
    points%x = b + fixed; points%y = points%x*2; KEEP_1(points%y - h(1))
    f(2)%u = u + 1; f(2)%u(2:, m) = f(2)%u(2:, 1)*b(2:); KEEP_2(f(2)%u)
    p => t(3:); t(:n - 2) = t(:n - 2) - p; KEEP_1(t)
    call shaped(t(::2), c(:n/2 + 1)); KEEP_1(t)
    ! Vector subscripts
    a(order) = b; KEEP_1(a)
    a = a(order) + h(order); KEEP_1(a)
    a([2, 4]) = 0; KEEP_1(a(order(:9)))
    ! Masks and indices
    where (b > 1) a = 1/b; KEEP_1(a)
    where (a > 0)
      a = -a
      c = a - sum(a)
    elsewhere (h < 0)
      c = cshift(c, 1)
    elsewhere
      c = 7
    end where
    KEEP_1(a + c)
    forall (i=1:n, j=1:m, b(i) > 0) u(i, j) = u(i, j) + h(i)*j; KEEP_2(u)
    forall (i=2:n - 1, a(i) < 3) a(i) = a(i - 1) + a(i + 1); KEEP_1(a)
    forall (j=1:m) u(:, j) = u(:, m + 1 - j)*j; KEEP_2(u)
    ! Reductions
    KEEP(maxval(abs(a - b)) + count(b > 1) + sum(u*u, mask=u > 0) + norm2(b))
    KEEP(minval(b + 1, mask=b > 99)/huge(h) + dot_product(b, single) + abs(sum(z*z)))
    KEEP(maxloc(abs(u))); KEEP(minloc(-b, back=.true.)); KEEP(findloc(order, 7, dim=1))
    KEEP(sum(a*b)/sum(b(2:)**2) - maxval(-b(:0))/huge(h)); KEEP(sum(u*u) + sum(-u(2:, :2))*maxval(abs(u)))
    KEEP(maxloc(b, mask=b > 99))
    if (any(b > 12) .and. .not. all(mask)) KEEP(1)
    a = b/sum(abs(b)); KEEP_1(a)
    a = sum(u, dim=1); KEEP_1(a)
    KEEP_1(maxval(u, dim=2, mask=u < 5)); KEEP(minloc(u, dim=1))
    ! Transformations
    v = transpose(u); KEEP_2(v)
    v = transpose(v); KEEP_2(v)
    w = matmul(transpose(u), v) + 1; KEEP_2(w)
    KEEP_1(matmul(b, u))
    v = u - spread(sum(u, 1), 1, n)*spread(h, 2, m); KEEP_2(v)
    v = eoshift(u, -2, 4d0, 1) + cshift(u, order, 2); KEEP_2(v)
    w = reshape(u, [m, n]); KEEP_2(w)
    a = pack(u, u > 0); KEEP_1(a)
    a = pack(a, a < 9); KEEP_1(a)
    a = unpack(b, mask, c); KEEP_1(a)
    a = [(sum(u(:, j)*b), j=1, m)]; KEEP_1(a)
    a = [b, 2d0, c(:3)*2]; KEEP_1(a)
  end subroutine
end module
