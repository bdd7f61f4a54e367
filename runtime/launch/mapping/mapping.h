// Completes the mapping of a directive loop from the bounds of one launch.
#ifndef CUFC_LAUNCH_MAPPING_H
#define CUFC_LAUNCH_MAPPING_H

#include "launch/launch.h"

#include <cufc/mapping.h>

// Of positions in 32 bits. It leaves room for the last tile's overhang.
enum { CUFC_NARROW_LIMIT = INT32_MAX - (1 << 20) };

// Whether blocks have many threads. On the CPU back end they do only under test.
static inline bool cufc_maps_as_gpu(const cufc_kernel *kernel)
{
    return CUFC_HAS_GPU || kernel->traits & CUFC_KERNEL_SYNCHRONISES;
}

// Of a positive number.
static inline int64_t cufc_power_of_two_within(int64_t limit)
{
    return INT64_C(1) << (63 - __builtin_clzll((unsigned long long)limit));
}

static inline int64_t cufc_power_of_two_from(int64_t least)
{
    return cufc_power_of_two_within(2 * least - 1);
}

// Chooses the block and the tiles, in any order but CUFC_ORDER_BOXES (orders.c).
void cufc_put_in_order(cufc_launch *launch, int64_t iterations);
// Does so for threads that take blocks of points instead, if the launch suits that.
bool cufc_put_in_blocks(cufc_launch *launch, int64_t iterations);

// Chooses the block, and returns among how many blocks each team is spread (teams.c).
int64_t cufc_choose_teams(cufc_launch *launch, int64_t iterations);
void cufc_provide_for_parts(const cufc_launch *launch, cufc_workspace *workspace);

// The bytes of shared memory that each thread's tiles take in this launch (shared.c).
int64_t cufc_tile_bytes(const cufc_launch *launch);
// Gives tiles, or copies of updated arrays, their shared memory once the block is chosen.
void cufc_share_memory(cufc_launch *launch, int64_t iterations);

// Returns whether the launch is to send any array to the host (returns.c).
bool cufc_arrange_returns(const cufc_launch *launch, bool has_few_blocks);

#endif
