// Threads that wait for one another, and also reduce or take turns.
// flags: -mp=gpu
#include "checks.h"

#include <omp.h>

static void add_one(int *value)
{
    ++*value;
}

int main(void)
{
    enum { TEAMS = 5, THREADS = 64 };
    int total = 0, turns[TEAMS] = {0}, length = 3;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) reduction(+ : total)
    {
        int tile[THREADS];
#pragma omp parallel reduction(+ : total)
        {
            const int own = omp_get_thread_num();
            int kept[length], count = 0, *counter = &count;
            for (int k = 0; k < length; k++)
                kept[k] = own;
            tile[own] = 1;
            for (int distance = 1; distance < THREADS; distance *= 2) {
#pragma omp barrier
                const int left = own >= distance ? tile[own - distance] : 0;
#pragma omp barrier
                tile[own] += left;
                add_one(counter);
            }
            total += tile[own] - kept[length - 1] + count;
#pragma omp critical
            turns[omp_get_team_num()] = turns[omp_get_team_num()] % 1000 + 1;
        }
    }
    CHECK(total == TEAMS * THREADS * 7);
    CHECK(turns[0] == THREADS && turns[TEAMS - 1] == THREADS);
    return conclude();
}
