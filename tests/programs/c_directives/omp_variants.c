// `metadirective` and `declare variant` choose by where the code runs.
// flags: -mp=gpu
#include "checks.h"

#include <omp.h>

static int on_gpu(void)
{
    return 2;
}

static int on_other_vendor(void)
{
    return 3;
}

// clang-format off
#pragma omp declare variant(on_gpu) match(device={kind(gpu)})
#pragma omp declare variant(on_other_vendor) match(device={kind(gpu), arch("amdgcn")})
static int where(void)
{
    return 1;
}

int main(void)
{
    int teams[8], places[8], threads = 0;
#pragma omp target map(from: teams)
#pragma omp metadirective when(device={arch("nvptx")}: teams distribute num_teams(8)) default(parallel for)
    for (int i = 0; i < 8; i++) {
#pragma omp metadirective when(user={condition(0)}: single) otherwise(nothing)
        teams[i] = omp_get_team_num();
    }
#pragma omp metadirective when(target_device={kind(gpu)}: target teams loop map(from: places)) default(simd)
    for (int i = 0; i < 8; i++)
        places[i] = where();
#pragma omp metadirective when(construct={target}: teams) default(parallel num_threads(2) reduction(+: threads))
    threads++;
    CHECK(teams[7] == 7 && places[7] == 2 && where() == 1 && threads == 2);
    return conclude();
}
// clang-format on
