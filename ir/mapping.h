// How the iterations of a directive loop's kernel are given to threads. The passes that decide it
// are in passes/mapping/; the runtime completes it from the bounds of each launch.
#ifndef CUFC_IR_MAPPING_H
#define CUFC_IR_MAPPING_H

#include "ir/ir.h"

// How many lanes a team may have, given where its private arrays lie.
typedef enum { IR_TEAM_ANY_WIDTH, IR_TEAM_WITHIN_WARP, IR_TEAM_WHOLE_WARP } IrTeamWidth;

// What the runtime needs to choose how many threads share an iteration.
typedef struct {
    IrTeamWidth width;
    bool coalesces; // neighbouring lanes take neighbouring elements, where iterations would not
    IrExpr *trips;  // of the first loop that the lanes divide, from the parameters; or NULL
} IrTeam;

struct IrMapping {
    IrTeam *team;      // NULL where one thread runs each iteration
    int swapped_level; // the mapped loop that has changed places with the innermost, or 0
    int work;          // iterations that a thread does at a time
};

// Made on first use, with one iteration for each thread.
IrMapping *ir_mapping_of(const IrFunction *loop);

// Whether the kernel relies on the shape or the shared memory of a launch that is its alone.
bool ir_needs_own_launch(const IrFunction *loop);

#endif
