// Compares each operation of the software long double with the host's, on random operands that
// favour ties, cancellation, subnormal numbers and overflow.
#include <random> // first, since CUDA's __noinline__ is also an attribute in libstdc++

#define CUFC_CLOSED_UNIT
#define CUFC_SOFTWARE_LONG_DOUBLE
#include "cufc/language/long_double.cuh"

using Soft = cufc::long_double;

static std::mt19937_64 generator;
static int failures;

static Soft operand(int exponent)
{
    const int shifts[] = {int(generator() % 64), int(generator() % 64)};
    unsigned long long bits = generator() % 2 ? generator() : ~0ULL >> shifts[0];
    bits = generator() % 2 ? bits : bits << shifts[1];
    exponent = cufc::min(cufc::max(exponent + int(generator() % 141) - 70, 0), 0x7fff);
    if (generator() % 8 == 0)
        bits = 0;
    return {exponent ? bits | 1ULL << 63 : bits >> 1 >> shifts[0], exponent | int(generator() % 2)
                                                                                  << 15};
}

static long double native(Soft x)
{
    long double value;
    memcpy(&value, &x, sizeof value);
    return value;
}

static void compare(const char *what, long double got, long double wanted, Soft x, Soft y)
{
    if (memcmp(&got, &wanted, 10) && (got == got || wanted == wanted) && failures++ < 20)
        printf("%s of %La and %La is %La, not %La\n", what, native(x), native(y), got, wanted);
}

// The expression is written once, and evaluated on both kinds of number.
#define COMPARE(expression)                                                                        \
    compare(                                                                                       \
        #expression, native([](Soft x, Soft y) { return Soft(expression); }(a, b)),                \
        [](long double x, long double y) { return (long double)(expression); }(native(a),          \
                                                                               native(b)),         \
        a, b)

int main()
{
    static const int EXPONENTS[] = {0, 8191, 16383 - 1060, 16383 - 140, 16383, 16383 + 1023, 32767};
    for (int trial = 0; trial < 100000; trial++) {
        const int first = EXPONENTS[generator() % 7];
        const Soft a = operand(first), b = operand(trial % 2 ? first : EXPONENTS[generator() % 7]);
        COMPARE(x + y);
        COMPARE(x - y);
        COMPARE(x - x);
        COMPARE(x * y);
        COMPARE(x / y);
        COMPARE((x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x > y) + 16 * (x >= y) + 32 * !x);
        COMPARE(sqrtl(x));
        COMPARE(fmodl(x, y));
        COMPARE(floorl(x));
        COMPARE(ceill(x));
        COMPARE(roundl(x));
        COMPARE(rintl(x));
        COMPARE(copysignl(x, y));
        COMPARE(ldexpl(x, -16400));
        COMPARE(double(x));
        COMPARE(float(x));
        COMPARE(fabsl(x) < 0x1p63 ? (long long)x : 0);
        COMPARE(x > 0 && x < 0x1p64 ? (unsigned long long)x : 0);
    }
    return failures != 0;
}
