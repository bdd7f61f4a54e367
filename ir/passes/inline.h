// Inlining, for the passes that need a procedure's statements among its caller's.
#ifndef CUFC_IR_PASSES_INLINE_H
#define CUFC_IR_PASSES_INLINE_H

#include "ir/ir.h"

typedef struct {
    bool (*chooses)(const IrExpr *call);
    bool enters_parallel_loops;
    bool allows_gotos; // for a `return` that no branch can stand for; else such a callee is left
} IrInlining;

// Inlines the chosen calls, and those within them, but no procedure that recurses, declares shared
// memory or would make the function too long. It needs the callees' facts, and outdates the
// function's. Returns whether it changed anything.
bool ir_inline_calls(IrFunction *function, IrInlining how);

// Turns the IR_RETURNs or IR_CONTINUEs that end the statements early into branches. A value that is
// returned goes to `result`. On failure the statements are spoilt.
bool ir_remove_jumps(IrStmtList *list, IrStmtKind jump, IrExpr *result);

#endif
