// Chooses how many threads share each iteration of a loop, and where they lie: see teams.cuh.
#include "launch/mapping/mapping.h"

enum {
    BLOCK = 128,
    MOST_BLOCK_DEPTH = 64,
    USUAL_WIDTH = 256,        // a wider team is only for one that cannot span several blocks
    ENOUGH_THREADS = 1 << 17, // about half of what a large card holds
    CACHED_TRIPS = 1 << 19,   // in all: so few wait for latency, however they coalesce
    ABREAST = 8,              // teams, whose lanes then use whole sectors
    FEW_THREADS = 1 << 15,    // which the card starts at once
    LOADS_IN_FLIGHT = 8,      // for each lane: a shorter share takes as long
    SECTOR_LANES = 4,
    SHORT_LOOP = 6,
    UNKNOWN_TRIPS = 24,
    LONG_SHARE = 64,   // trips for each lane, past which gathering parts costs less than it saves
    PART_SHARE = 16,   // the fewest for each lane of a part
    CLUSTER_SHARE = 8, // likewise, in a cluster
    LARGEST_CLUSTER = 8,
    FIRST_WITH_CLUSTERS = 90,
    MOST_PARTS = 1 << 14,
    ARRIVALS_BYTES = ENOUGH_THREADS * sizeof(unsigned),
};

// The survey came before the choice of lanes, so it allowed each a whole array.
static void divide_arrays(const cufc_launch *launch, int64_t lanes)
{
    for (int k = 0; k < launch->kernel->array_count; k++) {
        cufc_scratch_need *need = &launch->request->needs[k];
        if (launch->kernel->arrays[k].traits & CUFC_ARRAY_TEAM_SHARE && need->most != INT64_MAX)
            need->most = cufc_ceiling_ratio(need->most, lanes);
    }
}

int64_t cufc_choose_teams(cufc_launch *launch, int64_t iterations)
{
    const cufc_mapping *mapping = launch->request->mapping;
    const bool is_known = mapping->trips >= 0;
    const int64_t trips = is_known                  ? mapping->trips
                          : mapping->all_trips >= 0 ? mapping->all_trips / iterations
                                                    : UNKNOWN_TRIPS;
    const int64_t useful = trips < SHORT_LOOP ? 1 : cufc_power_of_two_within(trips / 2);
    const int64_t coalescing = useful > SECTOR_LANES ? useful / 2 : useful;
    // This many threads for each iteration would fill the card.
    const int64_t filling = cufc_power_of_two_from(cufc_ceiling_ratio(ENOUGH_THREADS, iterations));
    const int64_t wanted =
        cufc_least(filling, is_known ? useful : cufc_greatest(useful, USUAL_WIDTH));
    const bool may_spread = mapping->part_cells && is_known;
    const int64_t widest = may_spread || !CUFC_HAS_GPU
                               ? USUAL_WIDTH
                               : cufc_power_of_two_within(launch->loaded->general.most_threads);
    const int64_t row = (int64_t)launch->request->axes[0].count;

    int64_t lanes = 0, spacing = 1;
    if (mapping->team_width != CUFC_TEAM_ANY_WIDTH && !CUFC_HAS_GPU) {
        lanes = 1; // private arrays are not interleaved here
    } else if (mapping->team_width == CUFC_TEAM_WHOLE_WARP) {
        lanes = CUFC_WARP;
    } else if (mapping->lanes_run_along || mapping->team_width == CUFC_TEAM_WITHIN_WARP) {
        lanes =
            cufc_greatest(wanted, mapping->lanes_run_along ? cufc_least(coalescing, CUFC_WARP) : 1);
        lanes = cufc_least(lanes, mapping->team_width ? CUFC_WARP : widest);
    } else if (may_spread && trips > LONG_SHARE * CUFC_WARP / 4 &&
               (double)iterations * (double)trips > CACHED_TRIPS) {
        spacing = cufc_power_of_two_from(cufc_least(row, ABREAST));
        lanes = cufc_least(wanted, CUFC_WARP / spacing);
        spacing = CUFC_WARP / lanes;
    } else {
        // Lanes that lie across memory waste some of each sector, unless teams are four abreast.
        // Two will do where that leaves the card far from full.
        const bool is_cached = (double)iterations * (double)trips <= CACHED_TRIPS;
        const int64_t abreast = wanted < CUFC_WARP ? SECTOR_LANES : SECTOR_LANES / 2;
        lanes =
            cufc_least(wanted, is_cached || wanted > USUAL_WIDTH ? widest : CUFC_WARP / abreast);
        if (is_known && iterations * lanes > FEW_THREADS)
            lanes = cufc_least(
                lanes, cufc_power_of_two_from(cufc_ceiling_ratio(trips + !trips, LOADS_IN_FLIGHT)));
        spacing = cufc_greatest(CUFC_WARP / lanes, 1);
    }
    divide_arrays(launch, lanes);
    const int64_t groups =
        lanes > CUFC_WARP ? 1 : cufc_least(BLOCK / (spacing * lanes), MOST_BLOCK_DEPTH);
    launch->block = (dim3){(unsigned)spacing, (unsigned)lanes,
                           (unsigned)cufc_least(groups, cufc_ceiling_ratio(iterations, spacing))};
    if (!mapping->part_cells && is_known && lanes == widest && lanes > CUFC_WARP &&
        !launch->kernel->array_count && launch->card->architecture >= FIRST_WITH_CLUSTERS &&
        trips > 2 * CLUSTER_SHARE * lanes)
        return launch->clustered_rows =
                   (unsigned)cufc_least(cufc_least(wanted / lanes, LARGEST_CLUSTER),
                                        cufc_power_of_two_within(trips / (CLUSTER_SHARE * lanes)));
    if (!may_spread || wanted <= lanes || trips <= LONG_SHARE * lanes)
        return 1;
    return cufc_least(cufc_least(wanted / lanes, MOST_PARTS),
                      cufc_power_of_two_within(trips / (PART_SHARE * lanes)));
}

// Each step of the gathering has at most half the values of the step before.
void cufc_provide_for_parts(const cufc_launch *launch, cufc_workspace *workspace)
{
    const cufc_mapping *mapping = launch->request->mapping;
    const int64_t parts = cufc_volume(launch->grid) * launch->block.x * launch->block.z;
    char *space = cufc_team_space(launch, workspace,
                                  ARRIVALS_BYTES +
                                      2 * parts * (mapping->part_cells - 1) * CUFC_PARTIAL_BYTES);
    mapping->plan->arrivals = (unsigned *)space;
    mapping->plan->totals = space + ARRIVALS_BYTES;
}
