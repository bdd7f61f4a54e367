// Special functions and directed rounding. The special functions work in long double, which leaves
// simple methods accurate to about the last bit of a double.
#include <cufc_cpu_math.h>

#include <fenv.h>
#include <float.h>
#include <math.h>

enum { NEWTON_STEPS = 8 };

static const long double root_pi = 1.772453850905516027298167483341145183L;

double cufc_cpu_erfinv(double y)
{
    if (!(fabs(y) < 0.5))
        return copysign(cufc_cpu_erfcinv(1 - fabs(y)), y);
    long double x = y;
    for (int step = 0; step < NEWTON_STEPS; step++)
        x -= (erfl(x) - y) * root_pi / 2 * expl(x * x);
    return (double)x;
}

double cufc_cpu_erfcinv(double y)
{
    if (!(y > 0 && y < 2))
        return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    if (y > 0.5)
        return y < 1.5 ? cufc_cpu_erfinv(1 - y) : -cufc_cpu_erfcinv(2 - y);
    // Newton's method on log(erfc(x)), which is nearly a parabola.
    long double x = sqrtl(-logl(y));
    for (int step = 0; step < NEWTON_STEPS; step++)
        x += logl(erfcl(x) / y) * erfcl(x) * root_pi / 2 * expl(x * x);
    return (double)x;
}

double cufc_cpu_erfcx(double x)
{
    if (!(x > 10))
        return (double)(expl((long double)x * x) * erfcl(x));
    long double fraction = x; // Laplace's continued fraction
    for (int k = 20; k > 0; k--)
        fraction = x + k / (2 * fraction);
    return (double)(1 / (root_pi * fraction));
}

double cufc_cpu_sinpi(double x)
{
    double turn = remainder(x, 2);
    if (fabs(turn) > 0.5)
        turn = copysign(1, turn) - turn;
    return (double)sinl(M_PIl * turn);
}

double cufc_cpu_cospi(double x)
{
    return (double)sinl(M_PIl * (0.5L - fabs(remainder(x, 2))));
}

// The power series has no cancellation, and overflows only when the result does.
double cufc_cpu_bessel_i(int order, double x)
{
    long double half = x / 2.0L, term = order ? half : 1, sum = term;
    for (int k = 1; fabsl(term) > LDBL_EPSILON * fabsl(sum); k++) {
        term *= half * half / ((long double)k * (k + order));
        sum += term;
    }
    return (double)sum;
}

static int rounding(char mode)
{
    switch (mode) {
    case 'z':
        return FE_TOWARDZERO;
    case 'u':
        return FE_UPWARD;
    case 'd':
        return FE_DOWNWARD;
    default:
        return FE_TONEAREST;
    }
}

// Volatile operands and results keep the arithmetic between the changes of mode.
#define ROUNDED(T, f)                                                                              \
    T cufc_cpu_round##f(char operation, char mode, double x, double y, double z)                   \
    {                                                                                              \
        volatile double a = x, b = y, c = z;                                                       \
        int before = fegetround();                                                                 \
        if (rounding(mode) != before)                                                              \
            fesetround(rounding(mode));                                                            \
        volatile T result = operation == '+'   ? (T)a + (T)b                                       \
                            : operation == '*' ? (T)a * (T)b                                       \
                            : operation == '/' ? (T)a / (T)b                                       \
                            : operation == 'f' ? fma##f((T)a, (T)b, (T)c)                          \
                            : operation == 's' ? sqrt##f((T)a)                                     \
                                               : (T)a;                                             \
        if (rounding(mode) != before)                                                              \
            fesetround(before);                                                                    \
        return result;                                                                             \
    }

ROUNDED(double, )
ROUNDED(float, f)
