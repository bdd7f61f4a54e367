// How the translator has mapped a directive loop, and what the runtime adds for one launch.
// NVRTC reads this file, so it includes nothing.
#ifndef CUFC_MAPPING_H
#define CUFC_MAPPING_H

// Which iterations the threads of a block take.
typedef enum {
    CUFC_ORDER_BOXES,   // a box of the first three axes, within which stencils share their loads
    CUFC_ORDER_FLAT,    // neighbours in the serial order, whatever the extents
    CUFC_ORDER_CROSSED, // small tiles of the first two axes, both of which run along memory
    CUFC_ORDER_TEAMS,   // one for each team
} cufc_order;

// How many lanes a team may have, given where its private arrays lie.
typedef enum { CUFC_TEAM_ANY_WIDTH, CUFC_TEAM_WITHIN_WARP, CUFC_TEAM_WHOLE_WARP } cufc_team_width;

enum {
    CUFC_FEWEST_STAGED_TRIPS = 12,
    CUFC_VALUES_FOR_LANE = 8,   // that it combines at each step of gathering a team's parts
    CUFC_BLOCKED_THREADS = 128, // in a block whose threads take blocks of points
    CUFC_PANEL_THREADS = 16,    // on each side of a block that shares panels...
    CUFC_PANEL_POINTS = 4,      // ...and the points of each
};

// Divides numbers that have their top bit clear, by multiplying.
typedef struct {
    unsigned long long value, multiplier;
    unsigned shift;
} cufc_divisor;

// Where a block keeps its copy of an array, in the dynamic shared memory.
typedef struct {
    unsigned start, cells; // in bytes and in elements; later elements are updated in place
} cufc_copy_place;

typedef struct {
    unsigned *arrivals; // counts the parts of teams, and is zero between launches
    char *totals;       // of those parts, in cells of CUFC_PARTIAL_BYTES
    unsigned stages;    // whether there is shared memory for tiles or panels
    unsigned replicas;  // of each cell of a copy: a power of two
} cufc_mapping_plan;

// A small array that the block which finishes last copies to pinned memory, unless it has no words.
typedef struct {
    const void *from;
    void *to;
    unsigned words;
} cufc_return;

// An array that the loop only updates atomically.
typedef struct {
    const void *address;
    long long elements; // -1 for the rest of its allocation
    int element_bytes;  // 0 where the threads keep their totals in registers
    int is_native;      // shared memory has an atomic instruction for the update
} cufc_updated_array;

typedef struct cufc_mapping {
    cufc_order order;
    // Of the inner loop that a team divides or that tiles stage, in one iteration and in all; or
    // -1.
    long long trips, all_trips;

    cufc_team_width team_width;
    int lanes_run_along; // memory; otherwise the iterations do
    int part_cells; // for the totals of each part of a team, and one more; 0 if it has no parts

    int across, down; // the block of points that a thread may take on the first two axes, or 0
    int tile_bytes;   // for each thread
    int panel_bytes;  // for each block

    int has_inner_loops;
    int updated_count, other_count;
    const cufc_updated_array *updated;
    const void *const *others; // addresses through which those arrays might be read too

    // These lie among the kernel's arguments, and are filled in by the runtime.
    cufc_mapping_plan *plan;
    cufc_divisor *divisors;  // one for each axis but the last
    cufc_copy_place *copies; // one for each updated array
    cufc_return *returns;
    int return_count;
} cufc_mapping;

#endif
