// A pointer that is made from a `restrict` one, or from a local's address, still reaches its
// memory.
#include "checks.h"

#include <cuda_runtime.h>

#define EACH_LEVEL for (int k = 0; k < n; k++)

__global__ void assigned(int n, int *restrict x, int *restrict y)
{
    int twice[n], *p;
    p = y;
    EACH_LEVEL twice[k] = 2 * x[k];
    EACH_LEVEL p[k] = twice[k];
    EACH_LEVEL x[k] = y[n - 1 - k] + twice[k];
}

__global__ void chosen(int n, int *restrict x, int *restrict y)
{
    int twice[n], *p = n % 2 ? y : x;
    EACH_LEVEL twice[k] = 2 * x[k];
    EACH_LEVEL *p++ = twice[k];
    EACH_LEVEL x[k] = y[n - 1 - k] + twice[k];
}

__global__ void to_local(int n, int *restrict x, int *restrict y)
{
    int twice[n], total = 0, *p = n ? &total : y;
    EACH_LEVEL *p += twice[k] = 2 * x[k];
    EACH_LEVEL x[k] = total - 4 + twice[k] % 2;
}

static int gives_eights(int *x)
{
    cudaDeviceSynchronize();
    const int holds = x[0] == 8 && x[1] == 8 && x[2] == 8;
    for (int k = 0; k < 6; k++)
        x[k] = k < 3 ? k + 1 : 0;
    return holds;
}

int main(void)
{
    int *x;
    cudaMallocManaged((void **)&x, sizeof(int[6]), cudaMemAttachGlobal);
    for (int k = 0; k < 6; k++)
        x[k] = k < 3 ? k + 1 : 0;
    assigned<<<1, 1>>>(3, x, x + 3);
    CHECK(gives_eights(x));
    chosen<<<1, 1>>>(3, x, x + 3);
    CHECK(gives_eights(x));
    to_local<<<1, 1>>>(3, x, x + 3);
    CHECK(gives_eights(x));
    return conclude();
}
