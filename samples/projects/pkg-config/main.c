#include <cuda_runtime.h>
#include <stdio.h>

void smooth(int n, float *values);

int main(void)
{
    enum { N = 5 };
    float values[N] = {0, 0, 9, 0, 3};
    smooth(N, values);
    for (int i = 0; i < N; i++)
        printf("%4.1f", values[i]);
    putchar('\n');
    return cudaDeviceSynchronize() != cudaSuccess;
}
