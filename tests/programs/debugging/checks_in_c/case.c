#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 400 };

__global__ void shift(int *out, int right)
{
    __shared__ int row[32];
    row[threadIdx.x] = threadIdx.x + 1;
    if (right)
        __syncthreads();
    out[threadIdx.x] = row[(threadIdx.x + 1) % 32];
}

int main(int count, char **words)
{
    (void)words;
    const int right = count == 1;
    int *both, sum = 0;
    cudaMallocManaged((void **)&both, N * sizeof *both, cudaMemAttachGlobal);
    shift<<<1, 32>>>(both, right);
    if (right)
        cudaDeviceSynchronize();
    sum += both[0];

    double *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), *c = calloc(N, sizeof *c);
    int width = 3 + count;
#pragma cuf kernel do copyin(a [0:N]) copyout(b [0:N])
    for (int i = 0; i < N; i++) {
        double fixed[4], sized[width];
        for (int k = 0; k < 3 + right; k++)
            fixed[k] = sized[k] = k;
        b[i] = fixed[i % 4];
        a[i] = sized[i % 4] + 1;
    }
    sum += right ? b[3] : a[1];

#pragma acc data copyin(b [0:N]) copyout(c [0:N])
    {
        b[9] = 20;
#pragma acc update device(b [9:1]) if (right)
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            c[right ? i : i / 2] = b[i] + i;
    }
#pragma acc parallel loop async(1) copyout(b [0:N])
    for (int i = 0; i < N; i++)
        b[i] = 5;
    if (right) {
#pragma acc wait
    }
    sum += b[7];
#pragma acc wait

#pragma omp target data map(to : c [0:N])
    {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < N; i++)
            c[i] += 1;
#pragma omp target update from(c [0:N]) if (right)
    }
    if (sum + c[8] + c[9] == 2 + 3 + 5 + 9 + 30)
        puts("PASSED");
    free(a), free(b), free(c);
}
