// How the iterations of a directive loop's kernel are given to threads. The passes that decide it
// are in passes/mapping/; the runtime completes it from the bounds of each launch.
#ifndef CUFC_IR_MAPPING_H
#define CUFC_IR_MAPPING_H

#include "ir/ir.h"

// As cufc_order, in runtime/include/cufc/mapping.h.
typedef enum { IR_IN_BOXES, IR_FLAT, IR_CROSSED, IR_IN_TEAMS } IrThreadOrder;

// How many lanes a team may have, given where its private arrays lie.
typedef enum { IR_TEAM_ANY_WIDTH, IR_TEAM_WITHIN_WARP, IR_TEAM_WHOLE_WARP } IrTeamWidth;

// What the runtime needs to choose how many threads share an iteration.
typedef struct {
    IrTeamWidth width;
    bool coalesces; // neighbouring lanes take neighbouring elements, where iterations would not
    bool has_parts; // it may be spread over several blocks...
    int totals;     // ...each of which gathers this many
} IrTeam;

// An array that the loop only updates, of which each block keeps a copy.
typedef struct {
    IrVariable *input; // its address
    const IrType *element;
    IrExpr *elements; // from the parameters; NULL if unknown
    ReductionKind operation;
    const char *updater; // what the body calls in place of the atomic operation
    // If all iterations update the same few elements, their addresses. Each thread then keeps its
    // totals in registers, and there is no copy.
    IrExprList totals;
} IrBlockCopy;

struct IrMapping {
    IrThreadOrder order;
    int swapped_level; // the mapped loop that has changed places with the innermost, or 0
    int second_level;  // and then with the second, or 0
    int work;          // iterations that a thread does at a time

    int across, down;  // the block of them that it does instead in a large launch, or 0
    int panel_bytes;   // of shared memory, through which such threads share a product's factors
    IrStmtList jammed; // the body for all of those together, or nothing
    bool reads_before_storing; // no iteration can read what it has stored in device memory

    IrTeam *team;   // NULL where one thread runs each iteration
    int tile_bytes; // of shared memory, for each thread
    // Of the first loop that a team divides or that tiles stage, in one iteration and in all of
    // them. They are made of the parameters, or NULL.
    IrExpr *trips, *all_trips;

    VEC(IrBlockCopy) copies;
    IrVariableList others; // addresses that the launch must find to lie outside those arrays
    bool has_inner_loops;
    IrVariableList returned; // addresses of arrays that the last block may copy to the host
};

// Made on first use, with one iteration for each thread.
IrMapping *ir_mapping_of(const IrFunction *loop);

// Whether the kernel relies on the shape or the shared memory of a launch that is its alone.
bool ir_needs_own_launch(const IrFunction *loop);

#endif
