// Starts together the loads of a trip that a team divides. Nothing in a team's code can be
// `__restrict__`, since lanes talk through memory, so the compiler would leave each load behind
// the stores before it, and wait for memory once in every statement.
#include "ir/passes/mapping/teams.h"

enum { MOST_LOADS = 12 };

typedef struct {
    const IrEffects *effects; // of the trip
    IrStmtList *out;
    Location at;
    IrExprList places, values;
} Loads;

static IrExpr *loaded_early(IrRewriter *rewriter, IrExpr *expr)
{
    Loads *loads = rewriter->context;
    for (int k = 0; k < loads->places.count; k++)
        if (ir_same_expression(expr, loads->places.items[k]))
            return loads->values.items[k];
    if (expr->kind == IR_CONDITIONAL || expr->op == IR_OP_AND || expr->op == IR_OP_OR)
        return expr;
    if ((expr->kind != IR_ELEMENT && expr->kind != IR_SUBSCRIPT) || expr->type->kind > IR_COMPLEX ||
        loads->places.count == MOST_LOADS || !ir_is_invariant(loads->effects, expr))
        return NULL;
    VEC_PUSH(loads->places, expr);
    VEC_PUSH(loads->values, ir_append_local(loads->out, loads->at, "loaded", expr->type, expr));
    return VEC_LAST(loads->values);
}

// Of statements that reach no recursion.
static bool may_stop(IrStmtList list)
{
    VEC_EACH (statement, list) {
        const IrExprList parts = ir_all_own_expressions(*statement);
        VEC_EACH (part, parts)
            if ((*part)->kind == IR_CALL && may_stop((*part)->function->body))
                return true;
        if ((*statement)->kind == IR_STOP || may_stop((*statement)->body) ||
            may_stop((*statement)->otherwise))
            return true;
    }
    return false;
}

// Returns whether every trip goes on past the statements.
static bool load_within(Loads *loads, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        const IrStmtList alone = {each, 1, 0};
        const IrEffects *own = ir_effects(alone);
        if (own->has_jumps || own->escapes.count || own->kinds || may_stop(alone))
            return false;
        loads->at = statement->at;
        if (statement->kind == IR_EVALUATE)
            ir_rewrite_own(&(IrRewriter){.replace = loaded_early, .context = loads}, statement);
        else if (statement->kind == IR_BLOCK && !load_within(loads, statement->body))
            return false;
    }
    return true;
}

void ir_load_first(IrStmtList trip, IrStmtList *out)
{
    Loads loads = {ir_effects(trip), .out = out};
    int stores = 0;
    VEC_EACH (access, loads.effects->all)
        stores += (*access)->flow.how & IR_WRITES && !ir_is_scalar((*access)->root);
    if (stores > 1)
        load_within(&loads, trip);
}
