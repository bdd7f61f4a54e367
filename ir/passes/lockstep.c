// Finds where the CPU back end must be told to keep a warp's threads together, as a GPU does.
//
// Old programs let one thread set a shared scalar that its warp has just read or is about to read,
// with neither a barrier nor `volatile`. That works on a GPU, where the warp runs in step. On the
// CPU it works if the other threads get a turn before and after.
//
// A warp operation without a mask involves the lanes that reach it together, so lanes that took
// different ways through one such statement must meet before the next.
#include "ir/facts.h"

enum { EQUALITY = 1, SHARED_STORE = 2, BARRIER = 4, WARP_OPERATION = 8, JUMP = 16 };

static unsigned own_contents(const IrStmt *statement)
{
    unsigned found = statement->kind == IR_CONTINUE || statement->kind == IR_GOTO ? JUMP : 0;
    IrExprList parts = ir_all_own_expressions(statement);
    VEC_EACH (part, parts) {
        const IrExpr *expr = *part;
        const char *called = expr->kind == IR_LIBRARY_CALL ? expr->text : "";
        const IrVariable *target =
            expr->kind == IR_ASSIGN ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
        if (expr->kind == IR_BINARY && expr->op == IR_OP_EQUAL)
            found |= EQUALITY;
        if (target && target->storage == IR_SHARED)
            found |= SHARED_STORE;
        if (g_str_has_prefix(called, "cufc_barrier_"))
            found |= BARRIER;
        if ((g_str_has_prefix(called, "cufc_warp_") && !g_str_has_suffix(called, "_sync")) ||
            (expr->kind == IR_CALL && (expr->function->facts->effects & IR_EFFECT_WARP)))
            found |= WARP_OPERATION;
    }
    return found;
}

// Returns what the statements contain. An `else if` is part of its `if`, and has no turn of its
// own.
static unsigned mark(IrStmtList list, bool is_else)
{
    unsigned all = 0;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        unsigned own = own_contents(statement), in_body = mark(statement->body, false);
        unsigned found = own | in_body | mark(statement->otherwise, true);
        all |= found;
        bool branches =
            statement->kind == IR_IF || statement->kind == IR_SWITCH || ir_is_loop(statement);
        statement->diverges = branches && (found & WARP_OPERATION);
        statement->iteration_diverges =
            ir_is_loop(statement) && statement->diverges && (found & JUMP);
        statement->in_lockstep = statement->kind == IR_IF && !(is_else && list.count == 1) &&
                                 (own & EQUALITY) &&
                                 (in_body & (SHARED_STORE | BARRIER)) == SHARED_STORE;
        if (statement->in_lockstep) {
            IrStmtList inside = {0};
            ir_flatten_statements(statement->body, &inside);
            ir_flatten_statements(statement->otherwise, &inside);
            VEC_EACH (inner, inside)
                (*inner)->in_lockstep = false;
        }
    }
    return all;
}

void ir_find_lockstep(IrFunction *function)
{
    mark(function->body, false);
}
