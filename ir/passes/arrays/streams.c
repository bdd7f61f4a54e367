// Finds which streams each stage uses, and how far behind an earlier stage a later one must run.
#include "ir/passes/arrays/stages.h"

static IrSweptAccess swept(const IrStageGraph *graph, int stage, const IrAccess *access)
{
    return (IrSweptAccess){access, graph->stages.all.items[stage].span};
}

// ---- Uses ----

static bool is_listed(const IrStageFacts *facts, const IrAccess *access)
{
    VEC_EACH (use, facts->uses) {
        const IrAccess *listed = use->access;
        if (listed->root == access->root && listed->flow.how == access->flow.how && listed->place &&
            access->place && !(access->flow.how & IR_IN_CALLEE) &&
            ir_same_expression(listed->place, access->place))
            return true;
    }
    return false;
}

static bool shares_bound(const IrStmt *inner, const IrStmt *sweep)
{
    IrExprList parts = ir_all_own_expressions(inner);
    VEC_EACH (part, parts) {
        const IrVariable *named = ir_plain_variable(*part);
        if (named && !named->rank &&
            (ir_count_uses(sweep->first, named) || ir_count_uses(sweep->last, named)))
            return true;
    }
    return false;
}

static void find_uses(IrStageGraph *graph, int k)
{
    const IrStage *stage = &graph->stages.all.items[k];
    const IrStmtList own = ir_stage_statements(&graph->stages, k, k);
    const IrEffects *effects = ir_effects(own);
    IrStageFacts *facts = &graph->facts[k];
    IrStmtList inside = {0};
    VEC_EACH (each, effects->all) {
        const IrAccess *access = *each;
        bool is_inner = !access->pointer && !access->is_indirect &&
                        stage->statement->kind != IR_DECLARE &&
                        g_hash_table_contains(effects->declared, access->root);
        if (access->root != graph->stages.level && !is_inner && !is_listed(facts, access))
            VEC_PUSH_PASSING(facts->uses, (IrStreamUse){.access = access});
    }
    facts->is_immovable = ir_is_immovable(own, effects);
    if (stage->is_sweep && ir_carries_values(graph->stages.trial, stage->statement))
        facts->direction = (int)stage->statement->step->integer;
    ir_flatten_statements(stage->statement->body, &inside);
    VEC_EACH (statement, inside) {
        facts->has_loops |= ir_is_loop(*statement) && ir_constant_trips(*statement) < 0;
        facts->is_quadratic |= stage->is_sweep && (*statement)->kind == IR_DO &&
                               shares_bound(*statement, stage->statement);
    }
}

// ---- Streams ----

static void join(IrStream *stream, IrStreamUse *use, int stage, bool is_exact)
{
    use->stream = stream;
    stream->is_written |= use->access->flow.how & IR_WRITES;
    if (!is_exact && !stream->irregular_use)
        stream->irregular_use = use->access->context->statement;
    int at = stream->stages.count;
    VEC_EACH (user, stream->stages)
        if (*user == stage)
            return;
    VEC_PUSH_PASSING(stream->stages, stage);
    for (; at && stream->stages.items[at - 1] > stage; at--)
        stream->stages.items[at] = stream->stages.items[at - 1];
    stream->stages.items[at] = stage;
}

static void join_array(IrStageGraph *graph, IrStream *stream, IrStreamUse *use, int k)
{
    const IrStage *stage = &graph->stages.all.items[k];
    const IrStep *steps[IR_MOST_STEPS];
    IrExpr *level = stage->is_sweep ? ir_use(graph->stages.level) : stage->span.first;
    int axis = ir_swept_axis(&graph->stages, stream->array);
    use->element = ir_path_steps(use->access, steps) ? (IrExpr *)steps[0]->part : NULL;
    join(stream, use, k,
         level && use->element && use->element->kind == IR_ELEMENT &&
             ir_differ_by(ir_operand(use->element, axis + 1), level, &use->offset));
}

static void join_stream(IrStageGraph *graph, IrStreamUse *use, int k)
{
    const IrSweptAccess own = swept(graph, k, use->access);
    const unsigned how = use->access->flow.how;
    use->element = use->access->place;
    VEC_EACH (each, graph->streams) {
        IrStream *stream = *each;
        if (stream->array && stream->array == use->access->root) {
            join_array(graph, stream, use, k);
            return;
        }
        if (stream->array || stream->sample.access->root != use->access->root)
            continue;
        const IrDistance found = ir_find_distance(&graph->known, stream->sample, own);
        if (found.is_known && !found.are_apart) {
            use->offset = -found.distance;
            join(stream, use, k,
                 found.is_exact && !found.stride && use->element &&
                     !(how & (IR_ATOMICALLY | IR_ESCAPES | IR_IN_CALLEE)));
            return;
        }
    }
    const IrDistance itself = ir_find_distance(&graph->known, own, own); // apart, without trips
    if (graph->stages.all.items[k].is_sweep && itself.is_known && !itself.are_apart) {
        IrStream *stream = NEW_PASSING(IrStream, 0);
        stream->sample = own;
        VEC_PUSH_PASSING(graph->streams, stream);
        join_stream(graph, use, k);
    }
}

// ---- Dependences ----

static bool conflict(const IrAccess *left, const IrAccess *right)
{
    return (left->flow.how | right->flow.how) & IR_WRITES && ir_may_alias(left, right);
}

static bool depends(const IrStageGraph *graph, int earlier, int later)
{
    const IrStmt *first = graph->stages.all.items[earlier].statement;
    if (graph->facts[earlier].is_immovable || graph->facts[later].is_immovable ||
        (first->kind == IR_DECLARE &&
         ir_mentions(graph->stages.all.items[later].statement, first->variable)))
        return true;
    VEC_EACH (left, graph->facts[earlier].uses)
        VEC_EACH (right, graph->facts[later].uses)
            if (conflict(left->access, right->access)) {
                const IrDistance found =
                    ir_find_distance(&graph->known, swept(graph, earlier, left->access),
                                     swept(graph, later, right->access));
                if (!found.are_apart || found.stride)
                    return true;
            }
    return false;
}

static IrDependence *between(const IrStageGraph *graph, int earlier, int later)
{
    return &graph->dependences[earlier * graph->stages.all.count + later];
}

// A statement on scalars that lies between stages must run in their loop too. It takes the level of
// one that it follows, or else of the start of one that follows it.
static void borrow_level(IrStageGraph *graph, int k)
{
    IrStage *all = graph->stages.all.items;
    IrExpr *level = NULL;
    for (int other = k - 1; other >= 0 && !level; other--)
        if (between(graph, other, k)->exists && !all[other].is_sweep)
            level = all[other].span.first;
    for (int other = k + 1; other < graph->stages.all.count && !level; other++)
        if (between(graph, k, other)->exists)
            level = all[other].is_sweep ? all[other].statement->first : all[other].span.first;
    if (ir_is_fixed(&(IrKnowledge){.effects = graph->known.effects}, level))
        all[k].span = (IrSpan){level, level};
}

// One on other memory takes the level at which a sweep passes its element.
static void find_level_in_stream(IrStageGraph *graph, int k)
{
    IrStage *stage = &graph->stages.all.items[k];
    VEC_EACH (use, graph->facts[k].uses)
        VEC_EACH (stream, graph->streams) {
            const IrSpan passed = (*stream)->sample.span;
            IrExpr *ends[] = {passed.first, passed.last};
            for (int side = 0; side < 2 && !(*stream)->array && (*stream)->is_written; side++) {
                const IrDistance found =
                    ir_find_distance(&graph->known, (*stream)->sample,
                                     (IrSweptAccess){use->access, {ends[side], ends[side]}});
                if (!stage->span.first && found.is_known && ABS(found.distance) <= IR_LONGEST_LAG &&
                    ir_is_fixed(&(IrKnowledge){.effects = graph->known.effects}, ends[side]))
                    stage->span.first = stage->span.last =
                        minus(ends[side], number(found.distance));
            }
        }
}

void ir_assume_elements_exist(const IrStageGraph *graph, int k, IrKnowledge *known)
{
    const IrStage *stage = &graph->stages.all.items[k];
    const IrExpr *value = stage->statement->value;
    if (stage->condition || stage->statement->kind != IR_EVALUATE || value->kind != IR_ASSIGN)
        return;
    VEC_EACH (element, value->operands) {
        const IrVariable *array =
            (*element)->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(*element, 0)) : NULL;
        int axis = ir_swept_axis(&graph->stages, array);
        IrExpr *subscript = axis < 0 ? NULL : ir_operand(*element, axis + 1);
        if (ir_is_fixed(known, subscript)) {
            ir_assume_at_most(known, ir_axis_span(array, axis).first, subscript);
            ir_assume_at_most(known, subscript, ir_axis_span(array, axis).last);
        }
    }
}

// The least lag at which all trips of one stage come before all of the other.
static int lag_in_turn(const IrStageGraph *graph, int earlier, int later, bool goes_down)
{
    const IrSpan one = graph->stages.all.items[earlier].span;
    const IrSpan other = graph->stages.all.items[later].span;
    IrExpr *high = goes_down ? other.last : one.last, *low = goes_down ? one.first : other.first;
    IrKnowledge known = graph->known;
    int lag = IR_LONGEST_LAG + 1;
    ir_assume_elements_exist(graph, earlier, &known);
    ir_assume_elements_exist(graph, later, &known);
    while (lag > -IR_LONGEST_LAG && ir_proves_at_most(&known, high, plus(low, number(lag - 1))))
        lag--;
    return lag > IR_LONGEST_LAG ? IR_NO_LAG : lag;
}

// Two stores such as `x[k*rows + i]` and `x[(n + k)*rows + i]` meet in every trip if `rows` is
// zero. Then only the last matters, which stays last if its sweep covers the other and is not
// ahead.
static bool stays_last(const IrStageGraph *graph, int earlier, int later, const IrAccess *left,
                       const IrAccess *right)
{
    const IrStage *one = &graph->stages.all.items[earlier],
                  *other = &graph->stages.all.items[later];
    const IrStmt *store = right->context->statement;
    for (const IrContext *outer = right->context->outer; outer; outer = outer->outer)
        if (outer->statement->kind != IR_BLOCK && outer->statement != other->statement)
            return false;
    return !((left->flow.how | right->flow.how) & ~(unsigned)(IR_WRITES | IR_IN_PART)) &&
           other->is_sweep && store->kind == IR_EVALUATE && store->value->kind == IR_ASSIGN &&
           ir_operand(store->value, 0) == right->place &&
           !ir_effects(other->statement->body)->has_jumps &&
           ir_proves_at_most(&graph->known, other->span.first, one->span.first) &&
           ir_proves_at_most(&graph->known, one->span.last, other->span.last);
}

static void find_lags(const IrStageGraph *graph, int earlier, int later)
{
    const IrSpan span = graph->stages.all.items[later].span;
    IrDependence *link = between(graph, earlier, later);
    int *lag = link->lag;
    int64_t needed[] = {-IR_LONGEST_LAG, -IR_LONGEST_LAG};
    lag[0] = lag[1] = IR_NO_LAG;
    if (!graph->stages.all.items[earlier].span.first || !span.first)
        return;
    VEC_EACH (left, graph->facts[earlier].uses) {
        const IrVariable *root = left->access->root;
        if (left->access->flow.how & IR_WRITES && root &&
            (ir_count_uses(span.first, root) || ir_count_uses(span.last, root)))
            return;
        VEC_EACH (right, graph->facts[later].uses) {
            if (!conflict(left->access, right->access))
                continue;
            const IrDistance found =
                ir_find_distance(&graph->known, swept(graph, earlier, left->access),
                                 swept(graph, later, right->access));
            bool is_unknown =
                !(found.are_apart || found.is_known) ||
                (found.stride && !stays_last(graph, earlier, later, left->access, right->access));
            if (is_unknown && left->access->root != right->access->root) {
                link->overlap[0] = left->access;
                link->overlap[1] = right->access;
            }
            for (int goes_down = 0; goes_down < 2; goes_down++) {
                int64_t own = is_unknown        ? IR_NO_LAG
                              : found.are_apart ? -IR_LONGEST_LAG
                              : goes_down       ? found.distance
                                                : -found.distance;
                needed[goes_down] = MAX(needed[goes_down], found.stride ? MAX(own, 0) : own);
            }
        }
    }
    for (int goes_down = 0; goes_down < 2; goes_down++) {
        lag[goes_down] = needed[goes_down] > IR_LONGEST_LAG ? IR_NO_LAG : (int)needed[goes_down];
        if (lag[goes_down] > 0) {
            int in_turn = lag_in_turn(graph, earlier, later, goes_down);
            lag[goes_down] = MIN(lag[goes_down], in_turn);
        }
    }
}

// Whether a stage that is no sweep has loops that do more than pass over one level's species.
static bool is_nest(const IrStageGraph *graph, int k)
{
    IrStmtList inside = {0};
    int loops = 0;
    bool assigns_vector = false;
    ir_flatten_statements(ir_stage_statements(&graph->stages, k, k), &inside);
    VEC_EACH (statement, inside)
        loops += ir_is_loop(*statement) && ir_constant_trips(*statement) < 0;
    VEC_EACH (use, graph->facts[k].uses) {
        const IrVariable *root = use->access->root;
        assigns_vector |=
            ir_is_long_local(root) && root->rank == 1 && use->access->flow.how & IR_WRITES;
    }
    return loops > 1 || (loops && assigns_vector);
}

IrStageGraph ir_link_stages(IrStages stages)
{
    const int count = stages.all.count;
    IrStageGraph graph = {stages,
                          {stages.trial->known.fixed,
                           ir_effects(ir_stage_statements(&stages, 0, count - 1)),
                           .index = stages.level},
                          NEW_PASSING(IrStageFacts, count),
                          .dependences = NEW_PASSING(IrDependence, count * count)};
    VEC_EACH (array, stages.arrays) {
        VEC_PUSH_PASSING(graph.streams, NEW_PASSING(IrStream, 0));
        VEC_LAST(graph.streams)->array = *array;
    }
    for (int k = 0; k < count; k++) {
        find_uses(&graph, k);
        for (int use = 0; stages.all.items[k].is_sweep && use < graph.facts[k].uses.count; use++)
            join_stream(&graph, &graph.facts[k].uses.items[use], k);
        for (int earlier = 0; earlier < k; earlier++)
            between(&graph, earlier, k)->exists = depends(&graph, earlier, k);
    }
    for (int k = 0; k < count; k++) {
        IrStage *stage = &stages.all.items[k];
        bool may_join = stage->is_sweep || (stage->statement->kind != IR_DECLARE &&
                                            !graph.facts[k].is_immovable && !is_nest(&graph, k));
        if (!may_join)
            stage->span = (IrSpan){0};
        if (may_join && !stage->span.first)
            find_level_in_stream(&graph, k);
        if (may_join && !stage->span.first)
            borrow_level(&graph, k);
        for (int use = 0; !stage->is_sweep && use < graph.facts[k].uses.count; use++)
            join_stream(&graph, &graph.facts[k].uses.items[use], k);
    }
    for (int later = 0; later < count; later++)
        for (int earlier = 0; earlier < later; earlier++)
            if (between(&graph, earlier, later)->exists)
                find_lags(&graph, earlier, later);
    return graph;
}
