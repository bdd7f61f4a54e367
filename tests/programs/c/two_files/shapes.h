#pragma cuf device
int cube(int x);

#pragma cuf device
static inline int sum_to(int n)
{
    int terms[n + 1];
    terms[0] = 0;
    for (int k = 1; k <= n; k++)
        terms[k] = terms[k - 1] + k;
    return terms[n];
}

__global__ void add_cubes(int *values);
