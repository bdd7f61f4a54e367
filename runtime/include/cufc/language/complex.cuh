// Complex numbers, laid out as gfortran and C lay them out. Division reduces the range.
#ifndef CUFC_COMPLEX_CUH
#define CUFC_COMPLEX_CUH

#include "cufc/language/fortran_math.cuh"

namespace cufc
{

template <typename T> struct complex {
    T re, im;

    complex() = default;
    CUFC_INLINE constexpr complex(T real, T imaginary = 0) : re(real), im(imaginary) {}
    template <typename U>
    CUFC_INLINE constexpr explicit complex(const complex<U> &z) : re(T(z.re)), im(T(z.im))
    {
    }

    // Templates, so that the type stays trivially copyable.
    template <typename = void> CUFC_INLINE complex(const volatile complex &z) : re(z.re), im(z.im)
    {
    }
    template <typename = void> CUFC_INLINE void operator=(complex z) volatile
    {
        re = z.re;
        im = z.im;
    }

    CUFC_INLINE explicit operator bool() const { return re != 0 || im != 0; }
    template <typename U, typename = decltype(U(1) < U(1))> CUFC_INLINE explicit operator U() const
    {
        return U(re);
    }

    // clang-format off
    friend CUFC_INLINE constexpr complex operator+(complex z) { return z; }
    friend CUFC_INLINE constexpr complex operator-(complex z) { return {-z.re, -z.im}; }
    friend CUFC_INLINE complex operator+(complex z, complex w) { return {z.re + w.re, z.im + w.im}; }
    friend CUFC_INLINE complex operator-(complex z, complex w) { return {z.re - w.re, z.im - w.im}; }
    friend CUFC_INLINE complex operator+(complex z, T x) { return {z.re + x, z.im}; }
    friend CUFC_INLINE complex operator-(complex z, T x) { return {z.re - x, z.im}; }
    friend CUFC_INLINE complex operator*(complex z, T x) { return {z.re * x, z.im * x}; }
    friend CUFC_INLINE complex operator/(complex z, T x) { return {z.re / x, z.im / x}; }
    friend CUFC_INLINE complex operator+(T x, complex z) { return {x + z.re, z.im}; }
    friend CUFC_INLINE complex operator-(T x, complex z) { return {x - z.re, T(0) - z.im}; }
    friend CUFC_INLINE complex operator*(T x, complex z) { return {x * z.re, x * z.im}; }
    friend CUFC_INLINE bool operator==(complex z, complex w) { return z.re == w.re && z.im == w.im; }
    friend CUFC_INLINE bool operator!=(complex z, complex w) { return !(z == w); }

    template <typename U> CUFC_INLINE complex &operator+=(U w) { return *this = *this + operand(w); }
    template <typename U> CUFC_INLINE complex &operator-=(U w) { return *this = *this - operand(w); }
    template <typename U> CUFC_INLINE complex &operator*=(U w) { return *this = *this * operand(w); }
    template <typename U> CUFC_INLINE complex &operator/=(U w) { return *this = *this / operand(w); }
    // clang-format on

    friend CUFC_INLINE complex operator*(complex z, complex w)
    {
        complex product = plain_product(z, w);
        if (!is_lost(product) || !(is_infinite(z) || is_infinite(w)))
            return product;
        return plain_product(direction(z), direction(w)) * infinity();
    }

    friend CUFC_INLINE complex operator/(complex z, complex w)
    {
        complex quotient = plain_quotient(z, w);
        if (is_lost(quotient) && !w)
            return z * sign(infinity(), w.re);
        complex other = is_infinite(z) ? w : z;
        if (!is_lost(quotient) || is_infinite(z) == is_infinite(w) || other != other)
            return quotient;
        complex turned = plain_product(direction(z), direction({w.re, -w.im}));
        return turned * (is_infinite(z) ? infinity() : T(0));
    }

  private:
    // C finds the infinity or the zero behind a result that is NaN in both parts. Fortran does not.
    static CUFC_INLINE bool is_lost([[maybe_unused]] complex z)
    {
#ifdef CUFC_FROM_C
        return z.re != z.re && z.im != z.im;
#else
        return false;
#endif
    }

    static CUFC_INLINE T infinity()
    {
        return T(1) / T(0);
    }
    static CUFC_INLINE bool is_infinite(T x)
    {
        return abs(x) == infinity();
    }
    static CUFC_INLINE bool is_infinite(complex z)
    {
        return is_infinite(z.re) || is_infinite(z.im);
    }

    // A finite number that points the same way.
    static CUFC_INLINE complex direction(complex z)
    {
        if (is_infinite(z))
            return {sign(T(is_infinite(z.re)), z.re), sign(T(is_infinite(z.im)), z.im)};
        return {z.re == z.re ? z.re : 0, z.im == z.im ? z.im : 0};
    }

    static CUFC_INLINE complex plain_product(complex z, complex w)
    {
        return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
    }

    static CUFC_INLINE complex plain_quotient(complex z, complex w)
    {
        if (abs(w.re) < abs(w.im)) {
            T ratio = w.re / w.im, divisor = w.re * ratio + w.im;
            return {(z.re * ratio + z.im) / divisor, (z.im * ratio - z.re) / divisor};
        }
        T ratio = w.im / w.re, divisor = w.im * ratio + w.re;
        return {(z.im * ratio + z.re) / divisor, (z.im - z.re * ratio) / divisor};
    }

    template <typename U> static CUFC_INLINE T operand(U x)
    {
        return T(x);
    }
    template <typename U> static CUFC_INLINE complex operand(complex<U> z)
    {
        return complex(z);
    }
};

template <typename T> CUFC_INLINE T real(complex<T> z)
{
    return z.re;
}

template <typename T> CUFC_INLINE T imag(complex<T> z)
{
    return z.im;
}

template <typename T> CUFC_INLINE complex<T> conj(complex<T> z)
{
    return {z.re, -z.im};
}

template <typename T> CUFC_INLINE T abs(complex<T> z)
{
    return hypot(z.re, z.im);
}

template <typename T> CUFC_INLINE T arg(complex<T> z)
{
    return atan2(z.im, z.re);
}

template <typename T> CUFC_INLINE complex<T> times_i(complex<T> z)
{
    return {-z.im, z.re};
}

template <typename T> CUFC_INLINE complex<T> over_i(complex<T> z)
{
    return {z.im, -z.re};
}

template <typename T> CUFC_INLINE complex<T> sqrt(complex<T> z)
{
    if (z.re == 0 && z.im == 0)
        return {0, z.im};
    T larger = sqrt(abs(z.re) / 2 + abs(z / T(2))), smaller = abs(z.im) / (2 * larger);
    if (z.re >= 0)
        return {larger, sign(smaller, z.im)};
    return {smaller, sign(larger, z.im)};
}

template <typename T> CUFC_INLINE complex<T> exp(complex<T> z)
{
    T size = exp(z.re), sine, cosine;
    sine_and_cosine(z.im, &sine, &cosine);
    return {size * cosine, z.im == 0 ? z.im : size * sine};
}

template <typename T> CUFC_INLINE complex<T> log(complex<T> z)
{
    T size = abs(z);
    if (size < T(0.75) || size > T(1.5))
        return {log(size), arg(z)};
    // Near the unit circle the logarithm of the rounded modulus would lose its leading digits.
    T x = abs(z.re) > abs(z.im) ? z.re : z.im, y = abs(z.re) > abs(z.im) ? z.im : z.re;
    return {log1p((x - 1) * (x + 1) + y * y) / 2, arg(z)};
}

template <typename T> CUFC_INLINE complex<T> pow(complex<T> z, complex<T> w)
{
    if (z == T(0))
        return T(w == T(0) ? 1 : 0);
    return exp(w * log(z));
}

template <typename T> CUFC_INLINE complex<T> sinh(complex<T> z)
{
    return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)};
}

template <typename T> CUFC_INLINE complex<T> cosh(complex<T> z)
{
    return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)};
}

template <typename T> CUFC_INLINE complex<T> tanh(complex<T> z)
{
    T cosine = cos(z.im), product = sin(z.im) * cosine;
    if (abs(z.re) > 22)
        return {sign(T(1), z.re), 4 * product * exp(-2 * abs(z.re))};
    T stretch = sinh(z.re), divisor = stretch * stretch + cosine * cosine;
    return {stretch * cosh(z.re) / divisor, product / divisor};
}

template <typename T> CUFC_INLINE complex<T> sin(complex<T> z)
{
    return over_i(sinh(times_i(z)));
}

template <typename T> CUFC_INLINE complex<T> cos(complex<T> z)
{
    return cosh(times_i(z));
}

template <typename T> CUFC_INLINE complex<T> tan(complex<T> z)
{
    return over_i(tanh(times_i(z)));
}

// The inverse functions are written with two square roots, which keeps the side of a branch cut
// that the sign of a zero selects.
template <typename T> CUFC_INLINE complex<T> asin(complex<T> z)
{
    complex<T> a = sqrt(-z + T(1)), b = sqrt(z + T(1));
    return {atan2(z.re, a.re * b.re - a.im * b.im), asinh(a.re * b.im - a.im * b.re)};
}

template <typename T> CUFC_INLINE complex<T> acos(complex<T> z)
{
    complex<T> a = sqrt(-z + T(1)), b = sqrt(z + T(1));
    return {2 * atan2(a.re, b.re), asinh(b.re * a.im - b.im * a.re)};
}

template <typename T> CUFC_INLINE complex<T> acosh(complex<T> z)
{
    complex<T> a = sqrt(z - T(1)), b = sqrt(z + T(1));
    return {asinh(a.re * b.re + a.im * b.im), 2 * atan2(a.im, b.re)};
}

template <typename T> CUFC_INLINE complex<T> asinh(complex<T> z)
{
    return over_i(asin(times_i(z)));
}

template <typename T> CUFC_INLINE complex<T> atanh(complex<T> z)
{
    T x = abs(z.re), square = z.im * z.im;
    return {sign(log1p(4 * x / ((1 - x) * (1 - x) + square)) / 4, z.re),
            atan2(2 * z.im, (1 - x) * (1 + x) - square) / 2};
}

template <typename T> CUFC_INLINE complex<T> atan(complex<T> z)
{
    return over_i(atanh(times_i(z)));
}

template <typename T> CUFC_INLINE complex<T> rounded(complex<T> z)
{
    return {rounded(z.re), rounded(z.im)};
}

} // namespace cufc

#endif
