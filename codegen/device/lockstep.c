// Finds where the CPU back end must be told to keep a warp's threads together, as a GPU does.
#include "codegen/device/printer.h"

#include "ir/build.h"

// Old programs let one thread set a shared scalar that its warp has just read or is about to read,
// with neither a barrier nor `volatile`. That works on a GPU, where the warp runs in step. On the
// CPU it works if the other threads get a turn before and after.

static bool tests_equality(const IrStmt *statement)
{
    IrExprList parts = ir_all_own_expressions(statement);
    VEC_EACH (part, parts)
        if ((*part)->kind == IR_BINARY && (*part)->op == IR_OP_EQUAL)
            return true;
    return false;
}

static bool sets_shared_scalar(const IrExpr *expr)
{
    const IrVariable *target =
        expr->kind == IR_ASSIGN ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
    return target && target->storage == IR_SHARED;
}

bool cuda_needs_lockstep(const IrStmt *statement)
{
    if (statement->kind != IR_IF || !tests_equality(statement))
        return false;
    IrStmtList inside = {0};
    ir_flatten_statements(statement->body, &inside);
    bool sets = false;
    VEC_EACH (each, inside) {
        IrExprList parts = ir_all_own_expressions(*each);
        VEC_EACH (part, parts) {
            if ((*part)->kind == IR_LIBRARY_CALL &&
                g_str_has_prefix((*part)->text, "cufc_barrier_"))
                return false;
            sets |= sets_shared_scalar(*part);
        }
    }
    return sets;
}

// A warp operation without a mask involves the lanes that reach it together, so lanes that took
// different ways through one such statement must meet before the next.

static bool is_warp_operation(const IrExpr *expr)
{
    if (expr->kind == IR_CALL)
        return expr->function->facts->effects & IR_EFFECT_WARP;
    return expr->kind == IR_LIBRARY_CALL && g_str_has_prefix(expr->text, "cufc_warp_") &&
           !g_str_has_suffix(expr->text, "_sync");
}

static bool has_warp_operation(const IrStmt *statement)
{
    IrExprList parts = ir_all_own_expressions(statement);
    VEC_EACH (part, parts)
        if (is_warp_operation(*part))
            return true;
    return false;
}

static bool is_jump(const IrStmt *statement)
{
    return statement->kind == IR_CONTINUE || statement->kind == IR_GOTO;
}

static bool contains(const IrStmt *statement, bool (*test)(const IrStmt *))
{
    IrStmtList inside = {0};
    ir_flatten_statements(statement->body, &inside);
    ir_flatten_statements(statement->otherwise, &inside);
    VEC_EACH (each, inside)
        if (test(*each))
            return true;
    return test(statement);
}

bool cuda_diverges(const Printer *printer, const IrStmt *statement)
{
    return printer->function->facts->effects & IR_EFFECT_WARP &&
           (statement->kind == IR_IF || statement->kind == IR_SWITCH || ir_is_loop(statement)) &&
           contains(statement, has_warp_operation);
}

bool cuda_iteration_diverges(const Printer *printer, const IrStmt *loop)
{
    return cuda_diverges(printer, loop) && contains(loop, is_jump);
}
