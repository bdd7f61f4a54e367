// Chooses how many lanes share each iteration of a loop.
#include "launch/launch.h"

#include <string.h>

enum {
    BLOCK = 128,
    WIDEST_TEAM = 256,        // every kernel can have a block of this size
    ENOUGH_THREADS = 1 << 17, // about half of what a large card holds
    SHORT_LOOP = 12,
    LANES_FOR_UNKNOWN_TRIPS = 16,
};

static int64_t count_of(const cufc_loop_bounds *loop)
{
    return loop->step ? cufc_greatest((loop->last - loop->first) / loop->step + 1, 1) : 1;
}

// A team is as wide as coalescing needs, and wider while the gangs alone would leave the card idle.
static int64_t choose_lanes(double gangs, int64_t trips, cufc_team_width width, bool coalesces)
{
    if (!CUFC_HAS_GPU || width == CUFC_TEAM_WHOLE_WARP)
        return CUFC_LANES;
    const int64_t widest = width == CUFC_TEAM_WITHIN_WARP ? CUFC_WARP : WIDEST_TEAM;
    const int64_t useful = trips < 0 ? widest : cufc_least(trips, widest);
    const int64_t wanted = !coalesces           ? 1
                           : trips < 0          ? LANES_FOR_UNKNOWN_TRIPS
                           : trips < SHORT_LOOP ? 1
                                                : CUFC_WARP;
    int64_t lanes = 1;
    while (lanes < useful && (lanes < wanted || gangs * (double)lanes < ENOUGH_THREADS))
        lanes *= 2;
    return lanes;
}

cufc_config cufc_with_lanes(const cufc_config *loop, int depth, int64_t trips,
                            cufc_team_width width, bool coalesces)
{
    cufc_config config = *loop;
    double gangs = 1;
    for (int level = 0; level < depth; level++)
        gangs *= (double)count_of(&loop->loops[level]);
    const int64_t lanes = choose_lanes(gangs, trips, width, coalesces);
    const int64_t teams = lanes > CUFC_WARP ? 1 : BLOCK / lanes;
    const int64_t rows = cufc_least(teams, count_of(&loop->loops[0]));
    memcpy(config.loops + 1, loop->loops, (size_t)depth * sizeof *loop->loops);
    config.loops[0] = (cufc_loop_bounds){1, lanes, 1};
    config.block[0] = (int32_t)lanes;
    config.block[1] = (int32_t)rows;
    config.block[2] = depth > 1 ? (int32_t)cufc_least(teams / rows, count_of(&loop->loops[1])) : 1;
    return config;
}
