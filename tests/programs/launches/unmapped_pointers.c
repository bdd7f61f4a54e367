// flags: -acc -mp=gpu
// A region is waited for before the host reads memory that it reached through no mapping.
#include "checks.h"

#include <cuda_runtime.h>

enum { N = 512, TRIPS = 4, TOTAL = 1 + 2 + 3 + 4 };

static int counts[N];

static int through_device_pointer(int *alias)
{
    int seen = 0;
    for (int trip = 0; trip < TRIPS; trip++) {
#pragma acc parallel loop deviceptr(alias)
        for (int i = 0; i < N; i++)
            alias[i]++;
        seen += counts[0];
    }
    return seen;
}

static int through_local_copy(int *x)
{
    int seen = x[0] = 0;
    for (int trip = 0; trip < TRIPS; trip++) {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < N; i++) {
            int *own = x;
            own[i]++;
        }
        seen += x[0];
    }
    return seen;
}

static int not_created(int *x)
{
    int seen = x[0] = 0;
    for (int trip = 0; trip < TRIPS; trip++) {
#pragma acc parallel loop no_create(x [0:N])
        for (int i = 0; i < N; i++)
            x[i]++;
        seen += x[0];
    }
    return seen;
}

int main(void)
{
    int *alias, *managed, *pinned;
    cudaHostRegister(counts, sizeof counts, cudaHostRegisterMapped);
    cudaHostGetDevicePointer((void **)&alias, counts, 0);
    cudaMallocManaged((void **)&managed, sizeof counts, cudaMemAttachGlobal);
    cudaMallocHost((void **)&pinned, sizeof counts);
    for (int i = 0; i < N; i++)
        managed[i] = pinned[i] = 0;
    CHECK(through_device_pointer(alias) == TOTAL);
    CHECK(through_local_copy(managed) == TOTAL);
    CHECK(through_local_copy(pinned) == TOTAL);
    CHECK(not_created(pinned) == TOTAL);
    return conclude();
}
