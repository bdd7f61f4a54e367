// What lets launches share a kernel, overlap, or follow one another through the cache.
#ifndef CUFC_IR_LAUNCHING_H
#define CUFC_IR_LAUNCHING_H

#include "ir/facts.h"

// ---- The order of blocks (analysis/block_order.c) ----

// Whether the next kernel may take its place on the card while this one still runs.
bool ir_lets_next_start(const IrFunction *kernel);
// Whether its blocks may be numbered from the far end of the grid.
bool ir_may_run_backwards(const IrFunction *kernel);

#endif
