// The two jobs of solvers.cuf in C: variable-length arrays, no annotation, sizes known only at run
// time. An optional argument divides the item counts, for the CPU back end.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 11, THREADS = 128 };

__global__ void thomas(int items, int n, const double a[restrict n][items],
                       const double b[restrict n][items], const double c[restrict n][items],
                       const double d[restrict n][items], double x[restrict n][items])
{
    double cp[n], dp[n];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= items)
        return;
    cp[0] = c[0][i] / b[0][i];
    dp[0] = d[0][i] / b[0][i];
    for (int k = 1; k < n; k++) {
        double m = 1 / (b[k][i] - a[k][i] * cp[k - 1]);
        cp[k] = c[k][i] * m;
        dp[k] = (d[k][i] - a[k][i] * dp[k - 1]) * m;
    }
    double last = x[n - 1][i] = dp[n - 1];
    for (int k = n - 2; k >= 0; k--)
        x[k][i] = last = dp[k] - cp[k] * last;
}

// The last column is the right-hand side.
__global__ void dense(int items, int n, const double system[restrict n + 1][n][items],
                      double x[restrict n][items])
{
    double w[n + 1][n];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= items)
        return;
    for (int c = 0; c <= n; c++)
        for (int r = 0; r < n; r++)
            w[c][r] = system[c][r][i];
    for (int p = 0; p < n; p++) {
        double inverse = 1 / w[p][p];
        for (int r = p + 1; r < n; r++) {
            double f = w[p][r] * inverse;
            for (int c = p + 1; c <= n; c++)
                w[c][r] -= f * w[c][p];
        }
    }
    for (int r = n - 1; r >= 0; r--) {
        double s = w[n][r];
        for (int c = r + 1; c < n; c++)
            s -= w[c][r] * w[n][c];
        x[r][i] = w[n][r] = s / w[r][r];
    }
}

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s failed\n", what);
        exit(1);
    }
}

// Rows of numbers in [0, 1), on the device.
static void *random_rows(long count)
{
    double *values;
    require(cudaMalloc((void **)&values, count * sizeof *values) == cudaSuccess, "allocation");
#pragma cuf kernel do
    for (long e = 0; e < count; e++)
        values[e] = (e * 2654435761u + 1) % 1009 / 1009.0;
    return values;
}

static void raise_row(int items, double *row, double amount)
{
#pragma cuf kernel do
    for (int i = 0; i < items; i++)
        row[i] += amount;
}

static cudaEvent_t start, finish;

static float elapsed(void)
{
    float ms;
    cudaEventRecord(finish, 0);
    require(cudaEventSynchronize(finish) == cudaSuccess, "the kernel");
    cudaEventElapsedTime(&ms, start, finish);
    return ms;
}

static int by_value(const void *left, const void *right)
{
    float difference = *(const float *)left - *(const float *)right;
    return (difference > 0) - (difference < 0);
}

static void report(const char *job, int n, int items, float ms[], long wrong)
{
    require(wrong == 0, job);
    qsort(ms + 1, REPEATS, sizeof *ms, by_value);
    printf("%7s%5d%9d%9.3f ms; first launch%9.3f\n", job, n, items, ms[1 + REPEATS / 2], ms[0]);
}

static void time_thomas(int items, int n)
{
    double(*all)[n][items] = random_rows(5L * n * items);
    double(*a)[items] = all[0], (*b)[items] = all[1], (*c)[items] = all[2], (*d)[items] = all[3],
    (*x)[items] = all[4];
    float ms[1 + REPEATS];
    raise_row(n * items, *b, 4);
    for (int r = 0; r <= REPEATS; r++) {
        cudaEventRecord(start, 0);
        thomas<<<(items + THREADS - 1) / THREADS, THREADS>>>(items, n, a, b, c, d, x);
        ms[r] = elapsed();
    }
    long wrong = 0;
#pragma cuf kernel do(2)
    for (int k = 0; k < n; k++)
        for (int i = 0; i < items; i++)
            wrong += !(fabs(d[k][i] - b[k][i] * x[k][i] - (k > 0 ? a[k][i] * x[k - 1][i] : 0) -
                            (k < n - 1 ? c[k][i] * x[k + 1][i] : 0)) < 1e-10);
    report("thomas", n, items, ms, wrong);
    cudaFree(all);
}

static void time_dense(int items, int n)
{
    double(*system)[n][items] = random_rows((n + 2L) * n * items), (*x)[items] = system[n + 1];
    float ms[1 + REPEATS];
    for (int r = 0; r < n; r++)
        raise_row(items, system[r][r], n);
    for (int r = 0; r <= REPEATS; r++) {
        cudaEventRecord(start, 0);
        dense<<<(items + THREADS - 1) / THREADS, THREADS>>>(items, n, system, x);
        ms[r] = elapsed();
    }
    long wrong = 0;
#pragma cuf kernel do(2)
    for (int r = 0; r < n; r++)
        for (int i = 0; i < items; i++) {
            double residual = system[n][r][i];
            for (int c = 0; c < n; c++)
                residual -= system[c][r][i] * x[c][i];
            wrong += !(fabs(residual) < 1e-10);
        }
    report("dense", n, items, ms, wrong);
    cudaFree(system);
}

int main(int argc, char **argv)
{
    static const int SIZES[] = {8, 32, 64, 137, 1024, 3, 5, 8, 16};
    static const int LOG_ITEMS[] = {22, 20, 20, 19, 16, 22, 22, 21, 19};
    int divisor = argc > 1 ? atoi(argv[1]) : 1;
    cudaEventCreate(&start);
    cudaEventCreate(&finish);
    for (int row = 0; row < 9; row++)
        (row < 5 ? time_thomas : time_dense)((1 << LOG_ITEMS[row]) / divisor, SIZES[row]);
}
