// flags: -O2
// What C alone keeps across a barrier: pointers, and shared memory that a loop declares.
#include "checks.h"

#include <cuda_runtime.h>

enum { THREADS = 64 };

__global__ void keeps_pointers(int *x, const int *rows)
{
    int *row = x + rows[threadIdx.x], own = 1, *const counter = &own;
    __syncthreads();
    *counter += threadIdx.x;
    __syncthreads();
    *row = own;
}

__global__ void declares_in_loop(int *x)
{
    for (int turn = 0; turn < 3; turn++) {
        __shared__ int ring[THREADS];
        if (turn == 0)
            ring[threadIdx.x] = threadIdx.x;
        __syncthreads();
        x[threadIdx.x] = ring[(threadIdx.x + 1) % THREADS];
        __syncthreads();
        ring[threadIdx.x] = x[threadIdx.x];
    }
}

int main(void)
{
    int *x;
    cudaMallocManaged((void **)&x, sizeof(int[2 * THREADS]), cudaMemAttachGlobal);
    for (int k = 0; k < THREADS; k++)
        x[k] = 0, x[THREADS + k] = THREADS - 1 - k;
    keeps_pointers<<<1, THREADS>>>(x, x + THREADS);
    cudaDeviceSynchronize();
    CHECK(x[0] == THREADS && x[THREADS - 1] == 1);
    declares_in_loop<<<1, THREADS>>>(x);
    cudaDeviceSynchronize();
    CHECK(x[0] == 3 && x[THREADS - 1] == 2);
    return conclude();
}
