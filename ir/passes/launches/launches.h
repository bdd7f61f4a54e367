// The parts of the pass that lets neighbouring loops share a launch.
#ifndef CUFC_IR_PASSES_LAUNCHES_LAUNCHES_H
#define CUFC_IR_PASSES_LAUNCHES_LAUNCHES_H

#include "ir/launching.h"

// The statement with which a plan tells the runtime what memory a launch will access; NULL if the
// host cannot work that out (footprints.c).
IrStmt *ir_describe_footprint(const IrStmt *launch);

// Whether the loop is simple enough for a batch's kernel (batches.c).
bool ir_is_batchable(const IrFunction *kernel);
// Makes batches of such loops of the plans, and returns whether there were any.
bool ir_batch_plans(IrUnit *unit, IrFunctionList plans);

#endif
