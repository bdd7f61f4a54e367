// A variable-length array is scratch, and C's names that C++ reserves are changed.
__global__ void reverse(double *a, int new)
{
    double w[new];
    for (int k = 0; k < new; k++)
        w[k] = a[k];
    for (int k = 0; k < new; k++)
        a[k] = w[new - 1 - k];
}
