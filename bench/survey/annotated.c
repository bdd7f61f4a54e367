// Annotated C.
#include "harness.h"

#include <cuda_runtime.h>
#include <stdlib.h>

static void copy_clauses(int n)
{
    double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), *c = malloc(n * sizeof *c);
    fill(b, n, R8, 1), fill(c, n, R8, 2);
    while (again()) {
#pragma cuf kernel do copyin(b [0:n], c [0:n]) copyout(a [0:n])
        for (int i = 0; i < n; i++)
            a[i] = 2 * b[i] + c[i];
    }
    result(digest(a, n, R8));
    free(a), free(b), free(c);
}

static double *on_device(int count, int seed)
{
    void *array;
    cudaMalloc(&array, count * sizeof(double));
    fill(array, count, R8, seed);
    return array;
}

static void matrix_vector(int n)
{
    double *a = on_device(n * n, 1), *x = on_device(n, 2), *y = on_device(n, 0);
    while (again()) {
#pragma cuf kernel do
        for (int i = 0; i < n; i++) {
            double s = 0;
            for (int j = 0; j < n; j++)
                s += a[i * n + j] * x[j];
            y[i] = s;
        }
    }
    result(digest(y, n, R8));
    cudaFree(a), cudaFree(x), cudaFree(y);
}

int main(void)
{
    int n;
    if ((n = row("c_copy_clauses", 10000, 16000000)))
        copy_clauses(n);
    if ((n = row("c_matvec", 200, 4000)))
        matrix_vector(n);
}
