// nvcc expands a mathematical function or a division into branches before it looks for invariants,
// and so leaves them in their loops. This evaluates such a value once, before the outermost loop
// that does not change it. Only what the first trip was sure to evaluate moves, so no result
// changes.
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"

enum { MOST_HOISTED = 12 }; // from one loop, since each holds registers

typedef struct {
    IrStmtList body;
    const IrVariable *index; // NULL for the iterations of a launch, whose memory is not read early
    const IrFunction *function;
    const IrEffects *effects; // found when they are first needed
    IrExpr *guard;            // under which the statement in hand runs on the first trip
    IrStmtList hoisted;
    IrExprList values, guards;
} Hoisting;

typedef struct {
    bool reads_data, reads_memory;
} Reads;

static Reads reads_of(IrExpr *expr)
{
    Reads reads = {0};
    const IrExprList parts = ir_all_own_expressions(&(IrStmt){IR_EVALUATE, .value = expr});
    VEC_EACH (part, parts) {
        const IrVariable *variable = ir_plain_variable(*part);
        reads.reads_data |= variable != NULL || (*part)->kind == IR_CALL;
        reads.reads_memory |=
            variable ? variable->by_reference
                     : (*part)->kind == IR_CALL || (*part)->op == IR_OP_REMAINDER ||
                           ((*part)->op == IR_OP_DIVIDE && ir_is_integer((*part)->type)) ||
                           (ir_is_place(*part) && !ir_enclosing_scalar(*part));
    }
    return reads;
}

static bool is_invariant(Hoisting *hoisting, IrExpr *expr)
{
    if (!hoisting->effects) {
        IrEffects *effects =
            hoisting->index ? ir_effects(hoisting->body) : ir_iteration_effects(hoisting->function);
        g_hash_table_add(effects->declared, hoisting->index ? (void *)hoisting->index : hoisting);
        hoisting->effects = effects;
    }
    // Across a barrier or a fence, other threads may change what the expression reads.
    const unsigned solitary = IR_EFFECT_ATOMIC | IR_EFFECT_OUTPUT | IR_EFFECT_WIDE_ACTUAL;
    return !(hoisting->effects->kinds & ~solitary) && ir_is_invariant(hoisting->effects, expr);
}

static IrExpr *hoisted(IrRewriter *rewriter, IrExpr *expr)
{
    Hoisting *hoisting = rewriter->context;
    if (ir_is_conditional(expr))
        return expr;
    if (!ir_is_costly(expr))
        return NULL;
    const Reads reads = reads_of(expr);
    if (!reads.reads_data || (reads.reads_memory && !hoisting->index) ||
        !is_invariant(hoisting, expr))
        return NULL;
    for (int k = 0; k < hoisting->values.count; k++)
        if (ir_same_expression(hoisting->values.items[k], expr) &&
            hoisting->values.items[k]->type == expr->type &&
            (hoisting->guards.items[k] == hoisting->guard || !reads.reads_memory))
            return ir_use(hoisting->hoisted.items[k]->variable);
    if (hoisting->values.count == MOST_HOISTED)
        return NULL;
    VEC_PUSH(hoisting->values, expr);
    VEC_PUSH(hoisting->guards, hoisting->guard);
    return ir_append_local(&hoisting->hoisted, hoisting->body.items[0]->at, "invariant", expr->type,
                           reads.reads_memory ? choose(hoisting->guard, expr, zero_of(expr->type))
                                              : expr);
}

static bool may_jump(IrStmtList list)
{
    VEC_EACH (statement, list)
        if (((*statement)->kind >= IR_BREAK && (*statement)->kind <= IR_STOP) ||
            may_jump((*statement)->body) || may_jump((*statement)->otherwise))
            return true;
    return false;
}

// Returns false once it has passed a statement that may keep the first trip from going on.
static bool hoist_from(Hoisting *hoisting, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrExpr *outer = hoisting->guard;
        if (statement->kind == IR_EVALUATE || statement->kind == IR_IF ||
            (statement->kind == IR_DECLARE && !statement->variable->rank))
            ir_rewrite_own(&(IrRewriter){.replace = hoisted, .context = hoisting}, statement);
        IrExpr *has_trips = statement->kind == IR_DO ? ir_has_trips(statement) : NULL;
        if (has_trips && (ir_constant(has_trips, NULL) || is_invariant(hoisting, has_trips))) {
            hoisting->guard = both(outer, has_trips);
            hoist_from(hoisting, statement->body);
            hoisting->guard = outer;
        }
        if (statement->kind == IR_BLOCK ? !hoist_from(hoisting, statement->body)
                                        : may_jump((IrStmtList){each, 1, 0}))
            return false;
    }
    return true;
}

static bool hoist_within(const IrFunction *function, IrStmtList list)
{
    bool has_changed = false;
    VEC_EACH (each, list) {
        IrStmt *loop = *each;
        IrExpr *has_trips = loop->kind == IR_DO ? ir_has_trips(loop) : NULL;
        Hoisting hoisting = {loop->body, loop->variable, function, .guard = has_trips};
        if (has_trips)
            hoist_from(&hoisting, loop->body);
        if (hoisting.hoisted.count) {
            info_at(loop->at, "%d invariant value%s computed once, before the loop",
                    hoisting.hoisted.count, hoisting.hoisted.count == 1 ? " is" : "s are");
            VEC_PUSH(hoisting.hoisted, loop);
            *each = ir_block(loop->at, hoisting.hoisted);
            has_changed = true;
        }
        has_changed |= hoist_within(function, loop->body);
        has_changed |= hoist_within(function, loop->otherwise);
    }
    return has_changed;
}

void ir_hoist_invariants(IrUnit *unit)
{
    IrFunctionList changed = {0};
    VEC_EACH (each, unit->facts->functions) {
        IrFunction *function = *each;
        bool has_work = false;
        VEC_EACH (expr, function->facts->expressions)
            has_work = has_work || ir_is_costly(*expr);
        Hoisting launch = {function->body, .function = function, .guard = truth(true)};
        if (has_work && function->kind == IR_LOOP && ir_weight(function->body) <= IR_LIGHT_NODES)
            hoist_from(&launch, function->body);
        ir_append_all(&function->prologue, launch.hoisted);
        if (has_work && (hoist_within(function, function->body) || launch.hoisted.count))
            VEC_PUSH(changed, function);
        arena_release_passing();
    }
    VEC_EACH (function, changed)
        (*function)->facts = NULL;
    if (changed.count)
        ir_find_usage(unit);
}
