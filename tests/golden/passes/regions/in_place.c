// The version for pointers that may overlap gets a parallel form for those that are equal.
// flags: -acc
// pass: in-place
void twice(double *y, const double *x, int n)
{
#pragma acc kernels
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
}
