// The parts of the pass that lets neighbouring loops share a launch.
#ifndef CUFC_IR_PASSES_LAUNCHES_LAUNCHES_H
#define CUFC_IR_PASSES_LAUNCHES_LAUNCHES_H

#include "ir/analysis/effects.h"
#include "ir/launching.h"

// The statement with which the host tells the runtime what memory a loop will access, given these
// arguments for its parameters; NULL if the host cannot work that out (footprints.c).
IrStmt *ir_describe_footprint(const IrFunction *loop, IrExprList arguments, Location at);
// The same for a kernel that was read as a loop. It also tells which of the grid's threads access
// anything.
IrStmt *ir_describe_grid_footprint(const IrFunction *loop);

// Of one iteration (iterations.c).
IrEffects *ir_effects_with_prologue(const IrFunction *loop);
// Whether it is to a variable that no other thread can reach, or change.
bool ir_is_threads_own(const IrAccess *access);
// The part of `construct` that leads to the context's statement, or NULL.
const IrStmtList *ir_branch_to(const IrStmt *construct, const IrContext *context);
// Whether an iteration may run twice, even at the same time, unless its reads meet its writes.
bool ir_is_repeatable(const IrFunction *loop);
// Whether it reads several elements of some array.
bool ir_has_stencil(const IrFunction *kernel);

// A loop that does the kernel's work, with an index from 0 for each axis of its grid; or NULL. It
// has no facts, and is no part of the unit (grids.c).
IrFunction *ir_read_as_loop(const IrFunction *kernel);

// Whether the loop is simple enough for a batch's kernel (batches.c).
bool ir_is_batchable(const IrFunction *kernel);
// These make batches: of such loops of the plans, and of the unit's own kernels.
void ir_batch_plans(IrUnit *unit, IrFunctionList plans);
void ir_batch_kernels(IrUnit *unit);
// Once those are complete, fills in their `tiled`.
void ir_choose_tiled_loops(IrUnit *unit);

#endif
