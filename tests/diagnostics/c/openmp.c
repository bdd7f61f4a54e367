// OpenMP target that is not implemented.
// flags: -mp=gpu
#pragma omp requires reverse_offload

struct vector {
    double *values;
};
#pragma omp declare mapper(int v) map(v)

int fast(void);
#pragma omp declare variant(fast) match(construct = {parallel})
static int slow(void)
{
    return 1;
}

void refused(int n, double *a)
{
#pragma omp target in_reduction(+ : n) map(a[0 : n : 2])
    {
#pragma omp tile sizes(4)
        for (int i = 0; i < n; i++)
            a[i] = slow();
    }
}
