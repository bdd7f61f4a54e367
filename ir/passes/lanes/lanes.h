// Lets several threads, the lanes, share an item whose arrays outgrow one thread.
//
// The item's arrays exist once, in shared memory. Every lane has its own copy of the scalars and
// follows the same path. The passes only mark statements and add barriers, all of which mean
// nothing to a kernel that is compiled for one lane; the runtime chooses the number at each launch.
#ifndef CUFC_IR_PASSES_LANES_LANES_H
#define CUFC_IR_PASSES_LANES_LANES_H

#include "ir/analysis/effects.h"

// Prepares each kernel that has large arrays and independent loops over them (kernels.c). It only
// divides whole trips that are proved independent, so no element's operations change.
void ir_plan_lanes(IrUnit *unit);

// Marks how the lanes share each statement, and adds their barriers (plan.c). Returns why they
// cannot, which spoils the kernel. With `repeats`, a thread may go on to another item.
IrFault ir_share_item(IrFunction *kernel, bool is_forced, bool repeats);

// Whether each lane has its own copy of the variable, or of the memory.
bool ir_lanes_have_copies(const IrVariable *variable);
bool ir_is_in_each_lane(const IrAccess *access);

// NULL if the counted loop's trips may run in any order. Needs liveness.
const char *ir_obstacle_to_dividing(const IrStmt *given);

// Marks the loops whose stores can wait for a strip of trips (strips.c).
void ir_find_strips(IrFunction *kernel);

// Puts a barrier between any two accesses by different lanes that conflict (barriers.c).
void ir_place_barriers(IrFunction *kernel, bool repeats);
bool ir_is_lanes_barrier(const IrStmt *statement);
// A construct after which some items would come to other barriers than the rest, or NULL
// (uniformity.c).
const IrStmt *ir_find_divergence(const IrFunction *kernel);

#endif
