// Functions, data and types that only the host has.
#include <stdlib.h>

double table[8], scale;
int calls;

static double helper(double x) { return 2 * x; }

#pragma cuf device
static double lookup(int i)
{
    static int previous;
    calls++;
    return table[i] * scale;
}

#pragma cuf device
static void set(double *place) { *place = 1; }

double refused(int n, double *a, double (*f)(double), __int128 wide)
{
    double local[8], result = 0;
#pragma cuf kernel do copyin(a[0 : n])
    for (int i = 0; i < n; i++) {
        a[i] = helper(i);
        a[i] += rand();
        a[i] += undeclared(i);
        a[i] += local[i];
        a[i] += f(i);
        a[i] += wide;
        set(&result);
        scale = lookup(i);
    }
    return result;
}
