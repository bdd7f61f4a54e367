// Target regions that are written as CUDA kernels get the threads that they ask for.
// flags: -mp=gpu
#include "checks.h"

#include <omp.h>

enum { TEAMS = 3, THREADS = 64, N = TEAMS * THREADS };

static int tree_sum(const int *values, int threads)
{
    int total = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(threads) map(to : values [0:N]) map(total)
    {
        int part[THREADS];
        const int start = omp_get_team_num() * THREADS;
#pragma omp parallel
        {
            const int own = omp_get_thread_num();
            part[own] = values[start + own];
            for (int half = THREADS / 2; half > 0; half /= 2) {
#pragma omp barrier
                if (own < half)
                    part[own] += part[own + half];
            }
        }
#pragma omp atomic
        total += part[0];
    }
    return total;
}

static void rows(void)
{
    int out[5][N], scale = 1;
#pragma omp target teams distribute num_teams(2) map(from : out)
    for (int row = 0; row < 5; row++) {
        int offset = row, owners[N];
        offset *= 1000;
#pragma omp parallel num_threads(THREADS)
        {
#pragma omp for schedule(static, 1)
            for (int i = 0; i < N; i++)
                owners[i] = omp_get_thread_num();
#pragma omp single
            offset += omp_get_num_threads();
#pragma omp for
            for (int i = N - 1; i >= 0; i--)
                out[row][i] = scale * (offset + owners[N - 1 - i]);
        }
    }
    CHECK(out[4][0] == 4000 + THREADS + THREADS - 1 && out[1][N - 3] == 1000 + THREADS + 2);
}

static void one_team(void)
{
    int line[THREADS], first = 0;
#pragma omp target parallel num_threads(THREADS) map(from : line)
    {
        const int own = omp_get_thread_num();
#pragma omp master
        first = 7;
#pragma omp barrier
        line[own] = first + own;
    }
    CHECK(line[THREADS - 1] == THREADS + 6 && first == 0);
}

int main(void)
{
    int values[N];
    for (int i = 0; i < N; i++)
        values[i] = i;
    CHECK(tree_sum(values, THREADS) == N * (N - 1) / 2);
    rows();
    one_team();
    return conclude();
}
