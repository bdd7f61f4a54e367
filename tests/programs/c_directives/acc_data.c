// OpenACC's data clauses on subarrays, rows and members. The device's copies are its own.
// flags: -acc
#include "checks.h"

#include <openacc.h>
#include <stdlib.h>

#define WHOLE(array) array [0:N]
enum { N = 40 };

typedef struct {
    int count;
    double *values;
} vector;

static void subarrays(void)
{
    int fixed[N] = {0}, *heap = calloc(N, sizeof *heap);
#pragma acc data copyin(WHOLE(fixed)) copy(heap [10:20])
    {
        CHECK(acc_is_present(heap + 10, 20 * sizeof *heap) && !acc_is_present(heap, 4));
#pragma acc parallel loop
        for (int i = 10; i < 30; i++)
            fixed[i] = heap[i] = i;
#pragma acc update self(fixed [11:1])
        CHECK(fixed[11] == 11 && heap[11] == 0);
    }
    CHECK(fixed[12] == 0 && heap[29] == 29);
    free(heap);
}

static void rows(int n)
{
    float **grid = malloc(n * sizeof *grid);
    for (int i = 0; i < n; i++)
        grid[i] = malloc(n * sizeof **grid);
#pragma acc parallel loop collapse(2) copyout(grid [0:n] [0:n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            grid[i][j] = 100 * i + j;
    CHECK(grid[7][3] == 703 && !acc_is_present(grid[7], 4));
#pragma acc enter data copyin(grid [0:n] [0:n])
#pragma acc parallel loop copy(grid [0:n] [0:n])
    for (int i = 0; i < n; i++)
        grid[i][3] = -i;
    CHECK(grid[7][3] == 703);
#pragma acc exit data copyout(grid [0:n] [0:n])
    CHECK(grid[7][3] == -7 && !acc_is_present(grid, 4));
}

static double sum_of(const vector *v)
{
    double sum = 0;
#pragma acc kernels present(v)
    for (int i = 0; i < v->count; i++)
        sum += v->values[i];
    return sum;
}

static void members(void)
{
    double values[N];
    vector all[2] = {{N, values}, {N / 2, values + N / 2}}, *first = all;
#pragma acc enter data copyin(all) create(first->values [0:N]) attach(all[1].values)
#pragma acc serial
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < all[k].count; i++)
            all[k].values[i] = k + 1;
    CHECK(sum_of(first) == 1.5 * N);
#pragma acc exit data detach(all[1].values) copyout(first->values [0:N], all)
    CHECK(values[N - 1] == 2 && all[0].values == values && all[1].values == values + N / 2);
}

// The region copies what its subscripts reach.
static void without_clauses(int n, const int *from, int *to)
{
#pragma acc parallel loop
    for (int i = 1; i < n; i++) {
        int before;
        before = i - 1;
        to[i] = from[before];
    }
}

static void device_addresses(void)
{
    int host[N], *device = acc_malloc(sizeof host);
#pragma acc parallel loop deviceptr(device)
    for (int i = 0; i < N; i++)
        device[i] = i;
#pragma acc data copyout(host)
#pragma acc host_data use_device(host)
    acc_memcpy_device(host, device, sizeof host);
    CHECK(host[N - 1] == N - 1);
    acc_free(device);
}

int main(void)
{
    int from[N] = {5, 6}, to[N] = {9};
    subarrays();
    rows(20);
    members();
    without_clauses(N, from, to);
    CHECK(to[0] == 9 && to[1] == 5 && to[2] == 6);
    device_addresses();
    CHECK(_OPENACC == 202211);
    return conclude();
}
