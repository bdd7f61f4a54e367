// Copies and rewrites IR. Expressions are shared, so they are never changed in place.
#ifndef CUFC_IR_REWRITE_H
#define CUFC_IR_REWRITE_H

#include "ir/ir.h"

typedef struct IrRewriter IrRewriter;
struct IrRewriter {
    GHashTable *variables; // each IrVariable's replacement; may be NULL
    // Sees every other node that is evaluated, parents first, and with `sees_places` also those
    // that only name memory. Returns its replacement, or NULL to go on into its operands. May be
    // NULL.
    IrExpr *(*replace)(IrRewriter *rewriter, IrExpr *expr);
    void *context;
    bool sees_places;
};

// Accepts NULL. Returns `expr` itself if nothing in it changes.
IrExpr *ir_rewritten(IrRewriter *rewriter, IrExpr *expr);
// For a place that is not read: only what locates it is evaluated.
IrExpr *ir_rewritten_place(IrRewriter *rewriter, IrExpr *place);

// Changes the statements, and the variables that they declare, in place.
void ir_rewrite_statements(IrRewriter *rewriter, IrStmtList list);
// Likewise, but not the statements within it.
void ir_rewrite_own(IrRewriter *rewriter, IrStmt *statement);

// A scalar with facts of its own, which are empty.
IrVariable *ir_new_local(const char *name, Location at, const IrType *type);
// A copy that shares the original's facts.
IrVariable *ir_copy_variable(const IrVariable *variable);

// Rewritten copies, which declare variables of their own. The rewriter must have a table.
IrStmtList ir_copy_statements(IrRewriter *rewriter, IrStmtList list);
// Like ir_copy_statements(), with labels of their own. `rewriter` may be NULL, or lack a table.
IrStmtList ir_fresh_copy(const IrRewriter *rewriter, IrStmtList list);
// With `value` in place of each read of the variable.
IrExpr *ir_with_value(IrExpr *expr, const IrVariable *variable, IrExpr *value);
// Likewise, in an ir_fresh_copy().
IrStmtList ir_copy_with_value(IrStmtList list, const IrVariable *variable, IrExpr *value);

// For a rewriter whose context is two expressions: the second takes the place of the first.
IrExpr *ir_exchanged(IrRewriter *rewriter, IrExpr *expr);

// A procedure with no symbol, and with parameters and variables of its own.
IrFunction *ir_copy_procedure(const IrFunction *procedure);

#endif
