// Tiles and a block's copies are used only where C's pointers turn out to lie apart.
// mapping: gpu
#include <cuda_runtime.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 40, COLUMNS = 50, ALL = ROWS * COLUMNS };

#define SWEEP                                                                                      \
    for (int i = 0; i < rows; i++) {                                                               \
        int *row = to + i * columns;                                                               \
        for (int j = 1; j < columns; j++)                                                          \
            row[j] = (row[j - 1] + 2 * from[i * columns + j - 1] + 1) % 101;                       \
    }

static void sweep_on_host(int *to, const int *from, int rows, int columns)
{
    SWEEP
}

static void sweep(int *to, const int *from, int rows, int columns)
{
#pragma cuf kernel do
    SWEEP
}

// Each iteration has a bin to itself, and reads it back through `seen`.
static int count(int *bins, const int *seen, int n)
{
    int total = 0;
#pragma cuf kernel do
    for (int i = 0; i < n; i++) {
        atomicAdd(&bins[n - 1 - i], 3);
        total += seen[n - 1 - i];
    }
    return total;
}

// The launch sends the totals back, also where they share their copy with what it reads.
static void add_up(int *totals, const int *terms, int n)
{
#pragma cuf kernel do copy(totals [0:2]) copyin(terms [0:n])
    for (int i = 2; i < n; i++)
        for (int m = 0; m < 2; m++)
            totals[m] += (m + 1) * terms[i];
}

int main(void)
{
    int *a, *b, host[2][ALL];
    cudaMallocManaged((void **)&a, sizeof host[0], cudaMemAttachGlobal);
    cudaMallocManaged((void **)&b, sizeof host[0], cudaMemAttachGlobal);
    for (int k = 0; k < ALL; k++)
        a[k] = b[k] = host[0][k] = host[1][k] = k * k % 37;
    sweep_on_host(host[0], host[1], ROWS, COLUMNS);
    sweep_on_host(host[1], host[1], ROWS, COLUMNS);
    sweep(a, b, ROWS, COLUMNS);
    sweep(b, b, ROWS, COLUMNS);
    cudaDeviceSynchronize();
    if (memcmp(a, host[0], sizeof host[0]) != 0 || memcmp(b, host[1], sizeof host[1]) != 0)
        return puts("wrong: sweeps");
    memset(a, 0, sizeof host[0]);
    memset(b, 0, sizeof host[0]);
    if (count(a, b, ALL) != 0 || count(a, a, ALL) != 6 * ALL)
        return puts("wrong: counts");
    int totals[2] = {5, 6}, terms[] = {1, 2, 3, 4};
    add_up(totals, terms, 4);
    add_up(terms, terms, 4);
    if (totals[0] != 12 || totals[1] != 20 || terms[0] != 8 || terms[1] != 16)
        return puts("wrong: totals");
    puts("PASSED");
}
