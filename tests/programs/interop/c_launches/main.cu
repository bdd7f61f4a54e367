// CUDA C starts Fortran kernels: one with chevrons, and one through its C launcher.
#include <cuda_runtime.h>
#include <stdio.h>

extern "C" void Reverse_launch(dim3, dim3, size_t, cudaStream_t, int n, float *a);
extern "C" __global__ void square(int n, float *a);

int main()
{
    const float expected[6] = {109, 104, 101, 136, 125, 116};
    float got[6] = {};
    float *a = nullptr;
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    cudaMalloc(reinterpret_cast<void **>(&a), sizeof got);
    square<<<1, 32, 0, stream>>>(6, a);
    Reverse_launch(1, 2, 0, stream, 3, a);
    cudaMemcpy(got, a, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 6; i++)
        if (got[i] != expected[i]) {
            printf("element %d is %g: %s\n", i, got[i], cudaGetErrorString(cudaGetLastError()));
            return 1;
        }
    puts("PASSED");
}
