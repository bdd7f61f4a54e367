// The mathematical and bit functions that CUDA C++ adds to <math.h>, for the host's C++ compiler.
#ifndef CUFC_PLATFORM_CPU_MATH_CUH
#define CUFC_PLATFORM_CPU_MATH_CUH

// Leaves out libstdc++'s special functions, which take longer to parse than a typical kernel.
#define _GLIBCXX_BITS_SPECFUN_H
#include <cufc_cpu_math.h>
#include <math.h>
#include <stdlib.h>

// At -O3 a loop may call glibc's vector functions, as one that gfortran compiles does.
#if defined(CUFC_VECTOR_MATH) && defined(__x86_64__) && defined(__GLIBC__)
#define CUFC_VECTORISED(name, ...)                                                                 \
    extern "C" __attribute__((simd("notinbranch"))) double name(__VA_ARGS__ double) noexcept;
#define CUFC_VECTORISED_FLOAT(name, ...)                                                           \
    extern "C" __attribute__((simd("notinbranch"))) float name(__VA_ARGS__ float) noexcept;
CUFC_VECTORISED(exp)
CUFC_VECTORISED(log)
CUFC_VECTORISED(sin)
CUFC_VECTORISED(cos)
CUFC_VECTORISED(pow, double, )
CUFC_VECTORISED_FLOAT(expf)
CUFC_VECTORISED_FLOAT(logf)
CUFC_VECTORISED_FLOAT(sinf)
CUFC_VECTORISED_FLOAT(cosf)
CUFC_VECTORISED_FLOAT(powf, float, )
#endif

// These are templates so that a C library that has the function takes precedence.
#define CUFC_MATH(name, value)                                                                     \
    template <int = 0> inline double name(double x)                                                \
    {                                                                                              \
        return value;                                                                              \
    }                                                                                              \
    template <int = 0> inline float name##f(float x)                                               \
    {                                                                                              \
        return value;                                                                              \
    }

CUFC_MATH(rsqrt, 1 / sqrt(x))
CUFC_MATH(rcbrt, 1 / cbrt(x))
CUFC_MATH(sinpi, cufc_cpu_sinpi(x))
CUFC_MATH(cospi, cufc_cpu_cospi(x))
CUFC_MATH(erfinv, cufc_cpu_erfinv(x))
CUFC_MATH(erfcinv, cufc_cpu_erfcinv(x))
CUFC_MATH(erfcx, cufc_cpu_erfcx(x))
CUFC_MATH(normcdf, erfc(-x *M_SQRT1_2) / 2)
CUFC_MATH(normcdfinv, -M_SQRT2 *cufc_cpu_erfcinv(2.0 * x))
CUFC_MATH(cyl_bessel_i0, cufc_cpu_bessel_i(0, x))
CUFC_MATH(cyl_bessel_i1, cufc_cpu_bessel_i(1, x))
#undef CUFC_MATH

#define CUFC_PRECISION(T, f)                                                                       \
    inline T rhypot##f(T x, T y)                                                                   \
    {                                                                                              \
        return 1 / hypot(x, y);                                                                    \
    }                                                                                              \
    inline T norm3d##f(T x, T y, T z)                                                              \
    {                                                                                              \
        return hypot(hypot(x, y), z);                                                              \
    }                                                                                              \
    inline T norm4d##f(T x, T y, T z, T w)                                                         \
    {                                                                                              \
        return hypot(hypot(x, y), hypot(z, w));                                                    \
    }                                                                                              \
    inline T rnorm3d##f(T x, T y, T z)                                                             \
    {                                                                                              \
        return 1 / norm3d##f(x, y, z);                                                             \
    }                                                                                              \
    inline T rnorm4d##f(T x, T y, T z, T w)                                                        \
    {                                                                                              \
        return 1 / norm4d##f(x, y, z, w);                                                          \
    }                                                                                              \
    inline void sincospi##f(T x, T(*sine), T(*cosine))                                             \
    {                                                                                              \
        *sine = sinpi##f(x), *cosine = cospi##f(x);                                                \
    }                                                                                              \
    inline T min(T x, T y)                                                                         \
    {                                                                                              \
        return fmin(x, y);                                                                         \
    }                                                                                              \
    inline T max(T x, T y)                                                                         \
    {                                                                                              \
        return fmax(x, y);                                                                         \
    }

CUFC_PRECISION(float, f)
CUFC_PRECISION(double, )
#undef CUFC_PRECISION

#define CUFC_ORDERED(T)                                                                            \
    inline T min(T x, T y)                                                                         \
    {                                                                                              \
        return x < y ? x : y;                                                                      \
    }                                                                                              \
    inline T max(T x, T y)                                                                         \
    {                                                                                              \
        return x > y ? x : y;                                                                      \
    }

CUFC_ORDERED(int)
CUFC_ORDERED(unsigned)
CUFC_ORDERED(long)
CUFC_ORDERED(unsigned long)
CUFC_ORDERED(long long)
CUFC_ORDERED(unsigned long long)
#undef CUFC_ORDERED

// The fast approximations are exact here. The C library declares these names but lacks them.
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
inline float __fdividef(float x, float y)
{
    return x / y;
}
inline float fdividef(float x, float y)
{
    return x / y;
}
inline float __saturatef(float x)
{
    return fminf(fmaxf(x, 0), 1);
}
inline float __frsqrt_rn(float x)
{
    return 1 / sqrt((double)x);
}

namespace cufc
{

template <class To, class From> inline To bit_cast(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// A double that rounds to the same float as the integer, in every mode.
template <class Integer> inline double round_to_odd(Integer x)
{
    constexpr Integer lost = 2047;
    return fabs((double)x) < 0x1p53 ? x : (x & ~lost) | (x & lost ? lost + 1 : 0);
}

// Converts a whole number as the GPU does: NaN is zero, and the range saturates.
template <class Integer> inline Integer saturate(double x, Integer low, Integer high)
{
    return x != x ? 0 : x <= (double)low ? low : x >= (double)high ? high : (Integer)x;
}

} // namespace cufc

#define CUFC_ROUNDED_ARITHMETIC(T, letter, round, m)                                               \
    inline T __##letter##add_r##m(T x, T y)                                                        \
    {                                                                                              \
        return round('+', *#m, x, y, 0);                                                           \
    }                                                                                              \
    inline T __##letter##sub_r##m(T x, T y)                                                        \
    {                                                                                              \
        return round('+', *#m, x, -y, 0);                                                          \
    }                                                                                              \
    inline T __##letter##mul_r##m(T x, T y)                                                        \
    {                                                                                              \
        return round('*', *#m, x, y, 0);                                                           \
    }                                                                                              \
    inline T __##letter##div_r##m(T x, T y)                                                        \
    {                                                                                              \
        return round('/', *#m, x, y, 0);                                                           \
    }                                                                                              \
    inline T __##letter##rcp_r##m(T x)                                                             \
    {                                                                                              \
        return round('/', *#m, 1, x, 0);                                                           \
    }                                                                                              \
    inline T __##letter##sqrt_r##m(T x)                                                            \
    {                                                                                              \
        return round('s', *#m, x, 0, 0);                                                           \
    }

#define CUFC_ROUNDED_TO_INTEGER(T, whole, m)                                                       \
    inline int __##T##2int_r##m(T x)                                                               \
    {                                                                                              \
        return cufc::saturate(whole(x), INT32_MIN, INT32_MAX);                                     \
    }                                                                                              \
    inline unsigned __##T##2uint_r##m(T x)                                                         \
    {                                                                                              \
        return cufc::saturate(whole(x), 0u, UINT32_MAX);                                           \
    }                                                                                              \
    inline long long __##T##2ll_r##m(T x)                                                          \
    {                                                                                              \
        return cufc::saturate(whole(x), INT64_MIN, INT64_MAX);                                     \
    }                                                                                              \
    inline unsigned long long __##T##2ull_r##m(T x)                                                \
    {                                                                                              \
        return cufc::saturate(whole(x), UINT64_C(0), UINT64_MAX);                                  \
    }

#define CUFC_ROUNDED_FROM_WIDE(name, Integer, m)                                                   \
    inline double __##name##2double_r##m(Integer x)                                                \
    {                                                                                              \
        return __dadd_r##m(x - x % 65536, x % 65536);                                              \
    }                                                                                              \
    inline float __##name##2float_r##m(Integer x)                                                  \
    {                                                                                              \
        return __double2float_r##m(cufc::round_to_odd(x));                                         \
    }

#define CUFC_ROUNDED(m, whole)                                                                     \
    CUFC_ROUNDED_ARITHMETIC(float, f, cufc_cpu_roundf, m)                                          \
    CUFC_ROUNDED_ARITHMETIC(double, d, cufc_cpu_round, m)                                          \
    CUFC_ROUNDED_TO_INTEGER(float, whole, m)                                                       \
    CUFC_ROUNDED_TO_INTEGER(double, whole, m)                                                      \
    inline float __fmaf_r##m(float x, float y, float z)                                            \
    {                                                                                              \
        return cufc_cpu_roundf('f', *#m, x, y, z);                                                 \
    }                                                                                              \
    inline double __fma_r##m(double x, double y, double z)                                         \
    {                                                                                              \
        return cufc_cpu_round('f', *#m, x, y, z);                                                  \
    }                                                                                              \
    inline float __double2float_r##m(double x)                                                     \
    {                                                                                              \
        return cufc_cpu_roundf('=', *#m, x, 0, 0);                                                 \
    }                                                                                              \
    inline float __int2float_r##m(int x)                                                           \
    {                                                                                              \
        return __double2float_r##m(x);                                                             \
    }                                                                                              \
    inline float __uint2float_r##m(unsigned x)                                                     \
    {                                                                                              \
        return __double2float_r##m(x);                                                             \
    }                                                                                              \
    CUFC_ROUNDED_FROM_WIDE(ll, long long, m)                                                       \
    CUFC_ROUNDED_FROM_WIDE(ull, unsigned long long, m)

CUFC_ROUNDED(n, rint)
CUFC_ROUNDED(z, trunc)
CUFC_ROUNDED(u, ceil)
CUFC_ROUNDED(d, floor)
#undef CUFC_ROUNDED
#undef CUFC_ROUNDED_FROM_WIDE
#undef CUFC_ROUNDED_TO_INTEGER
#undef CUFC_ROUNDED_ARITHMETIC

inline double __uint2double_rn(unsigned x)
{
    return x;
}
inline double __int2double_rn(int x)
{
    return x;
}
inline int __float_as_int(float x)
{
    return cufc::bit_cast<int>(x);
}
inline unsigned __float_as_uint(float x)
{
    return cufc::bit_cast<unsigned>(x);
}
inline float __int_as_float(int x)
{
    return cufc::bit_cast<float>(x);
}
inline float __uint_as_float(unsigned x)
{
    return cufc::bit_cast<float>(x);
}
inline long long __double_as_longlong(double x)
{
    return cufc::bit_cast<long long>(x);
}
inline double __longlong_as_double(long long x)
{
    return cufc::bit_cast<double>(x);
}
inline int __double2hiint(double x)
{
    return __double_as_longlong(x) >> 32;
}
inline int __double2loint(double x)
{
    return __double_as_longlong(x);
}

inline double __hiloint2double(int high, int low)
{
    return cufc::bit_cast<double>((uint64_t)high << 32 | (uint32_t)low);
}

inline int __popc(unsigned x)
{
    return __builtin_popcount(x);
}
inline int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}
inline int __clz(int x)
{
    return x ? __builtin_clz(x) : 32;
}
inline int __clzll(long long x)
{
    return x ? __builtin_clzll(x) : 64;
}
inline int __ffs(int x)
{
    return __builtin_ffs(x);
}
inline int __ffsll(long long x)
{
    return __builtin_ffsll(x);
}
inline int __mulhi(int x, int y)
{
    return (long long)x * y >> 32;
}
inline unsigned __umulhi(unsigned x, unsigned y)
{
    return (uint64_t)x * y >> 32;
}
inline long long __mul64hi(long long x, long long y)
{
    return (__int128_t)x * y >> 64;
}
inline unsigned long long __umul64hi(uint64_t x, uint64_t y)
{
    return (__uint128_t)x * y >> 64;
}
inline int __mul24(int x, int y)
{
    return (long long)((int)((unsigned)x << 8) >> 8) * ((int)((unsigned)y << 8) >> 8);
}
inline unsigned __umul24(unsigned x, unsigned y)
{
    return (x & 0xffffff) * (y & 0xffffff);
}
inline unsigned __sad(int x, int y, unsigned z)
{
    return (unsigned)max(x, y) - min(x, y) + z;
}
inline unsigned __usad(unsigned x, unsigned y, unsigned z)
{
    return max(x, y) - min(x, y) + z;
}
inline int __hadd(int x, int y)
{
    return ((long long)x + y) >> 1;
}
inline int __rhadd(int x, int y)
{
    return ((long long)x + y + 1) >> 1;
}

inline unsigned long long __brevll(unsigned long long x)
{
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(x);
}

inline unsigned __brev(unsigned x)
{
    return __brevll(x) >> 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
    const uint64_t bytes = (uint64_t)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

#endif
