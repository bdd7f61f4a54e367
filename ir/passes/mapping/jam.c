// Unroll and jam: runs several iterations of a launch, the points, a statement at a time. All
// points load before any stores, so their loads overlap and are shared whatever the arrays may
// alias; and a loop whose bounds they have in common becomes one loop for all. The iterations are
// independent and each keeps its own order, so no result changes.
#include "ir/passes/mapping/points.h"

#include "base/arena.h"
#include "base/text.h"

typedef struct IrJam {
    const IrFunction *kernel;
    int count;
    IrRewriter *points; // each maps the iteration's variables to the point's own
    bool is_in_loop;
    bool may_repeat;

    // Of the statement in hand: the costly values that points have computed, and where they are.
    IrExprList values, holders;
    IrStmtList *out;
} Jam;

static IrExpr *for_point(const Jam *jam, int point, IrExpr *expr)
{
    return ir_rewritten(&jam->points[point], expr);
}

static bool is_common(const Jam *jam, IrExpr *expr)
{
    for (int point = 1; expr && point < jam->count; point++)
        if (!ir_same_expression(for_point(jam, 0, expr), for_point(jam, point, expr)))
            return false;
    return !expr || ir_has_no_effect(expr);
}

static IrExpr *computed_once(IrRewriter *rewriter, IrExpr *expr)
{
    Jam *jam = rewriter->context;
    if (ir_is_conditional(expr))
        return expr;
    if (!ir_is_costly(expr))
        return NULL;
    for (int k = 0; k < jam->values.count; k++)
        if (ir_same_expression(jam->values.items[k], expr) &&
            jam->values.items[k]->type == expr->type)
            return jam->holders.items[k];
    IrExpr *value = ir_copy_node(expr);
    VEC_EACH (operand, value->operands)
        *operand = ir_rewritten(rewriter, *operand);
    VEC_PUSH(jam->values, expr);
    VEC_PUSH(jam->holders, ir_append_local(jam->out, jam->kernel->at, "common", expr->type, value));
    return VEC_LAST(jam->holders);
}

// Each point's value of an expression without effects.
static IrExprList values_of(Jam *jam, IrExpr *expr, IrStmtList *out)
{
    IrExprList values = {0};
    IrRewriter sharing = {.replace = jam->kernel->facts->reductions.count ? NULL : computed_once,
                          .context = jam};
    jam->values = jam->holders = (IrExprList){0};
    jam->out = out;
    for (int point = 0; point < jam->count; point++)
        VEC_PUSH(values, ir_rewritten(&sharing, for_point(jam, point, expr)));
    return values;
}

static IrExprList held_values(Jam *jam, Location at, IrExpr *expr, IrStmtList *out)
{
    const IrExprList values = values_of(jam, expr, out);
    VEC_EACH (value, values)
        *value = ir_append_local(out, at, "value", expr->type, *value);
    return values;
}

static void write_out(IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *loop = *each;
        write_out(loop->body);
        write_out(loop->otherwise);
        if (loop->kind != IR_DO || loop->unroll ||
            ir_weight((IrStmtList){each, 1, 0}) == IR_UNBOUNDED ||
            ir_loop_effects(loop)->escapes.count || loop->variable->facts->changed_unseen)
            continue;
        IrStmtList trips = {0};
        IrExpr *exchange[] = {ir_use(loop->variable), loop->first};
        for (int64_t trip = 0; trip < ir_constant_trips(loop); trip++) {
            const IrRewriter rewriter = {.replace = ir_exchanged, .context = exchange};
            VEC_PUSH(trips, ir_block(loop->at, ir_fresh_copy(&rewriter, loop->body)));
            exchange[1] = ir_cast(loop->variable->type,
                                  plus(exchange[1], loop->step ? loop->step : number(1)));
        }
        ir_append_evaluate(&trips, loop->at, ir_assign(exchange[0], exchange[1]));
        *each = ir_block(loop->at, trips);
    }
}

IrStmtList ir_written_out(IrStmtList list)
{
    const IrStmtList copy = ir_fresh_copy(NULL, list);
    write_out(copy);
    return copy;
}

static void copy_for_points(Jam *jam, IrStmt *statement, IrStmtList *out)
{
    const IrStmtList alone = {&statement, 1, 0};
    const IrEffects *effects = ir_effects(alone);
    VEC_EACH (group, effects->groups)
        VEC_EACH (write, (*group)->writes)
            jam->may_repeat &= (*write)->root && !(*write)->path && !(*write)->pointer &&
                               !(*write)->root->by_reference && (*write)->root->storage == IR_LOCAL;
    for (int point = 0; point < jam->count; point++)
        ir_append_all(out, ir_copy_statements(&jam->points[point], alone));
}

// Points that give a scalar its only value alike need one copy of it.
static void assign_scalar(Jam *jam, const IrStmt *statement, IrVariable *scalar, IrExpr *value,
                          IrStmtList *out)
{
    const Location at = statement->at;
    const bool declares = statement->kind == IR_DECLARE;
    const IrExprList values = values_of(jam, value, out);
    const bool is_final = scalar->facts->assignments == 1 && !scalar->facts->changed_unseen &&
                          (!jam->is_in_loop || declares);
    for (int point = 0; point < jam->count; point++) {
        int same = is_final ? 0 : point;
        while (same < point && !ir_same_expression(values.items[same], values.items[point]))
            same++;
        IrExpr *own = for_point(jam, same, ir_use(scalar));
        if (same == point && declares)
            own = ir_append_local(out, at, scalar->name, scalar->type, values.items[point]);
        else if (same == point)
            ir_append_evaluate(out, at, ir_assign(own, values.items[point]));
        g_hash_table_insert(jam->points[point].variables, scalar, own->variable);
    }
}

static bool jam_assignment(Jam *jam, const IrStmt *statement, IrStmtList *out)
{
    const IrExpr *assignment = statement->value;
    IrExpr *place = ir_operand(assignment, 0), *value = ir_operand(assignment, 1);
    IrVariable *scalar = ir_plain_variable(place);
    if (!ir_has_no_effect(place) || !ir_has_no_effect(value) || place->type->kind > IR_COMPLEX ||
        !ir_same_type(place->type, value->type) || (assignment->op && place->type->bytes < 4))
        return false;
    value = assignment->op ? ir_binary(assignment->op, place, value) : value;
    if (scalar && scalar->storage == IR_LOCAL && !scalar->by_reference) {
        assign_scalar(jam, statement, scalar, value, out);
        return true;
    }
    // Where all points update one place, as in a reduction, each must see the last one's store.
    if (is_common(jam, place))
        return false;
    const IrExprList values = held_values(jam, statement->at, value, out);
    for (int point = 0; point < jam->count; point++)
        ir_append_evaluate(
            out, statement->at,
            ir_assign(ir_rewritten_place(&jam->points[point], place), values.items[point]));
    return true;
}

// An update of a block's copy, or any other atomic update whose outcome is not used.
static bool jam_update(Jam *jam, const IrStmt *statement, IrStmtList *out)
{
    const IrExpr *call = statement->value;
    const Location at = statement->at;
    if (!g_str_has_prefix(call->text, "cufc_atomic_accumulate") ||
        ir_operand(call, 0)->kind != IR_ADDRESS)
        return false;
    IrExpr *place = ir_operand(ir_operand(call, 0), 0);
    if (!ir_has_no_effect(place) || !ir_has_no_effect(ir_operand(call, 1)))
        return false;
    IrExprList places = {0};
    for (int point = 0; point < jam->count; point++)
        VEC_PUSH(places, ir_copy_node(ir_rewritten_place(&jam->points[point], place)));
    for (int k = 1; k < place->operands.count; k++) {
        const IrExprList subscripts = held_values(jam, at, ir_operand(place, k), out);
        for (int point = 0; point < jam->count; point++)
            places.items[point]->operands.items[k] = subscripts.items[point];
    }
    const IrExprList terms = held_values(jam, at, ir_operand(call, 1), out);
    for (int point = 0; point < jam->count; point++)
        ir_append_evaluate(
            out, at,
            ir_library_call(call->text, call->type,
                            IR_LIST(ir_address(places.items[point]), terms.items[point])));
    jam->may_repeat = false;
    return true;
}

static IrStmtList jam_list(Jam *jam, IrStmtList list);

static void jam_construct(Jam *jam, const IrStmt *construct, IrStmtList *out)
{
    IrStmt *copy = ir_append(out, construct->kind, construct->at);
    *copy = (IrStmt){
        construct->kind,  construct->at,   construct->variable, construct->value,
        construct->first, construct->last, construct->step,     .unroll = construct->unroll};
    ir_rewrite_own(&jam->points[0], copy);
    IrVariable *index = construct->variable;
    IrExprList indices = {0};
    for (int point = 0; index && point < jam->count; point++) {
        VEC_PUSH(indices, for_point(jam, point, ir_use(index)));
        g_hash_table_insert(jam->points[point].variables, index, copy->variable);
    }
    const bool was_in_loop = jam->is_in_loop;
    jam->is_in_loop |= construct->kind != IR_BLOCK;
    copy->body = jam_list(jam, construct->body);
    copy->otherwise = jam_list(jam, construct->otherwise);
    jam->is_in_loop = was_in_loop;
    for (int point = 1; point < indices.count; point++) {
        g_hash_table_insert(jam->points[point].variables, index, indices.items[point]->variable);
        ir_append_evaluate(out, construct->at, ir_assign(indices.items[point], indices.items[0]));
    }
}

// A short loop is left to each point in turn, so that few of a stencil's values are held at once.
static bool can_join(const Jam *jam, IrStmt *construct)
{
    const IrStmtList alone = {&construct, 1, 0};
    if (construct->kind == IR_DO) {
        const IrEffects *effects = ir_loop_effects(construct);
        bool only_computes = !effects->kinds;
        VEC_EACH (access, effects->all)
            only_computes &= !((*access)->flow.how & IR_WRITES) || !(*access)->path;
        if (effects->escapes.count || construct->variable->by_reference ||
            (only_computes && ir_weight(alone) < IR_UNBOUNDED))
            return false;
    }
    return (construct->kind == IR_BLOCK || construct->kind == IR_IF || construct->kind == IR_DO) &&
           is_common(jam, construct->value) && is_common(jam, construct->first) &&
           is_common(jam, construct->last) && is_common(jam, construct->step);
}

static IrStmtList jam_list(Jam *jam, IrStmtList list)
{
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
        const IrExpr *value = statement->kind == IR_EVALUATE ? statement->value : NULL;
        if (can_join(jam, statement))
            jam_construct(jam, statement, &out);
        else if (statement->kind == IR_DO) // nvcc unrolls too late to see which loads are alike
            copy_for_points(jam, ir_block(statement->at, ir_written_out((IrStmtList){each, 1, 0})),
                            &out);
        else if (declared && declared->initial && !declared->rank && !declared->by_reference &&
                 declared->type->kind <= IR_COMPLEX && ir_has_no_effect(declared->initial))
            assign_scalar(jam, statement, declared, declared->initial, &out);
        else if (!value || !(value->kind == IR_ASSIGN ? jam_assignment(jam, statement, &out)
                                                      : value->kind == IR_LIBRARY_CALL &&
                                                            jam_update(jam, statement, &out)))
            copy_for_points(jam, statement, &out);
    }
    return out;
}

bool ir_can_jam(const IrFunction *kernel)
{
    VEC_EACH (statement, kernel->facts->statements) {
        const IrVariable *declared =
            (*statement)->kind == IR_DECLARE ? (*statement)->variable : NULL;
        if (((*statement)->kind >= IR_LABEL && (*statement)->kind <= IR_STOP) ||
            (declared && declared->rank && !declared->base))
            return false;
    }
    return !kernel->facts->reachable.count;
}

IrJam *ir_begin_jam(const IrFunction *kernel, IrPoints points, IrStmtList *out)
{
    Jam *jam = NEW(Jam);
    *jam = (Jam){kernel, points.count, NEW_ARRAY(IrRewriter, points.count),
                 .may_repeat = !kernel->facts->effects && !kernel->facts->reductions.count};
    IrExprList indices = {0}, holders = {0};
    for (int point = 0; point < points.count; point++) {
        jam->points[point] = (IrRewriter){.variables = arena_table_passing()};
        for (int level = 0; level < kernel->mapped.count; level++) {
            IrVariable *mapped = kernel->mapped.items[level].variable;
            IrExpr *index =
                ir_cast(mapped->type, points.index_of(kernel, point, level, points.context));
            int known = 0;
            while (known < indices.count && !ir_same_expression(indices.items[known], index))
                known++;
            if (known == indices.count) {
                VEC_PUSH(indices, index);
                VEC_PUSH(holders,
                         ir_append_local(out, kernel->at, mapped->name, mapped->type, index));
            }
            g_hash_table_insert(jam->points[point].variables, mapped,
                                holders.items[known]->variable);
        }
    }
    return jam;
}

IrStmtList ir_jam_statements(IrJam *jam, IrStmtList list, bool is_in_loop)
{
    jam->is_in_loop = is_in_loop;
    return jam_list(jam, list);
}

IrJammed ir_jam(const IrFunction *kernel, IrPoints points)
{
    IrStmtList body = {0};
    Jam *jam = ir_begin_jam(kernel, points, &body);
    ir_append_all(&body, jam_list(jam, kernel->body));
    return (IrJammed){body, jam->may_repeat};
}
