// CUDA C starts Fortran kernels: with chevrons where it can, and through their C launchers.
#include <cuda_runtime.h>
#include <stdio.h>

extern "C" void square_launch(dim3, dim3, size_t, cudaStream_t, int n, float *a);
extern "C" void Reverse_launch(dim3, dim3, size_t, cudaStream_t, int n, float *a);
#ifdef __CUDACC__
extern "C" __global__ void square(int n, float *a);
#endif

int main()
{
    const float expected[6] = {109, 104, 101, 136, 125, 116};
    float got[6] = {};
    float *a = nullptr;
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    cudaMalloc(reinterpret_cast<void **>(&a), sizeof got);
#ifdef __CUDACC__
    square<<<1, 32, 0, stream>>>(6, a);
#else
    square_launch(1, 32, 0, stream, 6, a);
#endif
    Reverse_launch(1, 2, 0, stream, 3, a);
    cudaMemcpy(got, a, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 6; i++)
        if (got[i] != expected[i]) {
            printf("element %d is %g: %s\n", i, got[i], cudaGetErrorString(cudaGetLastError()));
            return 1;
        }
    puts("PASSED");
}
