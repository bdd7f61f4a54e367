// Finds the inputs that bound a kernel's inner loops, as the extents of an assumed shape do, and
// makes keys of them. Where a launch finds such a loop to be short, the kernel is compiled again
// with those values as constants (runtime/launch/mapping/short_loops.c), which changes no meaning.
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"
#include "base/text.h"

enum {
    MOST_LOOPS = 64,
    MOST_NODES = 2000, // of a kernel that compiles in a moment
    DEEPEST = 12,
    // Blocks that wait for one another may count on the occupancy of the kernel as it was built.
    UNSUITED = IR_EFFECT_RECURSION | IR_EFFECT_EXTERNAL | IR_EFFECT_FENCE | IR_EFFECT_LOCK |
               IR_EFFECT_VOLATILE,
};

// A function as one call reaches it.
typedef struct Visit {
    const struct Visit *caller;
    const IrExpr *call;
    const IrFunction *function;
} Visit;

typedef struct {
    IrUnitFacts *unit;
    IrFunctionFacts *kernel;
    bool has_team;
    int loops, nodes;
} Finder;

static const IrExpr *only_value(const Visit *visit, const IrVariable *local)
{
    if (local->facts->assignments != 1 || local->facts->changed_unseen)
        return NULL;
    VEC_EACH (expr, visit->function->facts->expressions)
        if ((*expr)->kind == IR_ASSIGN && ir_plain_variable(ir_operand(*expr, 0)) == local)
            return (*expr)->op ? NULL : ir_operand(*expr, 1);
    return local->initial;
}

// Lists the inputs that the expression is made of. False if anything else decides it too.
static bool list_inputs(const Visit *visit, const IrExpr *expr, int depth, IrVariableList *inputs)
{
    if (!expr || depth > DEEPEST || !ir_is_integer(expr->type))
        return false;
    if (expr->kind == IR_LOWER || expr->kind == IR_EXTENT)
        return list_inputs(
            visit, ir_declared_bound(ir_operand(expr, 0)->variable, expr->kind, (int)expr->integer),
            depth + 1, inputs);
    if (expr->kind == IR_LIBRARY_CALL) // a lane's share of a loop
        return text_equal(expr->text, "cufc::turns_among") &&
               list_inputs(visit, ir_operand(expr, 0), depth, inputs);
    IrVariable *variable = ir_plain_variable(expr);
    if (!variable) {
        bool holds = expr->kind == IR_INTEGER_LITERAL || expr->kind == IR_CONDITIONAL ||
                     (expr->kind >= IR_CAST && expr->kind <= IR_BINARY);
        for (int k = 0; holds && k < expr->operands.count; k++)
            holds = list_inputs(visit, ir_operand(expr, k), depth, inputs);
        return holds;
    }
    if (variable->storage == IR_INPUT) {
        VEC_PUSH_PASSING(*inputs, variable);
        return !variable->by_reference && !variable->reduction && !variable->is_volatile &&
               !(variable->facts->marks.own & IR_MARK_WRITTEN);
    }
    for (int k = 0; visit->call && k < visit->function->parameters.count; k++)
        if (visit->function->parameters.items[k] == variable)
            return !variable->facts->assignments &&
                   list_inputs(visit->caller, ir_operand(visit->call, k), depth + 1, inputs);
    return list_inputs(visit, only_value(visit, variable), depth + 1, inputs);
}

static IrKey *key_for(Finder *finder, IrVariable *input)
{
    VEC_EACH (key, finder->kernel->keys)
        if (key->input == input)
            return key;
    if (input->facts->key < 0)
        input->facts->key = finder->unit->key_count++;
    VEC_PUSH(finder->kernel->keys, (IrKey){input->facts->key, input, .only_bounds_loops = true});
    return &VEC_LAST(finder->kernel->keys);
}

static IrExpr *as_known(IrRewriter *rewriter, IrExpr *expr)
{
    (void)rewriter;
    const IrVariable *input = ir_plain_variable(expr);
    return input && input->storage == IR_INPUT && input->facts->key >= 0
               ? ir_library_call(text_format("cufc::known<%d>", input->facts->key), expr->type,
                                 IR_LIST(expr))
               : NULL;
}

// Nothing in a team's code is `__restrict__`, so the loads of such a loop stay behind its stores
// however it is unrolled. Constants would only free registers for more warps than the cache serves.
static bool stores_beside_lanes(const Finder *finder, const IrStmt *loop)
{
    const IrEffects *effects = finder->has_team ? ir_loop_effects(loop) : NULL;
    for (int k = 0; effects && k < effects->all.count; k++) {
        const IrAccess *access = effects->all.items[k];
        const IrVariable *root = access->root;
        const bool is_own = root && root->storage == IR_LOCAL && !root->base && !access->pointer;
        if (access->flow.how & IR_WRITES && ir_is_to_array(effects, access) && !is_own)
            return true;
    }
    return false;
}

static void visit_loops(Finder *finder, const Visit *visit)
{
    const IrFunctionFacts *facts = visit->function->facts;
    finder->nodes += facts->expressions.count;
    VEC_EACH (each, facts->statements) {
        IrStmt *loop = *each;
        IrVariableList inputs = {0};
        if (loop->kind != IR_DO || finder->loops == MOST_LOOPS ||
            (loop->step && !list_inputs(visit, loop->step, 0, &inputs)) ||
            !list_inputs(visit, minus(loop->last, loop->first), 0, &inputs) || !inputs.count ||
            stores_beside_lanes(finder, loop))
            continue;
        VEC_EACH (input, inputs)
            key_for(finder, *input)->loops |= UINT64_C(1) << finder->loops;
        finder->loops++;
        if (loop->unrolls_up_to) // nvcc obeys the request before it sees into the variables
            ir_rewrite_own(&(IrRewriter){.replace = as_known}, loop);
    }
    VEC_EACH (expr, facts->expressions)
        if ((*expr)->kind == IR_CALL && finder->nodes <= MOST_NODES)
            visit_loops(finder, &(Visit){visit, *expr, (*expr)->function});
}

void ir_find_short_loops(IrUnit *unit)
{
    VEC_EACH (each, unit->functions) {
        IrFunction *kernel = *each;
        int nodes = kernel->facts->expressions.count;
        VEC_EACH (callee, kernel->facts->reachable)
            nodes += (*callee)->facts->expressions.count;
        if (ir_is_launched(kernel) && ir_has_threads(unit) && nodes <= MOST_NODES &&
            !(kernel->facts->effects & UNSUITED))
            visit_loops(&(Finder){unit->facts, .kernel = kernel->facts,
                                  .has_team = kernel->mapping && kernel->mapping->team},
                        &(Visit){.function = kernel});
        arena_release_passing();
    }
}
