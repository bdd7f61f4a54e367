// Each iteration compares its rows, and has a form of the inner loop for those that lie apart.
// pass: rows
// mapping: gpu
void twice(double **a, double **b, int n)
{
#pragma cuf kernel do
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] = 2 * b[i][j];
}
