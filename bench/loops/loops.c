// The loops of loops.F90 in C: under `#pragma cuf`, or with -acc in OpenACC, or with -mp=gpu in
// OpenMP. Prints median wall times. The argument is the cube's side.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if defined _OPENACC || defined _OPENMP
#define HAS_DIRECTIVES
#endif
#define PRAGMA(words) _Pragma(#words)
#if defined _OPENACC
#define LOOPS(depth) PRAGMA(acc parallel loop collapse(depth) default(present))
#define SUMMING_LOOP(total) PRAGMA(acc parallel loop reduction(+ : total) default(present))
#elif defined _OPENMP
#define LOOPS(depth) PRAGMA(omp target teams distribute parallel for collapse(depth))
#define SUMMING_LOOP(total) PRAGMA(omp target teams distribute parallel for reduction(+ : total))
#else
#define LOOPS(depth) PRAGMA(cuf kernel do(depth))
#define SUMMING_LOOP(total) LOOPS(1)
#endif

enum { REPEATS = 21, WARM_UPS = 2 };
enum job { TRIAD, STENCIL, SUM, HALO, THIN, UPDATE, JOBS };

static const char *const NAMES[JOBS] = {"triad", "stencil", "sum", "halo", "thin", "update"};

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s failed\n", what);
        exit(1);
    }
}

#pragma cuf device
static double sample(int e)
{
    return e % 1009 / 1024.0;
}

static void fill(int n, double *a, double *b, double *c)
{
    LOOPS(1)
    for (int i = 0; i < n; i++) {
        a[i] = 0;
        b[i] = sample(i);
        c[i] = sample(i + 1);
    }
}

static void triad(int n, double *restrict a, const double *restrict b, const double *restrict c,
                  double s)
{
    LOOPS(1)
    for (int i = 0; i < n; i++)
        a[i] = b[i] + s * c[i];
}

static void stencil(int n, double a[restrict n][n][n], double b[restrict n][n][n])
{
    LOOPS(3)
    for (int k = 1; k < n - 1; k++)
        for (int j = 1; j < n - 1; j++)
            for (int i = 1; i < n - 1; i++)
                a[k][j][i] = b[k][j][i - 1] + b[k][j][i + 1] + b[k][j - 1][i] + b[k][j + 1][i] +
                             b[k - 1][j][i] + b[k + 1][j][i] - 6 * b[k][j][i];
}

static double add_up(int n, const double *b)
{
    double total = 0;
    SUMMING_LOOP(total)
    for (int i = 0; i < n; i++)
        total += b[i];
    return total;
}

static void halo(int n, double a[restrict n][n][n], double b[restrict n][n][n])
{
    LOOPS(3)
    for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < 2; i++)
                a[k][j][i] = b[k][j][n - 2 + i];
}

static void thin(int n, double a[restrict n][5], double b[restrict n][5])
{
    LOOPS(2)
    for (int j = 0; j < n; j++)
        for (int i = 0; i < 5; i++)
            a[j][i] = (i + 1) * b[j][i];
}

static void update(int n, double *restrict a, const double *restrict b)
{
    LOOPS(1)
    for (int i = 0; i < n; i++)
        a[i] += b[i];
}

static double *new_array(int n)
{
    double *array = NULL;
#ifdef HAS_DIRECTIVES
    array = malloc(n * sizeof *array);
#pragma acc enter data create(array [0:n])
#pragma omp target enter data map(alloc : array [0:n])
#else
    cudaMalloc((void **)&array, n * sizeof *array);
#endif
    require(array != NULL, "allocation");
    return array;
}

static double fetched(double *element)
{
#ifdef HAS_DIRECTIVES
#pragma acc update self(element [0:1])
#pragma omp target update from(element [0:1])
    return *element;
#else
    double value = 0;
    cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost);
    return value;
#endif
}

static double now(void)
{
    struct timespec time;
#ifndef HAS_DIRECTIVES // whose regions wait of themselves
    require(cudaDeviceSynchronize() == cudaSuccess, "a loop");
#endif
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static double expected(enum job job, int side, int e)
{
    int n = side * side * side;
    switch (job) {
    case TRIAD:
        return sample(e) + 3 * sample(e + 1);
    case STENCIL:
        return sample(e - 1) + sample(e + 1) + sample(e - side) + sample(e + side) +
               sample(e - side * side) + sample(e + side * side) - 6 * sample(e);
    case SUM:
        return (n / 1009 * (1008.0 * 1009 / 2) + n % 1009 * (n % 1009 - 1.0) / 2) / 1024;
    case HALO:
        return sample(e + side - 2);
    default:
        return (e % 5 + 1 + (job == UPDATE ? REPEATS + WARM_UPS : 0)) * sample(e);
    }
}

static double run(enum job job, int side, void *a, void *b, void *c)
{
    int n = side * side * side;
    if (job == TRIAD)
        triad(n, a, b, c, 3);
    else if (job == STENCIL)
        stencil(side, a, b);
    else if (job == HALO)
        halo(side, a, b);
    else if (job == THIN)
        thin(n / 5, a, b);
    else if (job == UPDATE)
        update(n, a, b);
    return job == SUM ? add_up(n, b) : 0;
}

static int by_value(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 512, n = side * side * side;
    const double words[JOBS] = {3.0 * n, 2.0 * n, n, 4.0 * side * side, 2.0 * (n / 5 * 5), 3.0 * n};
    double *arrays[] = {new_array(n), new_array(n), new_array(n)};
    fill(n, arrays[0], arrays[1], arrays[2]);
    for (enum job job = TRIAD; job < JOBS; job++) {
        double ms[WARM_UPS + REPEATS], got = 0;
        for (int r = 0; r < WARM_UPS + REPEATS; r++) {
            double start = now();
            got = run(job, side, arrays[0], arrays[1], arrays[2]);
            ms[r] = now() - start;
        }
        int e = (job == HALO ? 1 : 6) + side * (5 + side * 3);
        if (job != SUM)
            got = fetched(arrays[0] + e);
        require(got == expected(job, side, e), NAMES[job]);
        qsort(ms + WARM_UPS, REPEATS, sizeof *ms, by_value);
        double median = ms[WARM_UPS + REPEATS / 2];
        printf("%-8s%9.4f ms%8.0f GB/s\n", NAMES[job], median, 8 * words[job] / median / 1e6);
    }
}
