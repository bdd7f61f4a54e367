// What the runtime decides for one launch and hands to the kernel among its arguments.
// NVRTC reads this file, so it includes nothing.
#ifndef CUFC_PLAN_H
#define CUFC_PLAN_H

// One mapped loop of a directive.
typedef struct {
    long long first, step;
    unsigned long long count;
} cufc_axis;

// How the iterations of a directive loop are dealt out. A tile is what one block does at a time.
typedef struct {
    unsigned long long tile_count; // the product of `tiles`
    unsigned long long tiles[3];
    unsigned long long third_axis_tiles; // `tiles[2]` also counts the axes beyond the third
    unsigned long long units;            // to be dealt out, in any order but that of boxes
    unsigned origin[3]; // this launch's first tile, when one grid cannot cover them all
    unsigned work;      // iterations for each thread in a tile
    unsigned backwards; // the grid takes its tiles from the far end
    char *partials;     // cells of CUFC_PARTIAL_BYTES, for each reduction and block
    char *results;      // cells for each reduction, which the host can read
    unsigned *finished; // counts blocks, and is zero between launches
} cufc_loop_plan;

enum { CUFC_PARTIAL_BYTES = 16, CUFC_LOOP_BLOCK = 256 };

typedef enum {
    CUFC_PLACE_AUTO,
    CUFC_PLACE_FIXED,
    CUFC_PLACE_SHARED,
    CUFC_PLACE_POOL,
} cufc_placement;

// The instances of a recursive procedure's array follow a header that counts their elements.
enum { CUFC_STACK_HEADER_BYTES = 16 };

// A recursion's share of a thread's stack: see recursion.cuh. The margin is for the frames that
// overhang the window, and for the heap's own.
enum {
    CUFC_STACK_KEPT_BYTES = 6 * 1024,
    CUFC_STACK_WINDOW_BYTES = 4 * 1024,
    CUFC_STACK_MARGIN_BYTES = 6 * 1024,
};

// Where one scratch array lies in its warp's share of the pool or of shared memory.
typedef struct {
    long long start, lane_bytes; // lane k's first element is at start + k * lane_bytes
    long long capacity;          // in elements
    int placement;
    int position; // in the kernel's table of arrays
} cufc_scratch_place;

// Written by a thread whose array passes its bound, just before it fails the launch.
typedef struct {
    const struct cufc_kernel *kernel;
    long long elements, capacity;
    int position;
    int claimed, complete;
} cufc_overflow;

// The pool has a slot for each block that can run at once. With more blocks than slots, each
// block takes a free slot when it starts and gives it back when its last thread ends.
typedef struct {
    char *pool;
    unsigned *slot_taken; // null when every block has a slot of its own
    long long slot_bytes, pool_warp_bytes;
    unsigned slots, slots_per_processor;
    unsigned shared_start, shared_warp_bytes;
    const struct cufc_kernel *kernel;
    cufc_overflow *overflow;
} cufc_scratch_frame;

#endif
