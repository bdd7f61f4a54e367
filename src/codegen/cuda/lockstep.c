// Old programs let one thread set a shared scalar that its warp has just read or is about to read,
// with neither a barrier nor `volatile`. That works on a GPU, where the warp runs in step. On the
// CPU it works if the other threads get a turn before and after.
#include "codegen/cuda/printer.h"

#include "lower/ir_build.h"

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
