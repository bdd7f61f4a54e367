// Runs a device function in a loop and again on the host, where the host compiler has the last word
// on what the C means. The function fills in up to SLOTS results from one integer.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CASES = 67, SLOTS = 48 };

static int failures;

static void compare(const char *name, int i, const double *got, const double *want, double slack)
{
    int filled = 0;
    for (int k = 0; k < SLOTS; k++) {
        filled += want[k] != 0;
        if (got[k] == want[k] || (isnan(got[k]) && isnan(want[k])) ||
            fabs(got[k] - want[k]) <= slack * fabs(want[k]))
            continue;
        if (failures++ < 20)
            printf("%s(%d), result %d: %.17g, not %.17g\n", name, i, k, got[k], want[k]);
    }
    if (filled == 0) {
        printf("%s(%d) has no results\n", name, i);
        failures++;
    }
}

#define TWINS(function, slack)                                                                     \
    do {                                                                                           \
        double got[CASES][SLOTS] = {{0}};                                                          \
        _Pragma("cuf kernel do copy(got)") for (int i = 0; i < CASES; i++) function(i, got[i]);    \
        for (int i = 0; i < CASES; i++) {                                                          \
            double want[SLOTS] = {0};                                                              \
            function(i, want);                                                                     \
            compare(#function, i, got[i], want, slack);                                            \
        }                                                                                          \
    } while (0)

static int verdict(void)
{
    puts(failures ? "FAILED" : "PASSED");
    return failures != 0;
}
