// mapping: gpu
// Without `restrict`, arrays go where the pointers lie apart, and stay where they are one.
#include "checks.h"

#include <cuda_runtime.h>

enum { ITEMS = 2, LEVELS = 20 };

__device__ static void mirror(int n, const int *from, int *to)
{
    int copy[n];
    for (int k = 0; k < n; k++)
        copy[k] = from[k * ITEMS];
    for (int k = 0; k < n; k++)
        to[k * ITEMS] = copy[n - 1 - k];
}

__global__ void by_kernel(int n, const int *from, int *to)
{
    mirror(n, from + threadIdx.x, to + threadIdx.x);
}

static void by_loop(int n, const int *from, int *to)
{
#pragma cuf kernel do
    for (int i = 0; i < ITEMS; i++)
        mirror(n, from + i, to + i);
}

static int counts(const int *x, int first, int step)
{
    cudaDeviceSynchronize();
    for (int k = 0; k < ITEMS * LEVELS; k++)
        if (x[k] != k % ITEMS + (first + k / ITEMS * step) * ITEMS)
            return 0;
    return 1;
}

int main(void)
{
    int *x, *y;
    cudaMallocManaged((void **)&x, sizeof(int[ITEMS][LEVELS]), cudaMemAttachGlobal);
    cudaMallocManaged((void **)&y, sizeof(int[ITEMS][LEVELS]), cudaMemAttachGlobal);
    for (int k = 0; k < ITEMS * LEVELS; k++)
        x[k] = k;
    by_kernel<<<1, ITEMS>>>(LEVELS, x, y);
    CHECK(counts(y, LEVELS - 1, -1));
    by_kernel<<<1, ITEMS>>>(LEVELS, y, y);
    CHECK(counts(y, 0, 1));
    by_loop(LEVELS, y, x);
    CHECK(counts(x, LEVELS - 1, -1));
    by_loop(LEVELS, x, x);
    CHECK(counts(x, 0, 1));
    return conclude();
}
