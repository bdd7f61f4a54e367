// `kind(float)` keeps a loop's literals and functions in single precision.
double sqrt(double);

float norm(int n, const float *restrict x)
{
    float sum = 0;
#pragma cuf kernel do kind(float) reduce(+ : sum)
    for (int i = 0; i < n; i++)
        sum += 0.5 * sqrt(x[i]);
    return sum;
}
