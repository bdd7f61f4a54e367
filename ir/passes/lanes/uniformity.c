// Checks that the items of a block all come to the same barriers in the same order. One that
// parts of a warp reach in different places is not reliable. An item may only drop out for good.
#include "ir/passes/lanes/lanes.h"

#include "base/arena.h"
#include "base/text.h"

typedef struct {
    const IrFunction *kernel;
    const IrEffects *effects;
    GHashTable *varying; // the scalars that may differ between items
    GHashTable *final;   // the constructs after which there is no barrier
} Uniformity;

static bool has_barrier(IrStmtList list)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        if (statement->results.count || ir_is_lanes_barrier(statement) ||
            has_barrier(statement->body) || has_barrier(statement->otherwise))
            return true;
    }
    return false;
}

static void find_final_constructs(Uniformity *uniformity, IrStmtList list)
{
    int last = list.count - 1;
    while (last >= 0 && !has_barrier((IrStmtList){&list.items[last], 1, 0}))
        last--;
    IrStmt *statement = last < 0 ? NULL : list.items[last];
    if (!statement || statement->kind == IR_SWITCH ||
        (has_barrier(statement->body) && has_barrier(statement->otherwise)))
        return;
    g_hash_table_add(uniformity->final, statement);
    if (ir_is_loop(statement))
        return;
    find_final_constructs(uniformity, statement->body);
    find_final_constructs(uniformity, statement->otherwise);
}

// Of the statement's own expressions.
static bool varies(const Uniformity *uniformity, const IrStmt *statement)
{
    IrExprList parts = ir_all_own_expressions(statement);
    VEC_EACH (each, parts) {
        IrExpr *expr = *each;
        const bool reads_memory =
            expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT || expr->kind == IR_DEREFERENCE;
        const IrAccess access = reads_memory ? ir_locate(expr) : (IrAccess){0};
        if (expr->kind == IR_THREAD_INDEX || expr->kind == IR_CALL || ir_own_effects(expr) ||
            g_hash_table_contains(uniformity->varying, ir_plain_variable(expr)) ||
            (reads_memory && (!access.root || ir_may_change(uniformity->effects, &access))))
            return true;
    }
    return false;
}

// A loop's index depends on its bounds alone, and a declaration's value on nothing round it.
static bool stores_varying(const Uniformity *uniformity, const IrAccess *write)
{
    const IrStmt *own = write->context->statement;
    if (varies(uniformity, own))
        return true;
    for (const IrContext *outer = write->context->outer; outer && own->variable != write->root;
         outer = outer->outer)
        if (!g_hash_table_contains(uniformity->final, outer->statement) &&
            (outer->statement->lanes || varies(uniformity, outer->statement)))
            return true;
    return false;
}

static void find_varying(Uniformity *uniformity)
{
    VEC_EACH (mapped, uniformity->kernel->mapped)
        g_hash_table_add(uniformity->varying, mapped->variable);
    IrStmtList all = {0};
    ir_flatten_statements(uniformity->kernel->prologue, &all);
    ir_flatten_statements(uniformity->kernel->body, &all);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        VEC_EACH (statement, all)
            if ((*statement)->variable && varies(uniformity, *statement))
                has_grown |= g_hash_table_add(uniformity->varying, (*statement)->variable);
        VEC_EACH (access, uniformity->effects->all)
            if ((*access)->flow.how & IR_WRITES && ir_is_scalar((*access)->root) &&
                stores_varying(uniformity, *access))
                has_grown |= g_hash_table_add(uniformity->varying, (*access)->root);
    }
}

// `divergence` is the innermost construct round the list at which items may diverge, or NULL.
static const IrStmt *find_divergence(const Uniformity *uniformity, IrStmtList list,
                                     const IrStmt *divergence)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrStmtKind kind = statement->kind;
        const bool jumps = kind == IR_BREAK || kind == IR_CONTINUE || kind == IR_GOTO ||
                           (kind == IR_RETURN && uniformity->kernel->explicit_grid);
        if (divergence && (jumps || statement->results.count || ir_is_lanes_barrier(statement)))
            return divergence;
        if (statement->lanes)
            continue;
        const bool parts = (kind == IR_IF || kind == IR_SWITCH || ir_is_loop(statement)) &&
                           !g_hash_table_contains(uniformity->final, statement) &&
                           varies(uniformity, statement);
        const IrStmt *found =
            find_divergence(uniformity, statement->body, parts ? statement : divergence);
        if (found || (found = find_divergence(uniformity, statement->otherwise,
                                              parts ? statement : divergence)))
            return found;
    }
    return NULL;
}

const IrStmt *ir_find_divergence(const IrFunction *kernel)
{
    Uniformity uniformity = {kernel, ir_effects(kernel->body), arena_table_passing(),
                             arena_table_passing()};
    if (!kernel->explicit_grid)
        find_final_constructs(&uniformity, kernel->body);
    find_varying(&uniformity);
    return find_divergence(&uniformity, kernel->body, NULL);
}
