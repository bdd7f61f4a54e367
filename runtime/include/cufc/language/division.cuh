// Double-precision division, correctly rounded like the operator. A GPU divides by refining an
// approximate reciprocal, and its assembler expands that too late for the optimiser. Written out
// here, one reciprocal serves all divisions by a value and leaves loops, and a zero dividend stays
// off the slow path.
#ifndef CUFC_DIVISION_CUH
#define CUFC_DIVISION_CUH

#include "cufc/platform/platform.cuh"

namespace cufc
{

#if CUFC_ON_GPU

// A double's sign, exponent and leading bits, read as a float to keep tests off the busier unit.
// From 2^1017 up that is no number.
CUFC_INLINE float leading_bits(double x)
{
    return __int_as_float(int(__double_as_longlong(x) >> 32));
}

// The estimate's last bit is set so that Newton's steps also reach the reciprocal of a significand
// of all ones.
CUFC_INLINE double reciprocal(double b)
{
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(b));
    r = __hiloint2double(__double2hiint(r), 1);
    double error = fma(-b, r, 1.0);
    r = fma(r, fma(error, error, error), r);
    return fma(r, fma(-b, r, 1.0), r);
}

static __device__ __noinline__ double divide_extremes(double a, double b)
{
    return a / b;
}

// Markstein's correction is exact unless something underflows or overflows on the way.
CUFC_INLINE double quotient(double a, double b, double reciprocal_of_b)
{
    constexpr float least_dividend = 0x1p-120F, least_quotient = 0x1p-126F; // 2^-967 and 2^-1015
    double estimate = a * reciprocal_of_b;
    double q = fma(reciprocal_of_b, fma(-b, estimate, a), estimate);
    float q_unless_b_is_huge = fmaf(0, leading_bits(b), leading_bits(q));
    bool is_exact =
        (fabsf(leading_bits(a)) >= least_dividend) & (fabsf(q_unless_b_is_huge) >= least_quotient);
    if (__builtin_expect(!is_exact, 0))
        return (a == 0) & (q == 0) ? estimate : divide_extremes(a, b);
    return q;
}

CUFC_INLINE double divide(double a, double b)
{
    return quotient(a, b, reciprocal(b));
}

// For a divisor that unrolling or inlining may make a constant, whose reciprocal then folds.
CUFC_INLINE double divide_by_constant(double a, double b)
{
    bool is_power_of_two = (unsigned long long)__double_as_longlong(b) << 12 == 0;
    return is_power_of_two ? a / b : quotient(a, b, 1 / b);
}

#else

CUFC_INLINE double divide(double a, double b)
{
    return a / b;
}

CUFC_INLINE double divide_by_constant(double a, double b)
{
    return a / b;
}

#endif

} // namespace cufc

#endif
