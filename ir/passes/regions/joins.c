// Makes one nest of neighbouring reductions over whole arrays, as in sum(a*b)/sum(b*b). They then
// take one launch and one wait, and read what they share once.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"

#include <string.h>

// The loops of a reduction's nest, outermost first; none for any other statement.
static IrStmtList levels_of(IrStmt *loop)
{
    IrStmtList levels = {0};
    for (; loop && loop->kind == IR_DO && ir_claims(loop)->reduces_array;
         loop = loop->body.count == 2 ? loop->body.items[1] : NULL)
        VEC_PUSH(levels, loop);
    return levels;
}

static bool changes_any(const IrEffects *changer, const IrEffects *user)
{
    VEC_EACH (access, user->all)
        if (ir_may_change(changer, *access))
            return true;
    return changer->kinds || changer->has_jumps;
}

static bool share_array(const IrEffects *one, const IrEffects *other)
{
    VEC_EACH (group, one->groups)
        if ((*group)->root && !ir_is_scalar((*group)->root) &&
            ir_accesses_to(other, (*group)->root))
            return true;
    return false;
}

// `rest` is some declarations and then the second nest. The joined loops run to the greater
// extents, so nests of several levels must be over one array: others may have very unlike shapes.
static bool can_join(IrStmt *first, IrStmtList rest)
{
    const int depth = levels_of(first).count;
    if (!depth || levels_of(VEC_LAST(rest)).count != depth)
        return false;
    const IrEffects *earlier = ir_effects((IrStmtList){&first, 1, 0}), *later = ir_effects(rest);
    return !changes_any(earlier, later) && !changes_any(later, earlier) &&
           (depth == 1 || share_array(earlier, later));
}

static void append_under(IrStmtList *out, IrExpr *condition, IrStmtList body)
{
    if (ir_constant(condition, NULL)) {
        ir_append_all(out, body);
        return;
    }
    ir_append_if(out, body.items[0]->at, condition);
    VEC_LAST(*out)->body = body;
}

static void join(IrStmt *first, IrStmt *second)
{
    const IrStmtList ours = levels_of(first), theirs = levels_of(second);
    IrRewriter renaming = {.variables = arena_table_passing()};
    IrExpr *is_ours = truth(true), *is_theirs = truth(true);
    for (int k = 0; k < MIN(ours.count, theirs.count); k++) {
        IrStmt *own = ours.items[k];
        const IrStmt *other = theirs.items[k];
        g_hash_table_insert(renaming.variables, other->variable, own->variable);
        if (ir_same_expression(own->last, other->last))
            continue;
        is_ours = both(is_ours, combine(IR_OP_LESS_EQUAL, ir_use(own->variable), own->last));
        is_theirs = both(is_theirs, combine(IR_OP_LESS_EQUAL, ir_use(own->variable), other->last));
        own->last = combine(IR_OP_MAX, own->last, other->last);
    }
    IrStmtList body = {0};
    ir_rewrite_statements(&renaming, VEC_LAST(theirs)->body);
    append_under(&body, is_ours, VEC_LAST(ours)->body);
    append_under(&body, is_theirs, VEC_LAST(theirs)->body);
    VEC_LAST(ours)->body = body;
}

static bool have_like_counters(IrStmt *first, IrStmt *second)
{
    const IrStmtList ours = levels_of(first), theirs = levels_of(second);
    for (int k = 0; k < MIN(ours.count, theirs.count); k++)
        if (!ir_same_type(ours.items[k]->variable->type, theirs.items[k]->variable->type))
            return false;
    return true;
}

static void join_in(IrStmtList *list)
{
    for (int k = 0; k < list->count; k++) {
        IrStmt **items = list->items, *first = items[k];
        join_in(&first->body);
        join_in(&first->otherwise);
        int next = k + 1;
        while (first->kind == IR_DO && next < list->count && items[next]->kind == IR_DECLARE)
            next++;
        if (first->kind != IR_DO || next == list->count ||
            !can_join(first, (IrStmtList){items + k + 1, next - k, 0}) ||
            !have_like_counters(first, items[next]))
            continue;
        join(first, items[next]);
        // The declarations move up, and the joined nest is looked at again.
        memmove(items + k, items + k + 1, (size_t)(next - k - 1) * sizeof(IrStmt *));
        items[next - 1] = first;
        memmove(items + next, items + next + 1, (size_t)(--list->count - next) * sizeof(IrStmt *));
        k = next - 2;
    }
}

void ir_join_reductions(IrFunction *region)
{
    join_in(&region->body);
}
