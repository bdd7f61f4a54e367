// Updates: atomic operations whose outcome nothing looks at, and which may therefore be regrouped.
// Reductions into arrays are such by the time that a loop is a kernel.
#ifndef CUFC_IR_PASSES_MAPPING_UPDATES_H
#define CUFC_IR_PASSES_MAPPING_UPDATES_H

#include "ir/passes/mapping/mapping.h"

// If all accesses to an input's memory are updates by one operation, that; else REDUCE_NONE. Each
// of them is then a statement of its own. Needs the kernel's liveness.
ReductionKind ir_common_operation(const IrEffects *effects, const IrAccessGroup *group);
// The same as an operator by which a scalar can gather the terms, or IR_OP_NONE.
IrOperator ir_gathering_operator(const IrEffects *effects, const IrAccessGroup *group);

typedef struct {
    IrExpr *address, *term;
} IrUpdate;

// Of such a statement.
IrUpdate ir_atomic_update(const IrStmt *statement);
// Without temporaries.
IrExpr *ir_address_updated(const IrEffects *effects, const IrAccess *update);
// That, if all the group's updates have the same expression for it; else NULL.
IrExpr *ir_common_address(const IrEffects *effects, const IrAccessGroup *group);
// Whether it is the same throughout the statements, whatever they store there.
bool ir_is_fixed_address(const IrEffects *effects, IrExpr *address);

// The different addresses of the group's updates, if they are all fixed and few; else nothing.
enum { IR_MOST_TOTALS = 32 };
IrExprList ir_fixed_addresses(const IrEffects *effects, const IrAccessGroup *group);

#endif
