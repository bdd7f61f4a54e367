// Loops that cannot be mapped.
void refused(int n, unsigned u, double *a, int *limit)
{
    int i = 0;
#pragma cuf kernel do
    while (i < n)
        a[i++] = 0;
#pragma cuf kernel do
    for (i = 1; i < n; i *= 2)
        a[i] = 0;
#pragma cuf kernel do
    for (i = 0; a[i] > 0; i++)
        a[i] = 0;
#pragma cuf kernel do
    for (i = 0; i < n; i++)
        a[i++] = 0;
#pragma cuf kernel do
    for (i = 0; i < n; i++)
        a[--n] = 0;
#pragma cuf kernel do
    for (i = 0; i < *limit; i++)
        limit[i] = 0;
#pragma cuf kernel do
    for (double x = 0; x < 1; x += 0.1)
        a[0] = x;
#pragma cuf kernel do
    for (i = 0; i < n; i--)
        a[i] = 0;
#pragma cuf kernel do
    for (; u >= 0; u--)
        a[u] = 0;
#pragma cuf kernel do(2)
    for (i = 0; i < n; i++)
        a[i] = 0;
#pragma cuf kernel do(2)
    for (i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (a[j] < 0)
                break;
#pragma cuf kernel do
    for (i = 0; i < n; i++) {
        if (a[i] < 0)
            goto done;
    inside:
        a[i] = 1;
    }
    goto inside;
#pragma cuf kernel do
    for (i = 0; i < n; i++) {
        if (a[i] < 0)
            return;
#pragma cuf kernel do
        for (int j = 0; j < n; j++)
            a[j] = 0;
    }
done:;
}
