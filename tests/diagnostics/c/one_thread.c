// Threads that count on their limit, in a region that cannot be a kernel of thread blocks.
// flags: -mp=gpu
#include <omp.h>

void refused(float *a)
{
#pragma omp target teams num_teams(1) thread_limit(64) map(a[0 : 64])
#pragma omp parallel
    {
        const float own = a[omp_get_thread_num()];
#pragma omp barrier
#pragma omp critical
        a[0] += own;
    }
}
