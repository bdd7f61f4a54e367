// OpenMP's host threads round OpenACC's regions. A loop with directives of both runs once.
// flags: -acc -mp
#include "checks.h"

static int a[8];

static void add_one(void)
{
#pragma omp for
#pragma acc parallel loop
    for (int i = 0; i < 8; i++)
        a[i]++;
}

int main(void)
{
#pragma acc enter data copyin(a)
#pragma omp parallel for collapse(2) num_threads(3)
    for (int half = 0; half < 2; half++)
        for (int pair = 0; pair < 2; pair++) {
#pragma GCC ivdep
#pragma acc parallel loop
            for (int i = 0; i < 2; i++)
                a[4 * half + 2 * pair + i] += 100;
#pragma acc parallel loop
            for (int i = 0; i < 2; i++)
                a[4 * half + 2 * pair + i] += 100;
        }
#pragma omp parallel num_threads(3)
    {
        add_one();
#pragma acc kernels
#pragma omp for
        for (int i = 0; i < 8; i++)
            a[i]++;
#pragma omp single
#pragma acc parallel loop
        for (int i = 0; i < 8; i++)
            a[i] += 10;
#pragma omp critical
#pragma acc parallel loop
        for (int i = 0; i < 8; i++)
            a[i] += 1000;
    }
#pragma acc exit data copyout(a)
    CHECK(a[0] == 3212 && a[7] == 3212);
    return conclude();
}
