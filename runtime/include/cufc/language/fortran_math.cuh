// The elementary functions of real numbers, overloaded so that each computes in the precision of
// its arguments.
#ifndef CUFC_FORTRAN_MATH_CUH
#define CUFC_FORTRAN_MATH_CUH

namespace cufc
{

// clang-format off
#define CUFC_UNARY(name, c_name)                                                                   \
    CUFC_ANYWHERE float name(float x) { return ::c_name##f(x); }                                     \
    CUFC_ANYWHERE double name(double x) { return ::c_name(x); }
#define CUFC_BINARY(name, c_name, First, FirstDouble)                                              \
    CUFC_ANYWHERE float name(First x, float y) { return ::c_name##f(x, y); }                         \
    CUFC_ANYWHERE double name(FirstDouble x, double y) { return ::c_name(x, y); }

CUFC_UNARY(abs, fabs)       CUFC_UNARY(sqrt, sqrt)      CUFC_UNARY(exp, exp)
CUFC_UNARY(log, log)        CUFC_UNARY(log10, log10)    CUFC_UNARY(log1p, log1p)
CUFC_UNARY(sin, sin)        CUFC_UNARY(cos, cos)        CUFC_UNARY(tan, tan)
CUFC_UNARY(asin, asin)      CUFC_UNARY(acos, acos)      CUFC_UNARY(atan, atan)
CUFC_UNARY(sinh, sinh)      CUFC_UNARY(cosh, cosh)      CUFC_UNARY(tanh, tanh)
CUFC_UNARY(asinh, asinh)    CUFC_UNARY(acosh, acosh)    CUFC_UNARY(atanh, atanh)
CUFC_UNARY(erf, erf)        CUFC_UNARY(erfc, erfc)
CUFC_UNARY(gamma, tgamma)   CUFC_UNARY(log_gamma, lgamma)
CUFC_UNARY(bessel_j0, j0)   CUFC_UNARY(bessel_j1, j1)
CUFC_UNARY(bessel_y0, y0)   CUFC_UNARY(bessel_y1, y1)
CUFC_UNARY(aint, trunc)     CUFC_UNARY(anint, round)    CUFC_UNARY(rint, rint)
CUFC_UNARY(floor, floor)    CUFC_UNARY(ceiling, ceil)

CUFC_BINARY(pow, pow, float, double)        CUFC_BINARY(atan2, atan2, float, double)
CUFC_BINARY(hypot, hypot, float, double)    CUFC_BINARY(mod, fmod, float, double)
CUFC_BINARY(sign, copysign, float, double)  CUFC_BINARY(next_after, nextafter, float, double)
CUFC_BINARY(bessel_jn, jn, int, int)        CUFC_BINARY(bessel_yn, yn, int, int)

#undef CUFC_UNARY
#undef CUFC_BINARY

CUFC_INLINE float scale(float x, int power) { return ::ldexpf(x, power); }
CUFC_INLINE double scale(double x, int power) { return ::ldexp(x, power); }
CUFC_INLINE float split_exponent(float x, int *power) { return ::frexpf(x, power); }
CUFC_INLINE double split_exponent(double x, int *power) { return ::frexp(x, power); }
CUFC_INLINE void sine_and_cosine(float x, float *s, float *c) { ::sincosf(x, s, c); }
CUFC_INLINE void sine_and_cosine(double x, double *s, double *c) { ::sincos(x, s, c); }
// clang-format on

template <typename T> CUFC_INLINE bool is_nan(T x)
{
    return x != x;
}

template <typename T> CUFC_INLINE bool is_finite(T x)
{
    return abs(x) <= (sizeof(T) == 4 ? T(0x1.fffffep127f) : T(0x1.fffffffffffffp1023));
}

template <typename T> CUFC_INLINE bool is_negative(T x)
{
    return !is_nan(x) && sign(T(1), x) < 0;
}

#if CUFC_ON_GPU
CUFC_INLINE float erfc_scaled(float x)
{
    return ::erfcxf(x);
}

CUFC_INLINE double erfc_scaled(double x)
{
    return ::erfcx(x);
}
#else
// Where erfc is about to underflow, its continued fraction has long since converged.
template <typename T> CUFC_INLINE T erfc_scaled(T x)
{
    if (x < 8) {
        T square = x * x;
        return exp(square) * erfc(x) * (1 + T(__builtin_fma(x, x, -square)));
    }
    T tail = x;
    for (int k = 24; k > 0; k--)
        tail = x + T(k) / 2 / tail;
    return T(0.56418958354775628695) / tail;
}
#endif

} // namespace cufc

#endif
