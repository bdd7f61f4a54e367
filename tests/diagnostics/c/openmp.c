// OpenMP target that is not implemented.
// flags: -mp=gpu
#pragma omp requires unified_shared_memory

struct vector {
    double *values;
};
#pragma omp declare mapper(struct vector v) map(v.values[0 : 4])

int fast(void);
#pragma omp declare variant(fast) match(device = {kind(gpu)})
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
