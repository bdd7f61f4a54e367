// long double on the device has the host's layout, and rounds as it does.
// flags: -acc -lm
#include "checks.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

enum { COUNT = 300, RESULTS = 12 };

struct sample {
    char tag;
    long double x, results[RESULTS];
};

static const long double COEFFICIENTS[] = {0.1L, -1 / 3.0L, LDBL_EPSILON, 1e-4940L, 7};

static void evaluate(struct sample *s, int k, long double scale)
{
    const long double x = s->x * scale;
    long double *r = s->results, powers[k % 3 + 1];
    for (int i = 0; i <= k % 3; i++)
        powers[i] = i ? powers[i - 1] * x : x;
    int whole = k;
    whole *= x;
    r[0] = x * COEFFICIENTS[k % 5] + k;
    r[1] = -1 / x;
    r[2] = sqrt(fabs(x));
    r[3] = fmod(x, 0.3L) + floor(x) + ceill(x) + roundl(x);
    r[4] = (double)x + (float)x;
    r[5] = (long)(x * 1e15L) + 0x7000000000000001;
    r[6] = x > 1 && k ? fmax(x, 3) : !x;
    r[7] = powers[k % 3];
    r[8] = r[7]++ + whole;
    r[9] = isfinite(x * LDBL_MAX) + 2 * isnormal(x * LDBL_MIN) + 4 * !!signbit(x);
    r[10] = cimag((x + I) * (k - x * I));
    r[11] = ldexp(x, -16400);
}

static void check_arithmetic(void)
{
    static struct sample device[COUNT], host[COUNT];
    const long double scale = 1 + 0x1p-60L;
    for (int k = 0; k < COUNT; k++)
        device[k].x = host[k].x = (k - 100.5L) / 7;
#pragma acc parallel loop
    for (int k = 0; k < COUNT; k++)
        evaluate(&device[k], k, scale);
    for (int i = 0; i < RESULTS; i++) {
        int differing = 0;
        for (int k = 0; k < COUNT; k++) {
            evaluate(&host[k], k, scale);
            differing += memcmp(&device[k].results[i], &host[k].results[i], 10) != 0;
        }
        CHECK(differing == 0);
    }
}

// The sums are exact in any order, but not in double precision.
static void check_reductions(void)
{
    long double sum = 0x1p60L, largest = 0, rows[COUNT], bins[2] = {0x1p60L, 0};
    long double complex pair = 0x1p60L * I;
#pragma acc parallel loop gang reduction(+ : sum, pair) reduction(max : largest)
    for (int k = 0; k < COUNT; k++) {
        long double row = 0x1p60L;
#pragma acc loop vector reduction(+ : row)
        for (int i = 0; i < 99; i++)
            row += 1;
        rows[k] = row;
        sum += 0.5;
        pair += 1 + I;
        largest = fmaxl(largest, row + k);
    }
#pragma acc kernels
    for (int k = 0; k < COUNT; k++)
        bins[k % 2] += 1;
    CHECK(sum == 0x1p60L + COUNT / 2);
    CHECK(pair == COUNT + (0x1p60L + COUNT) * I);
    CHECK(largest == 0x1p60L + 98 + COUNT && rows[7] == 0x1p60L + 99);
    CHECK(bins[0] == 0x1p60L + COUNT / 2);
}

int main(void)
{
    check_arithmetic();
    check_reductions();
    return conclude();
}
