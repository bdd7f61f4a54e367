#pragma acc routine vector
void scale(int n, double *x, double factor)
{
#pragma acc loop vector
    for (int i = 0; i < n; i++)
        x[i] *= factor;
}

/* `total` may be a variable of each lane, so one lane runs this. */
#pragma acc routine vector
int add_total(int n, double *x, double *total)
{
    double sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i];
    total[0] = sum;
#pragma acc loop vector
    for (int i = 0; i < n; i++)
        x[i] += total[0];
    return n;
}
