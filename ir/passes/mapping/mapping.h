// The passes that map a directive loop's kernel by its accesses, in order. None changes a grid that
// the user gave.
#ifndef CUFC_IR_PASSES_MAPPING_MAPPING_H
#define CUFC_IR_PASSES_MAPPING_MAPPING_H

#include "ir/mapping.h"
#include "ir/passes/regions/regions.h"

// Lets several threads share an iteration, where that pays (team_choice.c).
void ir_form_teams(IrUnit *unit);

// Puts first the mapped loop that runs along memory (loop_order.c).
void ir_order_loops(IrFunction *loop);

// Chooses the work per thread (loop_shape.c).
void ir_shape_loop(IrFunction *loop);

#endif
