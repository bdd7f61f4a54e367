// Calls the routine before and after its variables change.
#include "physics.h"

#include <stdio.h>

enum { N = 30 };

static double total_response(double *values)
{
    double total = 0;
    table = values;
#pragma acc parallel loop copyin(table [0:N]) reduction(+ : total)
    for (int i = 0; i < N; i++)
        total += response(i);
    return total;
}

int main(void)
{
    double first[N] = {1, 2}, second[N] = {10};
#pragma acc update device(calls)
    const double before = total_response(first);
    gain = 3;
#pragma acc update device(gain)
    const double after = total_response(second);
#pragma acc update self(calls)
    puts(before == 6 && after == 30 && calls == 2 * N ? "PASSED" : "FAILED");
}
