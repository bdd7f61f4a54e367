// A whole time-step code in annotated C.
#include "harness.h"

#include <cuda_runtime.h>
#include <stdio.h>

typedef struct {
    int n;
    double *ez, *hx, *hy;
} Fields;

static void magnetic(Fields f)
{
    const int n = f.n, side = n + 2;
#pragma cuf kernel do(2)
    for (int j = 0; j <= n; j++)
        for (int i = 1; i <= n; i++)
            f.hx[i + side * j] -= 0.5 * (f.ez[i + side * (j + 1)] - f.ez[i + side * j]);
#pragma cuf kernel do(2)
    for (int j = 1; j <= n; j++)
        for (int i = 0; i <= n; i++)
            f.hy[i + side * j] += 0.5 * (f.ez[i + 1 + side * j] - f.ez[i + side * j]);
}

static void electric(Fields f)
{
    const int n = f.n, side = n + 2;
#pragma cuf kernel do(2)
    for (int j = 1; j <= n; j++)
        for (int i = 1; i <= n; i++) {
            const int at = i + side * j;
            f.ez[at] += 0.5 * (f.hy[at] - f.hy[at - 1] - f.hx[at] + f.hx[at - side]);
        }
}

static void wrap(int n, double u[n + 2][n + 2])
{
#pragma cuf kernel do
    for (int j = 1; j <= n; j++) {
        u[j][0] = u[j][n];
        u[j][n + 1] = u[j][1];
    }
#pragma cuf kernel do
    for (int i = 0; i <= n + 1; i++) {
        u[0][i] = u[n][i];
        u[n + 1][i] = u[1][i];
    }
}

static void maxwell(int n, int is_verbose)
{
    const int count = (n + 2) * (n + 2);
    double *start;
    cudaMalloc((void **)&start, 4 * sizeof *start * count);
    fill(start, count, R8, 1);
    const Fields f = {n, start + count, start + 2L * count, start + 3L * count};
    while (again()) {
#pragma cuf kernel do
        for (int i = 0; i < count; i++) {
            f.ez[i] = start[i];
            f.hx[i] = f.hy[i] = 0;
        }
        for (int step = 1; step <= 10; step++) {
            magnetic(f);
            electric(f);
            wrap(n, (void *)f.ez);
            if (is_verbose)
                printf("step %d\n", step);
        }
    }
    result(digest(f.ez, count, R8));
    cudaFree(start);
}

int main(int count, char **arguments)
{
    (void)arguments;
    const int n = row("c_maxwell", 100, 2000);
    if (n)
        maxwell(n, count > 1);
}
