// Lets several threads, the lanes, share an item whose arrays outgrow one thread.
//
// The item's arrays exist once, in shared memory. Every lane has its own copy of the scalars and
// follows the same path. The passes only mark statements and add meetings, all of which mean
// nothing to a kernel that is compiled for one lane; the runtime chooses the number at each launch.
#ifndef CUFC_IR_PASSES_LANES_LANES_H
#define CUFC_IR_PASSES_LANES_LANES_H

#include "ir/analysis/effects.h"

// Prepares each kernel that has large arrays and independent loops over them (plan.c). It only
// deals out whole trips that are proved independent, so no element's operations change.
void ir_plan_lanes(IrUnit *unit);

// Whether each lane has its own copy of the memory.
bool ir_is_in_each_lane(const IrAccess *access);

// NULL if the counted loop's trips may run in any order. Needs liveness.
const char *ir_obstacle_to_dividing(const IrStmt *given);

// Marks the loops whose stores can wait for a strip of trips (strips.c).
void ir_find_strips(IrFunction *kernel);

// Makes the lanes meet between any two accesses by different lanes that conflict (meetings.c).
// With `repeats`, a thread may go on to another item.
void ir_place_meetings(IrFunction *kernel, bool repeats);
bool ir_is_meeting(const IrStmt *statement);
// A construct after which some items would come to other meetings than the rest, or NULL
// (uniformity.c).
const IrStmt *ir_find_parting(const IrFunction *kernel);

#endif
