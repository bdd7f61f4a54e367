// Maps an array, and has Fortran work on it.
#include <stdio.h>

enum { N = 40 };

void scale(int n, double *values);

int main(void)
{
    double values[N] = {1, 2}, stale = 0;
#pragma omp target data map(values)
    {
        scale(N, values);
        stale = values[1];
#pragma omp target teams loop
        for (int i = 0; i < N; i++)
            values[i] += 100;
    }
    puts(stale == 2 && values[1] == 107 ? "PASSED" : "FAILED");
}
