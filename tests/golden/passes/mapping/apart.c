// The plan compares the pointers, and starts a version without aliases if they lie apart.
// pass: apart
// mapping: gpu
void column_sums(double *sums, const double *a, int n)
{
#pragma cuf kernel do
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            sums[j] += a[i * n + j];
}
