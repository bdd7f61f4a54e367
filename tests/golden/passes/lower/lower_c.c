// C's conversions become explicit, and a variable-length array becomes an array with an extent.
// pass: lower
__global__ void mean(float *x, short n)
{
    double w[n];
    for (int k = 0; k < n; k++)
        w[k] = x[k] / 2;
    x[0] = n > 1 ? w[1] : 0;
}
