// flags: -acc -Minfo
// Only the version for separate arrays is reported.
void scale(int n, float *a, float *b)
{
#pragma acc kernels copy(a[0 : n], b[0 : n])
    for (int i = 0; i < n; i++)
        a[i] = 2 * b[i];
}
