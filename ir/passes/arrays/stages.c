// Reads a list of statements as stages. Blocks are opened, a branch round sweeps becomes a
// condition on each, nests are turned so that the loop along the levels is outermost, and all
// sweeps get one index, which is the subscript of their arrays.
#include "ir/passes/arrays/stages.h"

enum { MOST_IDLE_TRIPS = 1024 };

int ir_swept_axis(const IrStages *stages, const IrVariable *array)
{
    int found = -1;
    VEC_EACH (own, stages->arrays)
        for (int axis = 0; *own == array && axis < array->rank; axis++)
            if (ir_is_long_axis(array, axis) && (found < 0 || stages->sweeps_last_axis))
                found = axis;
    return found;
}

bool ir_moves_pointer(IrStmtList list)
{
    IrExprList parts = ir_expressions_within(list);
    VEC_EACH (part, parts) {
        bool changes = (*part)->kind == IR_ASSIGN || (*part)->kind == IR_POST_ASSIGN ||
                       (*part)->kind == IR_ADDRESS;
        const IrVariable *target = changes ? ir_plain_variable(ir_operand(*part, 0)) : NULL;
        if (target && target->type->kind == IR_POINTER && !ir_is_scalar(target))
            return true;
    }
    return false;
}

bool ir_is_immovable(IrStmtList list, const IrEffects *effects)
{
    bool stops = ir_contains(list, IR_STOP);
    IrExprList parts = ir_expressions_within(list);
    VEC_EACH (part, parts) {
        if ((*part)->kind != IR_CALL)
            continue;
        stops |= ir_contains((*part)->function->body, IR_STOP);
        VEC_EACH (further, (*part)->function->facts->reachable)
            stops |= ir_contains((*further)->body, IR_STOP);
    }
    return stops || ir_moves_pointer(list) || effects->escapes.count ||
           effects->kinds & ~(unsigned)(IR_EFFECT_ATOMIC | IR_EFFECT_WIDE_ACTUAL);
}

bool ir_carries_values(const IrTrial *trial, IrStmt *loop)
{
    IrEffects *effects = ir_effects(loop->body);
    const IrKnowledge known = {trial->known.fixed, effects, .index = loop->variable};
    VEC_EACH (group, effects->groups) {
        if (g_hash_table_contains(effects->declared, (*group)->root))
            continue;
        VEC_EACH (write, (*group)->writes)
            VEC_EACH (other, effects->all) {
                const IrDistance found = ir_find_distance(&known, (IrSweptAccess){.access = *write},
                                                          (IrSweptAccess){.access = *other});
                if (found.stride || !(found.are_apart || (found.is_known && !found.distance)))
                    return true;
            }
    }
    return false;
}

static IrStmt *under_condition(const IrStage *stage)
{
    IrStmtList list = {0};
    if (!stage->condition)
        return stage->statement;
    IrStmtList *body = ir_append_if(&list, stage->statement->at, stage->condition);
    VEC_PUSH(*body, stage->statement);
    return list.items[0];
}

IrStmtList ir_stage_statements(const IrStages *stages, int first, int last)
{
    IrStmtList list = {0};
    for (int k = first; k <= last; k++)
        VEC_PUSH(list, under_condition(&stages->all.items[k]));
    return list;
}

IrStages ir_copy_stages(const IrStages *stages)
{
    IrStages copy = *stages;
    copy.all.items = NULL;
    copy.all.count = copy.all.capacity = 0;
    VEC_EACH (stage, stages->all) {
        VEC_PUSH_PASSING(copy.all, *stage);
        if (stage->statement->kind != IR_DECLARE)
            VEC_LAST(copy.all).statement =
                ir_fresh_copy(NULL, (IrStmtList){&stage->statement, 1, 0}).items[0];
    }
    copy.known.effects = ir_effects(ir_stage_statements(&copy, 0, copy.all.count - 1));
    return copy;
}

// ---- Levels ----

// An element's subscript along the levels, if it is of one of the list's arrays.
static IrExpr *level_subscript(const IrStages *stages, const IrExpr *expr)
{
    int axis = expr->kind == IR_ELEMENT
                   ? ir_swept_axis(stages, ir_plain_variable(ir_operand(expr, 0)))
                   : -1;
    return axis < 0 ? NULL : ir_operand(expr, axis + 1);
}

// Those in a statement, starting with one that is assigned.
static IrExprList level_subscripts(const IrStages *stages, IrStmt *statement)
{
    IrExprList parts = ir_expressions_within((IrStmtList){&statement, 1, 0}), found = {0};
    for (int is_any = 0; is_any < 2; is_any++)
        VEC_EACH (part, parts) {
            const IrExpr *element = is_any                       ? *part
                                    : (*part)->kind == IR_ASSIGN ? ir_operand(*part, 0)
                                                                 : NULL;
            if (element && level_subscript(stages, element))
                VEC_PUSH_PASSING(found, level_subscript(stages, element));
        }
    return found;
}

static bool follows_levels(const IrStages *stages, IrStmt *loop)
{
    IrExprList subscripts = level_subscripts(stages, loop);
    VEC_EACH (subscript, subscripts)
        if (ir_count_uses(*subscript, loop->variable))
            return true;
    return false;
}

static IrExpr *without_clamp(IrRewriter *rewriter, IrExpr *expr)
{
    return expr->op == IR_OP_MAX && is_literal(ir_operand(expr, 1), 0)
               ? ir_rewritten(rewriter, ir_operand(expr, 0))
               : NULL;
}

IrExpr *ir_usual_value(IrExpr *level)
{
    return ir_rewritten(&(IrRewriter){.replace = without_clamp}, level);
}

bool ir_is_near_end(const IrStages *stages, IrExpr *level)
{
    int64_t distance = 0;
    level = ir_usual_value(level);
    VEC_EACH (array, stages->arrays) {
        const IrSpan whole = ir_axis_span(*array, ir_swept_axis(stages, *array));
        if (ir_differ_by(level, ir_usual_value(whole.first), &distance) ||
            ir_differ_by(level, ir_usual_value(whole.last), &distance))
            return true;
    }
    // An array that a clause makes private has the host's extents, under names of their own.
    const IrSum sum = ir_sum_of(NULL, level);
    const IrVariable *named = sum.count == 1 ? ir_plain_variable(sum.terms[0].factor) : NULL;
    VEC_EACH (stage, stages->all)
        if (named && named->storage == IR_INPUT && stage->is_sweep && !stage->condition &&
            ir_constant(stage->span.first, NULL) &&
            ir_differ_by(level, stage->span.last, &distance))
            return true;
    return !sum.count;
}

static bool is_always_used(const IrStages *stages, const IrExpr *expr, const IrExpr *subscript)
{
    bool is_ordered = expr->kind == IR_CONDITIONAL || expr->op == IR_OP_AND || expr->op == IR_OP_OR;
    for (int k = 0; k < (is_ordered ? 1 : expr->operands.count); k++)
        if (is_always_used(stages, ir_operand(expr, k), subscript))
            return true;
    return level_subscript(stages, expr) == subscript;
}

void ir_find_level(const IrStages *stages, IrStage *stage)
{
    IrStmt *statement = stage->statement;
    IrExprList subscripts = level_subscripts(stages, statement);
    IrExpr *level = subscripts.count && statement->kind != IR_DECLARE ? subscripts.items[0] : NULL;
    bool is_sure = level && !stage->condition && statement->kind == IR_EVALUATE &&
                   is_always_used(stages, statement->value, level);
    bool is_sane = ir_is_fixed(&stages->known, level) && (is_sure || ir_is_near_end(stages, level));
    stage->span.first = stage->span.last = is_sane ? ir_simplified(&stages->known, level) : NULL;
}

IrExpr *ir_is_within(const IrKnowledge *known, IrExpr *level, IrSpan span)
{
    IrExpr *test = truth(true);
    if (ir_proves_below(known, level, span.first) || ir_proves_below(known, span.last, level))
        return truth(false);
    if (!ir_proves_at_most(known, span.first, level))
        test =
            combine(span.first == span.last ? IR_OP_EQUAL : IR_OP_GREATER_EQUAL, level, span.first);
    if (!ir_proves_at_most(known, level, span.last) && test->op != IR_OP_EQUAL)
        test = both(test, combine(IR_OP_LESS_EQUAL, level, span.last));
    return test;
}

// ---- Sweeps ----

static bool has_simple_head(const IrStages *stages, const IrStmt *loop)
{
    const IrVariable *index = loop->variable;
    return loop->kind == IR_DO && (is_literal(loop->step, 1) || is_literal(loop->step, -1)) &&
           index->storage == IR_LOCAL && !index->by_reference && index->type->bytes >= 4 &&
           !g_hash_table_contains(stages->trial->addressed, index->facts) &&
           !ir_count_uses(loop->first, index) && !ir_count_uses(loop->last, index);
}

static bool is_simple_loop(const IrStages *stages, const IrStmt *loop)
{
    return has_simple_head(stages, loop) && !ir_is_live_after(loop, loop->variable) &&
           !ir_effects(loop->body)->escapes.count;
}

// A loop along the levels that may `exit`, or whose index is read afterwards, as one that idles
// through its remaining trips and keeps the index's value aside. Nothing, if it is no such loop.
static IrStmtList running_to_end(const IrStages *stages, IrStmt *loop)
{
    IrStmtList out = {0};
    int64_t last = 0;
    if (!has_simple_head(stages, loop) || is_simple_loop(stages, loop) ||
        !follows_levels(stages, loop) || !ir_only_reads(loop->first) ||
        !ir_is_near_end(stages, loop->last) ||
        (ir_constant(loop->last, &last) && ABS(last) > MOST_IDLE_TRIPS))
        return out;
    const Location at = loop->at;
    IrExpr *index = ir_use(loop->variable);
    IrVariable *own = ir_new_local(loop->variable->name, at, index->type);
    IrVariable *has_left = ir_new_local("has_left", at, ir_bool_type());
    IrStmtList body = ir_copy_with_value(loop->body, loop->variable, ir_use(own));
    const IrStmtList jumps = ir_effects(body)->escapes;
    const bool is_read = ir_is_live_after(loop, loop->variable);
    VEC_EACH (jump, jumps) {
        IrStmtList leaving = {0};
        if ((*jump)->kind != IR_BREAK)
            continue;
        ir_append_evaluate(&leaving, (*jump)->at, ir_assign(ir_use(has_left), truth(true)));
        if (is_read)
            ir_append_evaluate(&leaving, (*jump)->at, ir_assign(index, ir_use(own)));
        ir_append(&leaving, IR_CONTINUE, (*jump)->at);
        **jump = *ir_block((*jump)->at, leaving);
    }
    if (!ir_remove_jumps(&body, IR_CONTINUE, NULL) || ir_effects(body)->escapes.count)
        return out;
    has_left->initial = truth(false);
    ir_append_declare(&out, has_left);
    ir_append_declare(&out, own);
    if (is_read)
        ir_append_evaluate(&out, at, ir_assign(index, loop->first));
    IrStmt *whole = ir_append(&out, IR_DO, at);
    *whole = (IrStmt){IR_DO, at, own, .first = loop->first, .last = loop->last, .step = loop->step};
    IrStmtList *trip = ir_append_if(&whole->body, at, negation(ir_use(has_left)));
    if (is_read)
        ir_append_evaluate(trip, at, ir_assign(index, plus(ir_use(own), loop->step)));
    ir_append_all(trip, body);
    return out;
}

// Puts a loop along the levels outside one over species, where either has independent trips.
static void interchange(IrStages *stages, IrStmt *outer)
{
    IrStmt *inner = ir_only_loop(outer->body);
    if (!inner || follows_levels(stages, outer) || !follows_levels(stages, inner) ||
        !is_simple_loop(stages, inner))
        return;
    const IrStmtList around = ir_without_blocks(outer->body);
    VEC_EACH (statement, around)
        if (*statement != inner && (*statement)->variable != inner->variable)
            return;
    const IrKnowledge known = {stages->known.fixed,
                               .effects = ir_effects((IrStmtList){&outer, 1, 0})};
    IrExpr *bounds[] = {outer->first, outer->last, inner->first, inner->last};
    for (size_t k = 0; k < G_N_ELEMENTS(bounds); k++)
        if (!ir_is_fixed(&known, bounds[k]))
            return;
    // Each loop is tried round the innermost statements, with the other index among what varies.
    IrStmt turned = *outer, nest = *inner, *both_ways[] = {&turned, &nest};
    bool is_free = false;
    for (int k = 0; k < 2; k++) {
        both_ways[k]->body = (IrStmtList){0};
        ir_append_declare(&both_ways[k]->body, both_ways[1 - k]->variable);
        ir_append_all(&both_ways[k]->body, inner->body);
        is_free |= !ir_carries_values(stages->trial, both_ways[k]);
    }
    if (!is_free || ir_is_immovable(inner->body, ir_effects(inner->body)))
        return;
    nest.body = (IrStmtList){0};
    IrVariable *species = ir_new_local(outer->variable->name, outer->at, outer->variable->type);
    turned.body = ir_copy_with_value(inner->body, outer->variable, ir_use(species));
    turned.variable = species;
    *inner = turned;
    ir_append_declare(&nest.body, species);
    VEC_PUSH(nest.body, inner);
    *outer = nest;
}

// A loop over species whose trips are independent, as one for each of its statements, so that those
// which are sweeps can be turned. Declarations stay with their users.
static IrStmtList distributed(const IrStages *stages, IrStmt *loop)
{
    IrStmtList parts = {0};
    if (!is_simple_loop(stages, loop) || follows_levels(stages, loop))
        return parts;
    const IrStmtList body = ir_without_blocks(loop->body);
    const IrEffects *effects = ir_effects(body);
    bool has_sweep = false;
    VEC_EACH (statement, body)
        has_sweep |= (*statement)->kind == IR_DO && follows_levels(stages, *statement);
    if (!has_sweep || ir_has_labels(body) || !ir_is_fixed(&stages->known, loop->first) ||
        !ir_is_fixed(&stages->known, loop->last) || ir_is_immovable(body, effects) ||
        ir_carries_values(stages->trial, loop))
        return parts;
    for (int k = 0, first = 0, last = 0; k < body.count; k++) {
        for (int user = k; body.items[k]->kind == IR_DECLARE && user < body.count; user++)
            last = ir_mentions(body.items[user], body.items[k]->variable) ? MAX(last, user) : last;
        if (k < last)
            continue;
        IrStmt *part = ir_append(&parts, IR_DO, loop->at);
        *part = *loop;
        part->body = (IrStmtList){0};
        ir_append_all(&part->body, (IrStmtList){&body.items[first], k + 1 - first, 0});
        first = k + 1;
    }
    return parts;
}

static IrExpr *add_scalar(IrStages *stages, Location at, const char *name, IrExpr *value)
{
    IrVariable *scalar = ir_new_local(name, at, value->type);
    IrStmtList list = {0};
    ir_append_evaluate(&list, at, ir_assign(ir_use(scalar), value));
    VEC_PUSH_PASSING(stages->scalars, scalar);
    VEC_PUSH_PASSING(stages->all, (IrStage){.statement = list.items[0]});
    g_hash_table_add(stages->known.fixed, scalar->facts);
    return ir_use(scalar);
}

// A bound that can be evaluated anywhere after here. It is `idle` where the sweep does not run.
static IrExpr *fixed_bound(IrStages *stages, const IrStage *sweep, IrExpr *bound, int idle)
{
    if (ir_is_fixed(&stages->known, bound) && (!sweep->condition || ir_is_near_end(stages, bound)))
        return bound;
    if (sweep->condition)
        bound = choose(sweep->condition, bound, ir_integer(bound->type, idle));
    return add_scalar(stages, sweep->statement->at, "bound", bound);
}

static void make_sweep(IrStages *stages, IrStage *stage)
{
    IrStmt *loop = stage->statement;
    IrVariable *index = loop->variable, *level = stages->level;
    int64_t step = loop->step->integer, sign = 1;
    IrExpr *first = fixed_bound(stages, stage, loop->first, step > 0);
    IrExpr *last = fixed_bound(stages, stage, loop->last, step < 0), *shift = number(0);
    IrExprList subscripts = level_subscripts(stages, loop);
    VEC_EACH (subscript, subscripts) {
        int64_t multiple = ir_multiple_of(index, *subscript);
        IrExpr *rest = ir_simplified(&stages->known, ir_with_value(*subscript, index, number(0)));
        if ((multiple != 1 && multiple != -1) || !ir_is_fixed(&stages->known, rest))
            continue;
        // A bound from data may be `huge`, and the rest of a subscript unset outside the loop.
        bool is_safe = ir_is_near_end(stages, first) &&
                       (ir_is_near_end(stages, last) || ir_constant(first, NULL)) &&
                       ir_is_near_end(stages, rest);
        sign = is_safe ? multiple : 1;
        shift = is_safe ? rest : shift;
        break;
    }
    IrExpr *ends[] = {first, last};
    for (int k = 0; k < 2; k++)
        ends[k] = ir_simplified(&stages->known,
                                plus(times(number(sign), ir_cast(level->type, ends[k])), shift));
    loop->body =
        ir_copy_with_value(loop->body, index, times(number(sign), minus(ir_use(level), shift)));
    loop->variable = level;
    loop->first = ir_cast(level->type, ends[0]);
    loop->last = ir_cast(level->type, ends[1]);
    loop->step = ir_integer(level->type, step * sign);
    loop->claims = NULL;
    stage->is_sweep = true;
    stage->span = step * sign > 0 ? (IrSpan){ends[0], ends[1]} : (IrSpan){ends[1], ends[0]};
}

static bool is_sweep(IrStages *stages, IrStmt *loop)
{
    if (!is_simple_loop(stages, loop) || !ir_only_reads(loop->first) || !ir_only_reads(loop->last))
        return false;
    interchange(stages, loop);
    int64_t trips = ir_constant_trips(loop);
    return level_subscripts(stages, loop).count ? follows_levels(stages, loop)
                                                : trips < 0 || trips > IR_LONGEST_SHORT_AXIS;
}

// ---- Other statements ----

static bool is_number(const IrVariable *variable)
{
    return !variable->rank && !variable->by_reference && variable->storage == IR_LOCAL &&
           variable->type->kind <= IR_COMPLEX;
}

static bool declares_only_numbers(IrStmtList list)
{
    const IrStmtList flat = ir_without_blocks(list);
    VEC_EACH (statement, flat)
        if ((*statement)->kind == IR_DECLARE && !is_number((*statement)->variable))
            return false;
    return !ir_has_labels(flat);
}

static bool should_open(const IrStages *stages, IrStmt *branch)
{
    const IrStmtList whole = {&branch, 1, 0};
    IrStmtList inside = {0};
    bool has_sweep = false;
    ir_flatten_statements(whole, &inside);
    VEC_EACH (statement, inside)
        has_sweep |= (*statement)->kind == IR_DO && follows_levels(stages, *statement);
    return has_sweep && declares_only_numbers(branch->body) &&
           declares_only_numbers(branch->otherwise) && !ir_is_immovable(whole, ir_effects(whole));
}

static void read_list(IrStages *stages, IrStmtList list, IrExpr *condition);

static void read_branch(IrStages *stages, const IrStmt *branch, IrExpr *outer)
{
    IrExpr *test = ir_cast(ir_bool_type(), branch->value);
    IrExpr *taken = add_scalar(stages, branch->at, "is_taken", outer ? both(outer, test) : test);
    read_list(stages, branch->body, taken);
    if (branch->otherwise.count)
        read_list(stages, branch->otherwise,
                  add_scalar(stages, branch->at, "is_not_taken",
                             outer ? both(outer, negation(taken)) : negation(taken)));
}

static void read_list(IrStages *stages, IrStmtList list, IrExpr *condition)
{
    const IrStmtList flat = ir_without_blocks(list);
    VEC_EACH (each, flat) {
        IrStage stage = {*each, .condition = condition};
        IrVariable *declared = (*each)->kind == IR_DECLARE ? (*each)->variable : NULL;
        if (declared && is_number(declared)) {
            VEC_PUSH_PASSING(stages->scalars, declared);
            if (!declared->initial)
                continue;
            *stage.statement = (IrStmt){IR_EVALUATE, (*each)->at,
                                        .value = ir_assign(ir_use(declared), declared->initial)};
            declared->initial = NULL;
        }
        if ((*each)->kind == IR_IF && should_open(stages, *each)) {
            read_branch(stages, *each, condition);
            continue;
        }
        IrStmtList parts = distributed(stages, *each);
        parts = parts.count > 1 ? parts : running_to_end(stages, *each);
        if (parts.count > 1) {
            read_list(stages, parts, condition);
            continue;
        }
        if (is_sweep(stages, *each))
            make_sweep(stages, &stage);
        else
            ir_find_level(stages, &stage);
        VEC_PUSH_PASSING(stages->all, stage);
    }
}

IrStages ir_read_stages(const IrTrial *trial, IrStmtList list, bool sweeps_last_axis)
{
    const IrStmtList copy = ir_without_blocks(ir_fresh_copy(NULL, list));
    IrStages stages = {trial, .known = {trial->known.fixed, .effects = ir_effects(copy)},
                       .sweeps_last_axis = sweeps_last_axis};
    IrStmtList inside = {0};
    bool is_wide = false;
    ir_flatten_statements(copy, &inside);
    VEC_EACH (statement, inside) {
        const IrType *type = (*statement)->kind == IR_DO ? (*statement)->variable->type : NULL;
        is_wide |= type && type->kind != IR_INDEX && (type->bytes > 4 || type->kind == IR_UNSIGNED);
    }
    stages.level = ir_new_local("level", copy.items[0]->at, is_wide ? long_type() : int_type());
    stages.known.index = stages.level;
    VEC_PUSH_PASSING(stages.scalars, stages.level);
    VEC_EACH (statement, copy)
        if ((*statement)->kind == IR_DECLARE && ir_is_long_local((*statement)->variable) &&
            ir_is_plain_array(trial, (*statement)->variable))
            VEC_PUSH_PASSING(stages.arrays, (*statement)->variable);
    read_list(&stages, copy, NULL);
    return stages;
}
