// A pointer that moves between or within sweeps keeps them apart, even if it is `restrict`.
#include <cuda_runtime.h>
#include <stdio.h>

__global__ void kernel(int n, const int *restrict in, int *restrict out)
{
    int first[n], second[n], both[n];
    for (int k = 0; k < n; k++)
        first[k] = in[k];
    in += n;
    for (int k = 0; k < n; k++)
        second[k] = *in++;
    for (int k = 0; k < n; k++)
        both[k] = 10 * first[n - 1 - k] + second[k];
    for (int k = 0; k < n; k++)
        *out++ = both[k];
    for (int k = 0; k < n; k++)
        *out++ = first[k];
}

int main(void)
{
    const int want[] = {34, 25, 16, 1, 2, 3};
    int *x, wrong = 0;
    cudaMallocManaged((void **)&x, 12 * sizeof *x, cudaMemAttachGlobal);
    for (int k = 0; k < 6; k++)
        x[k] = k + 1;
    kernel<<<1, 1>>>(3, x, x + 6);
    cudaDeviceSynchronize();
    for (int k = 0; k < 6; k++)
        wrong += x[6 + k] != want[k];
    puts(wrong ? "FAILED" : "PASSED");
    return wrong;
}
