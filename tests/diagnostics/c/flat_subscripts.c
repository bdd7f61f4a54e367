// Flattened subscripts keep iterations apart only while each part stays within its axis.
// flags: -acc -Minfo
enum { WIDTH = 100 };

void apart(int l, int m, int n, double *restrict a)
{
#pragma acc kernels present(a)
    for (int j = 0; j < m; j++)
        for (int i = 1; i < n - 1; i++)
            a[j * n + i] += 1;
#pragma acc kernels present(a)
    for (int i = 0; i < WIDTH; i++)
        for (int j = 1; j < m; j++)
            a[j * WIDTH + i] += a[(j - 1) * WIDTH + i];
#pragma acc kernels present(a)
    for (int k = 0; k < l; k++)
        for (int j = 0; j < m; j++)
            for (int i = 0; i < n; i++) {
                const int at = (k * m + j) * n + i;
                a[at] *= 2;
            }
#pragma acc kernels present(a)
    for (int k = 0; k < l; k++)
        for (int j = 0; j < m; j++)
            for (int i = 0; i < n; i++)
                a[i + j * n + k * n * m] = 0;
#pragma acc kernels present(a)
    for (int j = 1; j <= m; j++)
        for (int i = 1; i <= n; i++)
            a[j * (n + 2) + i] = 0;
}

void overlapping(int m, int n, double *restrict a)
{
#pragma acc kernels present(a)
    for (int j = 0; j < m; j++)
        for (int i = 0; i <= n; i++)
            a[j * n + i] += 1;
#pragma acc kernels present(a)
    for (int j = 1; j < m; j++)
        for (int i = 0; i < n; i++)
            a[j * n + i] = a[(j - 1) * n + i];
}
