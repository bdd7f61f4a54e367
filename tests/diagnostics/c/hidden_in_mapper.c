// flags: -mp=gpu
extern int n;
struct field {
    double *values;
};
#pragma omp declare mapper(struct field f) map(f, f.values [0:n])

void clear(struct field f, int n)
{
#pragma omp target
    f.values[n] = 0;
}
