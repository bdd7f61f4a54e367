// What a batch's kernel for tiles takes. A block runs some of the batch's loops on one tile, a
// point for each thread, with barriers between them: see launch/batches/tiles.c.
//
// The loops keep their order in the batch, and each has a fixed place for its arguments. So those
// stay in the constant bank, and the kernel needs few more registers than its loops do.
#ifndef CUFC_TILED_PASS_H
#define CUFC_TILED_PASS_H

#include "cufc/batch.h"

enum { CUFC_TILE_AXES = 3, CUFC_TILE_INPUTS = 8, CUFC_TILE_BYTES = 4096 };

// An array that the first loop does not read, and that no loop writes.
typedef struct {
    long long origin;    // its address at the pass's first point
    long long low, high; // round what is read of it
    long long strides[CUFC_TILE_AXES];
} cufc_tile_input;

// The loops' places follow it.
typedef struct {
    unsigned backwards;
    unsigned loops;   // a bit for each that runs
    unsigned tile[2]; // the points that no other block has; the rest of its threads are for halos
    unsigned input_count;
    cufc_tile_input inputs[CUFC_TILE_INPUTS];
} cufc_tiled_pass;

// Its arguments follow it.
typedef struct __attribute__((aligned(CUFC_BATCH_ALIGNMENT))) {
    cufc_axis_record axes[CUFC_TILE_AXES];
    unsigned reach[2]; // the tile and its halo
} cufc_tiled_loop;

#endif
