// A function cannot tell which threads have called it.
// flags: -mp=gpu
static void add(float *total, float term)
{
#pragma omp critical
    *total += term;
}

void refused(float *a)
{
#pragma omp target parallel for map(a [0:64])
    for (int i = 1; i < 64; i++)
        add(a, a[i]);
}
