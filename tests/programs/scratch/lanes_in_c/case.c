#include <cuda_runtime.h>
#include <stdio.h>
#include <string.h>

enum { ITEMS = 45, N = 11 };

// Returns the number of pivots that were not zero.
static __host__ __device__ int factorise(int n, double a[n][n])
{
    int rank = n;
    for (int p = 0; p < n; p++) {
        if (a[p][p] == 0)
            a[p][p] = 1, rank--;
        for (int r = p + 1; r < n; r++) {
            a[r][p] /= a[p][p];
            for (int c = p + 1; c < n; c++)
                a[r][c] -= a[r][p] * a[p][c];
        }
    }
    return rank;
}

static __host__ __device__ void item(int i, int n, double x[n][n][ITEMS])
{
    double a[n][n];
    for (int r = 0; r < n; r++)
        for (int c = 0; c < n; c++)
            a[r][c] = x[r][c][i];
    int rank = factorise(n, a);
    for (int r = 0; r < n; r++)
        for (int c = 0; c < rank; c++)
            x[r][c][i] += a[c][r];
}

__global__ void kernel(int n, double x[n][n][ITEMS])
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < ITEMS)
        item(i, n, x);
}

// Lanes might see different values of the flag.
__global__ void until_failure(int n, double x[n][n][ITEMS], int *failed)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= ITEMS || *failed)
        return;
    item(i, n, x);
    if (x[0][0][i] < -1)
        *failed = 1;
}

int main(void)
{
    static double x[N][N][ITEMS], want[N][N][ITEMS];
    double(*x_d)[N][ITEMS];
    int n = N;
    for (int r = 0; r < N; r++)
        for (int c = 0; c < N; c++)
            for (int i = 0; i < ITEMS; i++)
                x[r][c][i] = i % 4 == 0 && r == i % N ? 0 : (r * c + i) % 7 + 40.0 * (r == c);
    memcpy(want, x, sizeof x);
    for (int i = 0; i < 2 * ITEMS; i++)
        item(i % ITEMS, N, want);
    cudaMalloc((void **)&x_d, sizeof x);
    cudaMemcpy(x_d, x, sizeof x, cudaMemcpyHostToDevice);
    kernel<<<3, 20>>>(n, x_d);
#pragma cuf kernel do
    for (int i = 0; i < ITEMS; i++)
        item(i, n, x_d);
    cudaMemcpy(x, x_d, sizeof x, cudaMemcpyDeviceToHost);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits must agree
    puts(memcmp(x, want, sizeof x) ? "wrong values" : "PASSED");
}
