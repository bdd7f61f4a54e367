// OpenMP's teams, threads and sharing clauses in C.
// flags: -mp=gpu
#include "checks.h"

#include <omp.h>

enum { N = 60 };

static void numbered(void)
{
    int owner[N] = {0}, threads = 0;
#pragma omp target teams num_teams(3) map(threads) reduction(+ : threads)
#pragma omp parallel num_threads(4) reduction(+ : threads)
    {
        const int own = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num();
        for (int i = own; i < N; i += omp_get_num_teams() * omp_get_num_threads())
            owner[i] = own;
        threads++;
    }
    CHECK(threads == 12 && owner[23] == 11);
}

static void last_values(void)
{
    int last = 0, pair[2] = {0}, position = 10, out[N], counts[3] = {0};
#pragma omp target teams distribute parallel for lastprivate(last, pair) reduction(+ : counts[:3])
    for (int i = 0; i < N; i++) {
        last = pair[0] = i;
        pair[1] = -i;
        counts[i % 3]++;
    }
    CHECK(last == N - 1 && pair[1] == 1 - N && counts[2] == N / 3);
#pragma omp target parallel for linear(position : 2)
    for (int i = 0; i < N; i++) {
        out[i] = position;
        position += 2;
    }
    CHECK(out[5] == 20 && position == 10 + 2 * N);
}

static void team_arrays(void)
{
    int out[N][N];
#pragma omp target teams distribute map(from : out)
    for (int i = 0; i < N; i++) {
        int row[N];
#pragma omp parallel
        {
#pragma omp for
            for (int j = 0; j < N; j++)
                row[j] = i + j;
#pragma omp for
            for (int j = 0; j < N; j++)
                out[i][j] = row[N - 1 - j];
        }
    }
    CHECK(out[2][0] == N + 1);
}

static void atomics_in_a_team(void)
{
    int counted = 0;
#pragma omp target teams map(counted)
    {
        int count = 0, doubled = 1;
#pragma omp parallel for
        for (int i = 0; i < 20; i++) {
#pragma omp atomic
            count++;
#pragma omp atomic
            doubled *= 2;
        }
        if (omp_get_team_num() == 0)
            counted = count + doubled;
    }
    CHECK(counted == 20 + (1 << 20));
}

static void tasks(void)
{
    int result = 0;
#pragma omp target parallel map(result)
#pragma omp single
    {
        int own = 1;
#pragma omp task
        result += ++own;
#pragma omp taskwait
        result += 10 * own;
    }
    CHECK(result == 12);
}

int main(void)
{
    numbered();
    last_values();
    team_arrays();
    atomics_in_a_team();
    tasks();
    return conclude();
}
