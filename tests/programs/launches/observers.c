// flags: -acc -mp=gpu
// Loops that were held back have run by the time that anything looks, however their stretch is
// left.
#include "checks.h"

#include <cuda_runtime.h>
#include <string.h>

enum { N = 100 };

static void bump(int *x)
{
#pragma cuf kernel do
    for (int i = 0; i < N; i++)
        x[i]++;
}

static void bump_and_wait(int *x)
{
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        x[i]++;
}

static int seen(const int *x)
{
    int first = -1;
    cudaMemcpy(&first, x, sizeof first, cudaMemcpyDefault);
    return first;
}

static void jumps(int *x, int way)
{
    bump(x);
    switch (way) {
    case 0:
        bump(x);
        bump(x);
        break;
    default:
        bump(x);
        if (way == 1)
            goto end;
        if (way == 2)
            return;
    }
    for (int trip = 0; trip < 5; trip++) {
        bump(x);
        if (trip == 1)
            break;
        bump(x);
    }
end:
    bump(x);
}

static int between(int *managed)
{
    bump_and_wait(managed);
    const int first = managed[0];
    bump_and_wait(managed);
    return first;
}

// The runtime is shown neither of these pointers, so it cannot tell that they are managed.
static int behind_pointer(int *managed)
{
    int *rows[] = {managed, managed + N / 2}, total = 0;
#pragma acc data copyin(rows)
    for (int trip = 0; trip < 3; trip++) {
#pragma acc parallel loop collapse(2) present(rows)
        for (int j = 0; j < 2; j++)
            for (int i = 0; i < N / 2; i++)
                rows[j][i] = trip + 1;
        total += managed[0];
    }
    return total;
}

static int by_value(int *managed)
{
    int total = 0;
    for (int trip = 0; trip < 3; trip++) {
#pragma omp target teams distribute parallel for firstprivate(managed)
        for (int i = 0; i < N; i++)
            managed[i] = trip + 1;
        total += managed[0];
    }
    return total;
}

static int compared(int *managed)
{
    int equal = 0;
    for (int trip = 0; trip < 3; trip++) {
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            managed[i] = trip;
        equal += memcmp(managed, &trip, sizeof trip) == 0;
    }
    return equal;
}

int main(void)
{
    int *x, *managed, looked = 0;
    cudaMalloc((void **)&x, N * sizeof *x);
    cudaMallocManaged((void **)&managed, N * sizeof *managed, cudaMemAttachGlobal);
    cudaMemset(x, 0, N * sizeof *x);
    cudaMemset(managed, 0, N * sizeof *x);
    const int after[] = {7, 10, 12, 18};
    for (int way = 0; way < 4; way++) {
        jumps(x, way);
        CHECK(seen(x) == after[way]);
    }
    for (int trip = 0; trip < 4; trip++) {
        bump(x);
        if (trip == 2)
            looked = seen(x);
    }
    CHECK(looked == 21);
    for (int trip = 0; trip < 3; trip++)
        CHECK(between(managed) == 2 * trip + 1);
    CHECK(behind_pointer(managed) == 6);
    CHECK(by_value(managed) == 6);
    CHECK(compared(managed) == 3);
    return conclude();
}
