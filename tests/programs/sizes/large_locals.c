// A struct, and an array with an initialiser, may be larger than a thread's stack.
#include <cuda_runtime.h>
#include <stdio.h>

struct Table {
    int count;
    double values[200000];
};

__global__ void work(double *sums, int place)
{
    struct Table table = {.count = 2};
    double marks[200000] = {1, 2};
    table.values[place] = marks[place + 1] = threadIdx.x;
    __syncthreads();
    sums[threadIdx.x] =
        table.values[place] + table.values[place - 1] + marks[place + 1] + marks[table.count - 1];
}

int main(void)
{
    double *sums;
    cudaMallocManaged((void **)&sums, 4 * sizeof *sums, cudaMemAttachGlobal);
    work<<<1, 4>>>(sums, 150000);
    cudaDeviceSynchronize();
    for (int t = 0; t < 4; t++)
        if (sums[t] != 2 * t + 2)
            return 1;
    puts("PASSED");
}
