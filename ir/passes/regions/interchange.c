// Makes one launch of a sequential loop round parallel ones, as in a sweep through the levels of a
// column: each thread takes one iteration of the parallel loops, for every trip of the other. The
// exchanged nest is built as a copy, and kept if its new outer loops prove to be independent.
//
// The same goes for such a sweep within each iteration of a launch, as in `do k; do j; do i` where
// only j carries a dependence: i then becomes a further level of that launch. If the statements
// beside the sweep have other bounds, that level spans them all, or else each gets its own launch.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/analysis/sums.h"

enum { MOST_LEVELS = 14, FEW_TRIPS = 11, MOST_PARTS = 6 };

typedef struct {
    IrStmtList model; // the levels of the first launch
    IrVariableList indices;
    IrStmtList launches;
    IrStmtList between; // host statements, without their bodies
    int labels;
} Exchange;

static bool conforms(const Exchange *exchange, const IrLaunch *launch)
{
    if (!launch->levels.count || launch->levels.count != exchange->model.count ||
        launch->facts->accumulations.count || !ir_runs_along_columns(VEC_LAST(launch->levels)))
        return false;
    VEC_EACH (sharing, launch->facts->scalars)
        if (sharing->role == IR_ROLE_SHARED || sharing->is_result || sharing->is_checked)
            return false;
    for (int k = 0; k < launch->levels.count; k++) {
        const IrStmt *own = launch->levels.items[k], *model = exchange->model.items[k];
        if (own->variable->type != model->variable->type || ir_is_live_after(own, own->variable) ||
            !ir_same_expression(own->first, model->first) ||
            !ir_same_expression(own->last, model->last) ||
            !ir_same_expression(own->step, model->step))
            return false;
    }
    return true;
}

static bool gather(Exchange *exchange, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_LAUNCH) {
            exchange->model =
                exchange->launches.count ? exchange->model : statement->launch->levels;
            VEC_PUSH(exchange->launches, statement);
            if (!conforms(exchange, statement->launch))
                return false;
            continue;
        }
        const IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
        IrStmt *head = arena_alloc_passing(sizeof(IrStmt));
        *head = *statement;
        head->body = head->otherwise = (IrStmtList){0};
        VEC_PUSH(exchange->between, head);
        if ((declared && declared->rank && !declared->base) || statement->kind == IR_STOP ||
            !gather(exchange, statement->body) || !gather(exchange, statement->otherwise))
            return false;
    }
    return true;
}

// Finds the copy of a level, which is as far down as the original.
static IrStmt *counterpart(const IrStmt *sought, IrStmtList originals, IrStmtList copies)
{
    for (int k = 0; k < originals.count; k++) {
        IrStmt *found = originals.items[k] == sought
                            ? copies.items[k]
                            : counterpart(sought, originals.items[k]->body, copies.items[k]->body);
        if (found)
            return found;
    }
    return NULL;
}

// Replaces each launch among the copies by one iteration, with the new indices.
static void dissolve_launches(Exchange *exchange, IrStmtList originals, IrStmtList copies)
{
    for (int k = 0; k < copies.count; k++) {
        IrStmt *copy = copies.items[k];
        const IrStmt *original = originals.items[k];
        if (copy->kind != IR_LAUNCH) {
            dissolve_launches(exchange, original->body, copy->body);
            dissolve_launches(exchange, original->otherwise, copy->otherwise);
            continue;
        }
        IrStmtList levels = {0};
        IrRewriter rewriter = {.variables = arena_table_passing()};
        VEC_EACH (level, original->launch->levels) {
            IrVariable *index = exchange->indices.items[levels.count];
            VEC_PUSH(levels, counterpart(*level, original->body, copy->body));
            g_hash_table_insert(rewriter.variables, VEC_LAST(levels)->variable, index);
        }
        IrStmt end = {IR_GOTO,
                      .text = text_format("next_%d_%d", copy->at.line, ++exchange->labels)};
        bool jumps = ir_effects(copy->body)->has_jumps;
        IrStmtList iteration = ir_take_iteration(levels, &end);
        ir_rewrite_statements(&rewriter, iteration);
        *copy = (IrStmt){IR_BLOCK, .at = copy->at};
        VEC_PUSH(copy->body, ir_block(copy->at, iteration));
        if (jumps)
            ir_append(&copy->body, IR_LABEL, copy->at)->text = end.text;
    }
}

// Every thread repeats what stands between the launches, and has only a part of their sums.
static bool keeps_meaning(const Exchange *exchange, const IrNest *nest)
{
    VEC_EACH (sharing, nest->facts->scalars)
        if (sharing->role == IR_ROLE_SHARED || sharing->is_result)
            return false;
    VEC_EACH (launch, exchange->launches)
        VEC_EACH (own, (*launch)->launch->facts->scalars) {
            const IrSharing *whole = ir_sharing_of(nest->facts, own->variable);
            if (own->role == IR_ROLE_REDUCED && (!whole || whole->role != IR_ROLE_REDUCED))
                return false;
        }
    const IrEffects *between = ir_effects(exchange->between);
    VEC_EACH (group, between->groups) {
        const IrSharing *whole = ir_sharing_of(nest->facts, (*group)->root);
        if ((*group)->writes.count && whole && whole->role != IR_ROLE_PRIVATE)
            return false;
    }
    return nest->levels.count == exchange->model.count && !nest->facts->accumulations.count;
}

static void try_interchange(const IrRegion *region, IrStmt **place)
{
    IrStmt *outer = *place;
    Exchange exchange = {0};
    const IrStmtList original = {place, 1, 0};
    if (!gather(&exchange, original) || !exchange.launches.count)
        return;
    const IrEffects *effects = ir_effects(original);
    VEC_EACH (level, exchange.model) {
        if (!ir_is_invariant(effects, (*level)->first) ||
            !ir_is_invariant(effects, (*level)->last) ||
            !ir_is_invariant(effects, (*level)->step) || effects->escapes.count)
            return;
        IrVariable *index =
            ir_variable((*level)->variable->name, (*level)->at, IR_LOCAL, (*level)->variable->type);
        VEC_PUSH(exchange.indices, index);
    }
    IrStmtList body =
        ir_copy_statements(&(IrRewriter){.variables = arena_table_passing()}, original);
    dissolve_launches(&exchange, original, body);
    for (int k = exchange.model.count - 1; k >= 0; k--) {
        IrStmtList wrapped = {0};
        ir_append_declare(&wrapped, exchange.indices.items[k]);
        IrStmt *level = ir_append(&wrapped, IR_DO, exchange.model.items[k]->at);
        *level = *exchange.model.items[k];
        level->variable = exchange.indices.items[k];
        level->body = body;
        level->claims = NULL;
        level->live = outer->live;
        body = wrapped;
    }
    // Atomics that had an order between launches keep it.
    IrLoopSetting setting = {IR_REGION_SERIAL, region->reductions, NULL, false};
    IrNest nest = ir_find_nest(body.items[1], setting, exchange.model.count, NULL);
    if (!nest.levels.count || !keeps_meaning(&exchange, &nest))
        return;
    IrStmtList launch = {0};
    *place = ir_append(&launch, IR_LAUNCH, exchange.model.items[0]->at);
    (*place)->body = body;
    *((*place)->launch = NEW(IrLaunch)) = (IrLaunch){nest.levels, nest.facts, true};
}

// ---- Sweeps within a launch ----

// Wraps the parallel nests in launches, and returns whether any lies in a sequential loop.
static bool mark_launches(IrLoopSetting setting, IrStmtList list, bool is_in_loop)
{
    bool has_sweep = false;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        const IrNest nest = statement->kind == IR_DO
                                ? ir_find_nest(statement, setting, MOST_LEVELS, ir_host_has_bounds)
                                : (IrNest){0};
        if (!nest.levels.count || !ir_host_has_bounds(statement) ||
            ir_has_few_trips(nest.levels, FEW_TRIPS)) {
            const bool repeats = is_in_loop || statement->kind == IR_DO;
            has_sweep |= mark_launches(setting, statement->body, repeats);
            has_sweep |= mark_launches(setting, statement->otherwise, repeats);
            continue;
        }
        *each = ir_block(statement->at, (IrStmtList){0});
        (*each)->kind = IR_LAUNCH;
        VEC_PUSH((*each)->body, statement);
        *((*each)->launch = NEW(IrLaunch)) = (IrLaunch){nest.levels, nest.facts, false};
        has_sweep |= is_in_loop;
    }
    return has_sweep;
}

static bool has_nested_loops(IrStmtList list, int depth)
{
    VEC_EACH (statement, list) {
        const int inside = depth - ((*statement)->kind == IR_DO);
        if (!inside || has_nested_loops((*statement)->body, inside) ||
            has_nested_loops((*statement)->otherwise, inside))
            return true;
    }
    return false;
}

static bool may_hold_sweep(const IrRegion *region, const IrStmt *statement)
{
    const IrLaunch *launch = statement->launch;
    if (!launch->levels.count || region->gives_grid || region->gives_block ||
        launch->facts->accumulations.count ||
        !has_nested_loops(VEC_LAST(launch->levels)->body, 2) ||
        ir_effects(statement->body)->kinds & ~(unsigned)IR_EFFECT_WIDE_ACTUAL)
        return false;
    VEC_EACH (sharing, launch->facts->scalars)
        if (sharing->role == IR_ROLE_SHARED || sharing->is_result || sharing->is_checked ||
            sharing->needs_value || sharing->restarts)
            return false;
    return true;
}

// A copy of the launch, in which an iteration runs `count` of its statements from `first` on.
static IrStmt *part_of(const IrStmt *statement, int first, int count)
{
    IrStmt *copy = ir_block(statement->at, ir_fresh_copy(NULL, statement->body));
    copy->kind = IR_LAUNCH;
    copy->live = statement->live;
    *(copy->launch = NEW(IrLaunch)) =
        (IrLaunch){.is_interchanged = statement->launch->is_interchanged};
    const IrStmtList levels = statement->launch->levels;
    copy->launch->levels = (IrStmtList){NEW_ARRAY(IrStmt *, levels.count), levels.count, 0};
    for (int k = 0; k < levels.count; k++)
        copy->launch->levels.items[k] = counterpart(levels.items[k], statement->body, copy->body);
    IrStmt *innermost = VEC_LAST(copy->launch->levels);
    const IrStmtList kept = {innermost->body.items + first, count, 0};
    innermost->body = (IrStmtList){0};
    ir_append_all(&innermost->body, kept);
    return copy;
}

// Gives a part at least `fewest` levels, and says whether it could.
static bool find_levels(const IrRegion *region, IrStmt *part, int fewest, int most)
{
    const IrLoopSetting setting = {region->kind, region->reductions, NULL, false};
    const IrNest nest =
        ir_find_nest(part->launch->levels.items[0], setting, most, ir_host_has_bounds);
    part->launch->levels = nest.levels;
    part->launch->facts = nest.facts;
    return nest.levels.count >= fewest && !nest.facts->accumulations.count;
}

// A part that this fails on is of no further use.
static bool exchange_sweep(const IrRegion *region, IrStmt *part)
{
    IrStmt *innermost = VEC_LAST(part->launch->levels),
           *sweep = ir_block(innermost->at, innermost->body);
    sweep->live = innermost->live;
    if (!mark_launches((IrLoopSetting){region->kind, region->reductions, NULL, false}, sweep->body,
                       false))
        return false;
    try_interchange(region, &sweep);
    if (sweep->kind != IR_LAUNCH)
        return false;
    innermost->body = sweep->body;
    part->launch->is_interchanged = true;
    const int depth = part->launch->levels.count + sweep->launch->levels.count;
    return depth <= MOST_LEVELS && find_levels(region, part, depth, depth);
}

// Whether an iteration's statements hand nothing on to one another, except through arrays.
static bool can_distribute(const IrLaunch *launch)
{
    const IrStmtList body = VEC_LAST(launch->levels)->body;
    VEC_EACH (each, body) {
        const IrStmtList alone = {each, 1, 0};
        const IrFlows *flows = ir_flows(alone);
        if ((*each)->kind == IR_DECLARE || (*each)->kind == IR_LABEL ||
            ir_effects(alone)->escapes.count)
            return false;
        VEC_EACH (flow, flows->all)
            if ((*flow)->own.exposed && ir_sharing_of(launch->facts, (*flow)->root))
                return false;
    }
    const IrStmt *loop = launch->levels.items[0]; // whose bounds each part evaluates again
    const IrEffects *effects = ir_loop_effects(loop);
    return body.count > 1 && body.count <= MOST_PARTS && launch->levels.count == 1 &&
           ir_is_invariant(effects, loop->first) && ir_is_invariant(effects, loop->last) &&
           ir_is_invariant(effects, loop->step);
}

// An array statement counts from 1. Returns how far its target's first subscript is ahead of that.
static IrExpr *lead_of_target(const IrStmt *level)
{
    const IrExpr *store = level->body.count == 1 && ir_claims(level)->order == IR_ORDER_ELEMENTWISE
                              ? level->body.items[0]->value
                              : NULL;
    if (!store || store->kind != IR_ASSIGN || ir_operand(store, 0)->kind != IR_ELEMENT)
        return number(0);
    IrSum sum = ir_sum_of(NULL, ir_operand(ir_operand(store, 0), 1));
    ir_add_term(&sum, ir_use(level->variable), -1);
    IrExpr *lead = sum.count <= IR_MOST_TERMS ? ir_spell_sum(&sum, ir_index_type()) : NULL;
    return lead && !ir_count_uses(lead, level->variable) ? lead : number(0);
}

// Parts that have an array in common have ranges that lie close together.
static bool can_span(IrStmtList parts)
{
    const IrEffects *first = ir_effects(parts.items[0]->body);
    bool are_related = false;
    VEC_EACH (group, first->groups) {
        bool is_common =
            (*group)->writes.count && (*group)->root && (*group)->writes.items[0]->path;
        VEC_EACH (part, parts)
            is_common =
                is_common && ir_accesses_to(ir_effects((*part)->body), (*group)->root)->all.count;
        are_related |= is_common;
    }
    VEC_EACH (part, parts) {
        const IrLaunch *launch = (*part)->launch;
        const IrStmt *level = VEC_LAST(launch->levels);
        const IrType *type = level->variable->type;
        if (launch->levels.count != 2 || (level->step && !is_literal(level->step, 1)) ||
            (type != int_type() && type != ir_index_type()) || ir_effects(level->body)->has_jumps)
            return false;
        VEC_EACH (sharing, launch->facts->scalars)
            if (sharing->role != IR_ROLE_PRIVATE)
                return false;
    }
    return are_related;
}

// One launch whose second level spans those of all the parts, each of which runs within its own
// range. NULL unless that level proves to be independent.
static IrStmt *spanning(const IrRegion *region, const IrStmt *statement, IrStmtList parts)
{
    IrStmt *whole = part_of(statement, 0, 0), *outer = whole->launch->levels.items[0];
    const IrStmt *model = VEC_LAST(VEC_LAST(parts)->launch->levels);
    IrExpr *index =
        ir_append_local(&outer->body, model->at, model->variable->name, ir_index_type(), NULL);
    IrStmt *span = ir_append(&outer->body, IR_DO, model->at);
    *span = (IrStmt){IR_DO, model->at, index->variable, .step = ir_index(1), .live = outer->live};
    VEC_EACH (part, parts) {
        const IrStmtList levels = (*part)->launch->levels;
        IrRewriter rewriter = {.variables = arena_table_passing()};
        g_hash_table_insert(rewriter.variables, levels.items[0]->variable, outer->variable);
        const IrStmtList copy = ir_fresh_copy(&rewriter, levels.items[0]->body);
        IrStmt *level = counterpart(levels.items[1], levels.items[0]->body, copy);
        IrExpr *lead = lead_of_target(level);
        IrExpr *first = ir_cast(index->type, plus(level->first, lead)),
               *last = ir_cast(index->type, plus(level->last, lead));
        span->first = span->first ? combine(IR_OP_MIN, span->first, first) : first;
        span->last = span->last ? combine(IR_OP_MAX, span->last, last) : last;
        *level =
            (IrStmt){IR_IF, level->at,
                     .value = both(combine(IR_OP_GREATER_EQUAL, index, first),
                                   combine(IR_OP_LESS_EQUAL, index, last)),
                     .body = ir_copy_with_value(level->body, level->variable, minus(index, lead))};
        VEC_PUSH(span->body, ir_block(level->at, copy));
    }
    whole->launch->is_interchanged = true;
    return find_levels(region, whole, 2, 2) ? whole : NULL;
}

static void deepen_launch(const IrRegion *region, IrStmt **place)
{
    const IrStmt *statement = *place;
    if (!may_hold_sweep(region, statement))
        return;
    const int count = VEC_LAST(statement->launch->levels)->body.count;
    IrStmt *whole = part_of(statement, 0, count);
    if (exchange_sweep(region, whole)) {
        *place = whole;
        return;
    }
    if (!can_distribute(statement->launch))
        return;
    IrStmtList parts = {0};
    bool has_sweep = false;
    for (int k = 0; k < count; k++) {
        VEC_PUSH(parts, part_of(statement, k, 1));
        if (exchange_sweep(region, VEC_LAST(parts))) {
            has_sweep = true;
            continue;
        }
        VEC_LAST(parts) = part_of(statement, k, 1);
        if (!find_levels(region, VEC_LAST(parts), 2, MOST_LEVELS) ||
            !ir_repeats_little(VEC_LAST(parts)->launch->levels))
            return;
    }
    if (!has_sweep)
        return;
    whole = can_span(parts) ? spanning(region, statement, parts) : NULL;
    *place = whole ? whole : ir_block(statement->at, parts);
}

static void interchange_within(const IrRegion *region, IrStmtList list)
{
    VEC_EACH (statement, list) {
        if ((*statement)->kind == IR_LAUNCH) {
            deepen_launch(region, statement);
            continue;
        }
        interchange_within(region, (*statement)->body);
        interchange_within(region, (*statement)->otherwise);
        if ((*statement)->kind == IR_DO)
            try_interchange(region, statement);
    }
}

void ir_interchange(IrFunction *region)
{
    interchange_within(region->region, region->body);
}
