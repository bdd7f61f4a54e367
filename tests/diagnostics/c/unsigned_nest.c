// The guard against a start that has wrapped round leaves a nest whole.
// flags: -acc -Minfo
void clear(unsigned long low, unsigned long n, double *a)
{
#pragma acc parallel loop collapse(2) present(a)
    for (unsigned long i = low; i < n; i++)
        for (unsigned long j = low; j < n; j++)
            a[i * n + j] = 0;
}
