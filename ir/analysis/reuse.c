// Finds the scratch arrays that a thread works over again and again, as a sort does: those that an
// inner loop uses without touching other memory, in a nest deeper than their rank. Their time goes
// on scratch alone, so shared memory suits them even where it leaves few threads running.
#include "ir/facts.h"

// The arrays that the loop's elements lie in, or none if any element lies elsewhere.
static uint64_t arrays_used_alone(const IrStmt *loop, int depth)
{
    IrStmtList all = {0};
    ir_flatten_statements(loop->body, &all);
    uint64_t arrays = 0;
    VEC_EACH (statement, all) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (expr, own) {
            if ((*expr)->kind != IR_ELEMENT && (*expr)->kind != IR_SUBSCRIPT)
                continue;
            const IrVariable *view = ir_plain_variable(ir_operand(*expr, 0));
            if (!view || !view->facts->reaches)
                return 0;
            arrays |= depth > MAX(view->rank, 1) ? view->facts->reaches : 0;
        }
    }
    return arrays;
}

static uint64_t busy_arrays(IrStmtList list, int depth)
{
    uint64_t arrays = 0;
    VEC_EACH (statement, list) {
        int inside = depth + ir_is_loop(*statement);
        if (inside > depth && inside > 1)
            arrays |= arrays_used_alone(*statement, inside);
        arrays |=
            busy_arrays((*statement)->body, inside) | busy_arrays((*statement)->otherwise, inside);
    }
    return arrays;
}

void ir_find_reuse(IrUnit *unit)
{
    uint64_t busy = 0;
    VEC_EACH (function, unit->facts->functions)
        busy |= unit->facts->scratch.count ? busy_arrays((*function)->body, 0) : 0;
    VEC_EACH (scratch, unit->facts->scratch)
        (*scratch)->is_busy = busy & ir_scratch_bit(*scratch);
}
