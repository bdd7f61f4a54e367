// Loops that are held back, and the passes and stages in which they are launched: see cufc/batch.h.
#ifndef CUFC_LAUNCH_BATCHES_BATCHES_H
#define CUFC_LAUNCH_BATCHES_BATCHES_H

#include "launch/launch.h"

#include <cufc/batch.h>
#include <cufc/hold.h>

enum {
    CUFC_AXES = CUFC_BATCH_AXES,
    CUFC_MOST_SPANS = 4,     // of one access; the translator keeps to this
    CUFC_MOST_ACCESSES = 48, // of one loop; likewise
    CUFC_MOST_HELD = 128,
    CUFC_WIDEST_HALO = 4,
};

typedef struct {
    int64_t stride, count;
} cufc_span_of_places;

// The bytes that one reference of a loop reaches.
typedef struct {
    int64_t low, high; // addresses round them all
    bool writes, is_unknown;
    int span_count;
    int64_t origin, bytes;      // in the first iteration
    int64_t strides[CUFC_AXES]; // from one iteration to the next
    cufc_span_of_places spans[CUFC_MOST_SPANS];
} cufc_access;

typedef struct cufc_pass cufc_pass;

typedef struct cufc_held_loop {
    const cufc_holdable *code;
    void *arguments;
    const cufc_access *accesses;
    int access_count;
    bool is_kernel;
    int64_t low, high, written_low, written_high; // round its accesses, and round those that write
    int64_t counts[CUFC_AXES];                    // 1 beyond its depth
    int64_t starts[CUFC_AXES];                    // its first iteration's point in its pass
    int halo[CUFC_AXES];       // in a pass of tiles, the points beyond each tile that it runs too
    int32_t grid[3], block[3]; // the user's, for a launch of its own
    cufc_loop_bounds bounds[CUFC_AXES];
    cufc_pass *pass;
    struct cufc_held_loop *next; // in its pass
} cufc_held_loop;

struct cufc_pass {
    cufc_held_loop *first, *last;
    int stage;
    bool is_tiled; // else each thread runs all the loops at its own points
    int64_t starts[CUFC_AXES], ends[CUFC_AXES]; // round its loops
};

static inline int64_t cufc_points_of(const cufc_pass *pass)
{
    int64_t points = 1;
    for (int axis = 0; axis < CUFC_AXES; axis++)
        points *= pass->ends[axis] - pass->starts[axis];
    return points;
}

// ---- Comparing footprints (conflicts.c) ----

typedef struct {
    const cufc_held_loop *loop;
    const cufc_access *access;
} cufc_side;

// Whether one may write what the other reads or writes.
bool cufc_accesses_conflict(cufc_side one, cufc_side other);
bool cufc_loops_conflict(const cufc_held_loop *one, const cufc_held_loop *other);
// Whether that may happen between different points of a pass that holds both, at their `starts`.
bool cufc_points_conflict(const cufc_held_loop *one, const cufc_held_loop *other);

// ---- Tiles (tiles.c) ----

// Whether the loop can follow those of the pass in tiles. If so, sets all their starts and halos,
// and the ends of the pass.
bool cufc_tile_with(cufc_pass *pass, cufc_held_loop *added);

// ---- Launching (cuda/, cpu/stand_in.c) ----

// The passes are in the order of their stages.
void cufc_launch_passes(cufc_pass *const *passes, int count, cudaStream_t stream);

// Returns false if the pass's loops had better go without tiles after all, or must.
bool cufc_launch_tiles(const cufc_pass *pass, cudaStream_t stream, bool insists);

// For the GPU's two kinds of batch kernel.
void cufc_start_batch(const cufc_launch *launch, const cufc_held_loop *first);
cufc_axis_record cufc_axis_in_pass(const cufc_held_loop *loop, int axis);

// ---- The queue (queue.c) ----

// Takes over the release of a region's buffer if small loops are held, which may need it.
bool cufc_hold_release(void *buffer, cudaStream_t stream);

// The configuration with which its plan would have launched it.
cufc_config cufc_config_of(const cufc_held_loop *loop, cudaStream_t stream);
void cufc_launch_alone(const cufc_held_loop *loop, cudaStream_t stream);

#endif
