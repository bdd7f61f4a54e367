// The jobs of sweeps.cuf in C: one item a thread, variable-length arrays, no annotation. `floor`
// moves each input and output once at 3.0 TB/s. An optional argument divides the item counts.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 7, THREADS = 128, PERIOD = 256, SPECIES = 5 };

// Limited parabolic fluxes along a line, a stage at a time. Cell k is q[k + 2].
static __host__ __device__ void remap_item(int items, int i, int n,
                                           const double given[restrict 2][n][items],
                                           double x[restrict n][items])
{
    double q[n + 4], jump[n + 3], slope[n + 2], edge[n + 1], courant[n], curve[n], flux[n + 1];
    for (int k = 0; k < n; k++)
        q[k + 2] = given[0][k][i];
    q[0] = q[1] = q[2];
    q[n + 2] = q[n + 3] = q[n + 1];
    for (int k = 0; k < n; k++)
        courant[k] = 0.3 * given[1][k][i];
    for (int k = 0; k < n + 3; k++)
        jump[k] = q[k + 1] - q[k];
    for (int k = 0; k < n + 2; k++)
        slope[k] = jump[k + 1] * jump[k] > 0
                       ? 2 * jump[k + 1] * jump[k] / (jump[k + 1] + jump[k] + 1e-30)
                       : 0;
    for (int k = 0; k <= n; k++)
        edge[k] = q[k + 1] + jump[k + 1] / 2 - (slope[k + 1] - slope[k]) / 6;
    for (int k = 0; k < n; k++)
        curve[k] = 6 * q[k + 2] - 3 * (edge[k + 1] + edge[k]);
    flux[0] = 0;
    for (int k = 0; k < n; k++)
        flux[k + 1] =
            courant[k] *
            (edge[k + 1] -
             courant[k] / 2 * (edge[k + 1] - edge[k] - (1 - 2 * courant[k] / 3) * curve[k]));
    for (int k = 0; k < n; k++)
        x[k][i] = q[k + 2] - flux[k + 1] + flux[k];
}

// Five species fall through a column. Each process is a loop of its own over the levels.
static __host__ __device__ void settling_item(int items, int i, int n,
                                              const double given[restrict 7][n][items],
                                              double x[restrict SPECIES][n][items])
{
    double q[SPECIES][n], speed[SPECIES][n], source[SPECIES][n], flux[SPECIES][n + 1];
    double density[n], saturation[n], excess[n];
    for (int s = 0; s < SPECIES; s++)
        for (int k = 0; k < n; k++) {
            q[s][k] = given[s][k][i];
            source[s][k] = 0;
        }
    for (int k = 0; k < n; k++) {
        density[k] = given[5][k][i] / given[6][k][i];
        saturation[k] = 0.4 * (given[6][k][i] * given[6][k][i]);
    }
    for (int k = 0; k < n; k++) {
        excess[k] = fmax(q[0][k] - saturation[k], 0);
        source[0][k] = -excess[k];
        source[given[6][k][i] > 1.5 ? 1 : 2][k] = excess[k];
    }
    for (int s = 0; s < SPECIES; s++) {
        flux[s][0] = 0;
        for (int k = 0; k < n; k++)
            speed[s][k] = 0.05 * s * density[k];
    }
    for (int k = 0; k < n; k++)
        for (int s = 0; s < SPECIES; s++) {
            q[s][k] = (q[s][k] + source[s][k] + flux[s][k]) * (1 - speed[s][k]);
            flux[s][k + 1] = speed[s][k] * q[s][k];
        }
    for (int s = 0; s < SPECIES; s++)
        for (int k = 0; k < n; k++)
            x[s][k][i] = q[s][k];
}

// Elimination with partial pivoting.
static __host__ __device__ void pivoted_item(int items, int i, int n,
                                             const double given[restrict n + 1][n][items],
                                             double x[restrict n][items])
{
    double w[n + 1][n], row[n + 1];
    for (int c = 0; c <= n; c++)
        for (int r = 0; r < n; r++)
            w[c][r] = given[c][r][i];
    for (int p = 0; p < n; p++)
        w[5 * (p + 1) % n][p] += 2 * n;
    for (int p = 0; p < n; p++) {
        int best = p;
        double largest = fabs(w[p][p]);
        for (int r = p + 1; r < n; r++)
            if (fabs(w[p][r]) > largest)
                largest = fabs(w[p][r]), best = r;
        for (int c = 0; c <= n; c++) {
            row[c] = w[c][best];
            w[c][best] = w[c][p];
            w[c][p] = row[c];
        }
        for (int r = p + 1; r < n; r++)
            w[p][r] /= row[p];
        for (int c = p + 1; c <= n; c++)
            for (int r = p + 1; r < n; r++)
                w[c][r] -= w[p][r] * row[c];
    }
    for (int p = n - 1; p >= 0; p--) {
        w[n][p] /= w[p][p];
        for (int r = 0; r < p; r++)
            w[n][r] -= w[p][r] * w[n][p];
    }
    for (int r = 0; r < n; r++)
        x[r][i] = w[n][r];
}

// A spectral element's stiffness operator in two dimensions, by small matrix products.
static __host__ __device__ void element_item(int items, int i, int n,
                                             const double given[restrict 3][n][n][items],
                                             double x[restrict n][n][items])
{
    double u[n][n], d[n][n], along[n][n], across[n][n];
    for (int c = 0; c < n; c++)
        for (int r = 0; r < n; r++) {
            d[c][r] = 0.125 * (r - 2 * c - 1);
            u[c][r] = given[0][c][r][i];
        }
    for (int c = 0; c < n; c++)
        for (int r = 0; r < n; r++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += d[k][r] * u[c][k];
            along[c][r] = given[1][c][r][i] * sum;
        }
    for (int c = 0; c < n; c++)
        for (int r = 0; r < n; r++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += u[k][r] * d[k][c];
            across[c][r] = given[2][c][r][i] * sum;
        }
    for (int c = 0; c < n; c++)
        for (int r = 0; r < n; r++) {
            double first = 0, second = 0;
            for (int k = 0; k < n; k++) {
                first += d[r][k] * along[c][k];
                second += across[k][r] * d[c][k];
            }
            x[c][r][i] = first + second;
        }
}

__global__ void remap(int items, int n, const double given[restrict 2][n][items],
                      double x[restrict n][items])
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < items)
        remap_item(items, i, n, given, x);
}

__global__ void settling(int items, int n, const double given[restrict 7][n][items],
                         double x[restrict SPECIES][n][items])
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < items)
        settling_item(items, i, n, given, x);
}

__global__ void pivoted(int items, int n, const double given[restrict n + 1][n][items],
                        double x[restrict n][items])
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < items)
        pivoted_item(items, i, n, given, x);
}

__global__ void element(int items, int n, const double given[restrict 3][n][n][items],
                        double x[restrict n][n][items])
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < items)
        element_item(items, i, n, given, x);
}

typedef enum { REMAP, SETTLING, PIVOTED, ELEMENT } Job;

static void on_host(Job job, int i, int n, void *given, void *x)
{
    if (job == REMAP)
        remap_item(PERIOD, i, n, given, x);
    if (job == SETTLING)
        settling_item(PERIOD, i, n, given, x);
    if (job == PIVOTED)
        pivoted_item(PERIOD, i, n, given, x);
    if (job == ELEMENT)
        element_item(PERIOD, i, n, given, x);
}

static void on_device(Job job, int items, int n, void *given, void *x)
{
    int blocks = (items + THREADS - 1) / THREADS;
    if (job == REMAP)
        remap<<<blocks, THREADS>>>(items, n, given, x);
    if (job == SETTLING)
        settling<<<blocks, THREADS>>>(items, n, given, x);
    if (job == PIVOTED)
        pivoted<<<blocks, THREADS>>>(items, n, given, x);
    if (job == ELEMENT)
        element<<<blocks, THREADS>>>(items, n, given, x);
}

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s failed\n", what);
        exit(1);
    }
}

// Rows on the device, which start as a copy of `values` unless that is null.
static void *device_rows(int rows, int length, const void *values)
{
    void *memory;
    size_t bytes = sizeof(double) * rows * length;
    require(cudaMalloc(&memory, bytes) == cudaSuccess, "allocation");
    if (values)
        cudaMemcpy(memory, values, bytes, cudaMemcpyHostToDevice);
    return memory;
}

static int by_value(const void *left, const void *right)
{
    float difference = *(const float *)left - *(const float *)right;
    return (difference > 0) - (difference < 0);
}

// Times a job on `items` copies of a few random items, and checks it against the host.
static void time_job(const char *name, Job job, int n, int inputs, int outputs, int items)
{
    double(*given)[PERIOD] = malloc(inputs * sizeof *given);
    double(*want)[PERIOD] = malloc(outputs * sizeof *want);
    require(given && want, "allocation");
    for (int k = 0; k < inputs; k++)
        for (int i = 0; i < PERIOD; i++)
            given[k][i] = 1 + rand() / (RAND_MAX + 1.0);
    for (int i = 0; i < PERIOD; i++)
        on_host(job, i, n, given, want);
    double(*period_d)[PERIOD] = device_rows(inputs, PERIOD, given);
    double(*want_d)[PERIOD] = device_rows(outputs, PERIOD, want);
    double(*given_d)[items] = device_rows(inputs, items, NULL);
    double(*x_d)[items] = device_rows(outputs, items, NULL);
#pragma cuf kernel do(2)
    for (int k = 0; k < inputs; k++)
        for (int i = 0; i < items; i++)
            given_d[k][i] = period_d[k][i % PERIOD];

    cudaEvent_t start, finish;
    float ms[1 + REPEATS];
    cudaEventCreate(&start);
    cudaEventCreate(&finish);
    for (int r = 0; r <= REPEATS; r++) {
        cudaEventRecord(start, 0);
        on_device(job, items, n, given_d, x_d);
        cudaEventRecord(finish, 0);
        require(cudaEventSynchronize(finish) == cudaSuccess, "the kernel");
        cudaEventElapsedTime(&ms[r], start, finish);
    }
    long wrong = 0;
#pragma cuf kernel do(2)
    for (int k = 0; k < outputs; k++)
        for (int i = 0; i < items; i++) {
            double wanted = want_d[k][i % PERIOD];
            wrong += !(fabs(x_d[k][i] - wanted) <= 1e-9 * (1 + fabs(wanted)));
        }
    require(wrong == 0, name);
    qsort(ms + 1, REPEATS, sizeof *ms, by_value);
    printf("%12s%5d%9d  floor%9.3f  ms%9.3f  first launch%9.3f\n", name, n, items,
           8.0 * items * (inputs + outputs) / 3e9, ms[1 + REPEATS / 2], ms[0]);
    cudaFree(period_d), cudaFree(want_d), cudaFree(given_d), cudaFree(x_d);
    free(given), free(want);
}

int main(int argc, char **argv)
{
    int divisor = argc > 1 ? atoi(argv[1]) : 1;
    time_job("remap", REMAP, 64, 128, 64, (1 << 19) / divisor);
    time_job("remap", REMAP, 400, 800, 400, (1 << 17) / divisor);
    time_job("settling", SETTLING, 90, 630, 450, (1 << 17) / divisor);
    time_job("pivoted", PIVOTED, 6, 42, 6, (1 << 21) / divisor);
    time_job("pivoted", PIVOTED, 16, 272, 16, (1 << 18) / divisor);
    time_job("element", ELEMENT, 8, 192, 64, (1 << 19) / divisor);
    time_job("element", ELEMENT, 12, 432, 144, (1 << 18) / divisor);
}
