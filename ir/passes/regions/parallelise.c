// A loop whose iterations are independent becomes one launch. So does each run of other statements
// that need the device, on a single thread. What remains stays on the host: statements on scalars,
// and the loops and conditions round parallel launches.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"

// One thread finishes this many iterations sooner than a launch starts.
enum { FEW_ITERATIONS = 16, MOST_LEVELS = 14 };

typedef struct {
    const IrStmt *loop;
    const char *obstacle;
} InOrder;

typedef struct {
    IrRegion *region;
    IrLoopSetting setting;
    VEC(InOrder) in_order;
    int parallel_launches; // that are worth their cost
    int launches;
    bool keeps_address; // of a host variable, in a launch that others may follow
} Planner;

static bool plan_list(Planner *planner, IrStmtList list, IrStmtList *out);

static bool host_knows_bounds(const IrStmt *loop)
{
    IrStmt bounds = {IR_EVALUATE, .first = loop->first, .last = loop->last, .step = loop->step};
    return ir_host_ability(&bounds) != IR_HOST_CANNOT;
}

static bool is_all_on_host(IrStmtList list)
{
    VEC_EACH (statement, list) {
        const IrVariable *variable = (*statement)->variable;
        if (ir_host_ability(*statement) != IR_HOST_CAN ||
            (variable && variable->rank && !variable->base) ||
            !is_all_on_host((*statement)->body) || !is_all_on_host((*statement)->otherwise))
            return false;
    }
    return true;
}

static IrStmt *append_launch(Planner *planner, IrStmtList *out, IrStmt *first, IrLaunch launch)
{
    IrStmt *statement = ir_append(out, IR_LAUNCH, first->at);
    VEC_PUSH(statement->body, first);
    *(statement->launch = NEW(IrLaunch)) = launch;
    planner->launches++;
    return statement;
}

// The same construct, whose bounds or condition are first assigned to variables.
static IrStmt *with_plain_head(const IrStmt *construct)
{
    IrStmtList steps = {0};
    IrStmt *copy = NEW(IrStmt);
    *copy = *construct;
    IrExpr **parts[] = {&copy->value, &copy->first, &copy->last, &copy->step};
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
        if (*parts[k] && !ir_constant(*parts[k], NULL))
            *parts[k] = ir_append_local(&steps, copy->at, k ? "bound" : "condition",
                                        (*parts[k])->type, *parts[k]);
    const IrFlows *flows = ir_flows(steps);
    VEC_EACH (flow, flows->all) // a function may assign its arguments
        if ((*flow)->own.written)
            VEC_EACH (step, steps)
                VEC_PUSH((*step)->live, (*flow)->root);
    if (construct->kind != IR_WHILE) {
        VEC_PUSH(steps, copy);
        return ir_block(copy->at, steps);
    }
    ir_append(ir_append_if(&steps, copy->at, negation(copy->value)), IR_BREAK, copy->at);
    ir_append_all(&steps, copy->body);
    *copy = (IrStmt){IR_WHILE, copy->at, .body = steps};
    return copy;
}

// Keeps a construct on the host if that lets something inside it run in parallel.
static bool plan_on_host(Planner *planner, const IrStmt *construct, IrStmtList *out)
{
    const Planner before = *planner;
    if (ir_host_ability(construct) == IR_HOST_CANNOT &&
        (construct->kind == IR_DO
             ? !construct->variable->by_reference
             : construct->kind == IR_IF || (construct->kind == IR_WHILE && !construct->step)))
        construct = with_plain_head(construct);
    IrStmt *copy = NEW(IrStmt);
    *copy = *construct;
    copy->body = copy->otherwise = (IrStmtList){0};
    if (construct->kind != IR_SWITCH && ir_host_ability(construct) != IR_HOST_CANNOT &&
        plan_list(planner, construct->body, &copy->body) &&
        plan_list(planner, construct->otherwise, &copy->otherwise) &&
        planner->parallel_launches > before.parallel_launches) {
        VEC_PUSH(*out, copy);
        return true;
    }
    planner->parallel_launches = before.parallel_launches;
    planner->launches = before.launches;
    planner->keeps_address = before.keeps_address;
    return false;
}

static void note_order(Planner *planner, const IrStmt *loop, const char *obstacle)
{
    if (ir_claims(loop)->order != IR_ORDER_SEQUENTIAL)
        VEC_PUSH(planner->in_order, (InOrder){loop, obstacle});
}

// Under `!$cuf` and in C, the directive's loop must run in parallel unless its arrays forbid it.
static void refuse_faults(const IrLoopFacts *facts)
{
    if (facts->exit)
        error_at(facts->exit->at,
                 "this branch would leave a loop whose iterations run at the same time");
    VEC_EACH (fault, facts->faults)
        error_at(
            fault->at,
            "%s; make it a reduction, assign it first in each iteration, or name it in 'private'",
            fault->text);
}

bool ir_host_has_bounds(const IrStmt *loop)
{
    IrStmt bounds = {IR_EVALUATE, .first = loop->first, .last = loop->last, .step = loop->step};
    return ir_host_ability(&bounds) == IR_HOST_CAN;
}

bool ir_repeats_little(IrStmtList levels)
{
    IrStmtList all = {0}, inside = {0};
    ir_flatten_statements(levels.items[0]->body, &all);
    ir_flatten_statements(VEC_LAST(levels)->body, &inside);
    for (int k = 0; k < all.count - inside.count; k++) {
        const IrExprList parts = ir_all_own_expressions(all.items[k]);
        VEC_EACH (part, parts)
            if ((*part)->kind == IR_CALL || (*part)->kind == IR_LIBRARY_CALL)
                return false;
    }
    return true;
}

// A directive that names a depth but no shape gets further levels if they run along memory.
static bool is_better(const IrNest *deeper, const IrNest *asked)
{
    if (deeper->levels.count <= asked->levels.count || deeper->facts->accumulations.count ||
        !ir_repeats_little(deeper->levels))
        return false;
    int lead = 0;
    VEC_EACH (access, deeper->effects->all) {
        IrLocality outer = {0}, inner = {0};
        for (int k = 0; k < deeper->levels.count; k++) {
            const IrLocality own =
                ir_locality(deeper->effects, *access, deeper->levels.items[k]->variable);
            IrLocality *side = k < asked->levels.count ? &outer : &inner;
            *side = (IrLocality){side->near | own.near, side->far | own.far};
        }
        lead += inner.near && outer.far;
    }
    return lead > 0;
}

static bool calls_vector_routine(IrStmtList list)
{
    VEC_EACH (statement, list) {
        const IrExprList parts = ir_all_own_expressions(*statement);
        VEC_EACH (part, parts)
            if ((*part)->kind == IR_CALL && (*part)->function->has_vector_loops)
                return true;
        if (calls_vector_routine((*statement)->body) ||
            calls_vector_routine((*statement)->otherwise))
            return true;
    }
    return false;
}

// `continues` says that a serial launch is open, which may as well take a short loop.
static bool plan_loop(Planner *planner, IrStmt *loop, IrStmtList *out, bool continues)
{
    const IrRegion *region = planner->region;
    const bool is_directed = region->kind <= IR_REGION_CONCURRENT;
    if (!host_knows_bounds(loop))
        return plan_on_host(planner, loop, out);
    IrNest nest =
        ir_find_nest(loop, planner->setting,
                     region->most_levels ? region->most_levels : MOST_LEVELS, host_knows_bounds);
    if (!nest.levels.count) {
        if (region->kind == IR_REGION_LOOP && (nest.facts->exit || nest.facts->faults.count))
            refuse_faults(nest.facts);
        else
            note_order(planner, loop, nest.facts->obstacle);
        return !is_directed && plan_on_host(planner, loop, out);
    }
    if (nest.levels.count == region->most_levels && !region->gives_grid && !region->gives_block) {
        IrNest deeper = ir_find_nest(loop, planner->setting, MOST_LEVELS, ir_host_has_bounds);
        deeper.why_unmapped = NULL;
        deeper.is_dependent = false;
        nest = is_better(&deeper, &nest) ? deeper : nest;
    }
    const bool is_tiny = ir_has_few_trips(nest.levels, FEW_ITERATIONS) && !is_directed &&
                         !calls_vector_routine(loop->body);
    bool has_arrays = nest.facts->accumulations.count;
    VEC_EACH (statement, VEC_LAST(nest.levels)->body)
        has_arrays |= (*statement)->kind == IR_DECLARE && (*statement)->variable->is_private;
    if (is_tiny && !has_arrays && plan_on_host(planner, loop, out))
        return true;
    if (is_tiny && continues && !ir_claims(loop)->has_directive &&
        nest.effects->all.count < FEW_ITERATIONS)
        return false;
    if (nest.facts->misuse.text)
        warning_at(nest.facts->misuse.at, "%s", nest.facts->misuse.text);
    if (region->most_levels && nest.why_unmapped)
        info_at(loop->at, "%d of %d loops run in parallel: %s", nest.levels.count,
                region->most_levels, nest.why_unmapped);
    else if (nest.is_dependent && !ir_claims(nest.unmapped)->asks_vector)
        note_order(planner, nest.unmapped, nest.why_unmapped);
    append_launch(planner, out, loop, (IrLaunch){nest.levels, nest.facts, false});
    planner->parallel_launches += !is_tiny;
    return true;
}

static bool has_long_loop(IrStmtList list)
{
    VEC_EACH (each, list)
        if (((*each)->kind == IR_DO &&
             !ir_has_few_trips((IrStmtList){each, 1, 0}, FEW_ITERATIONS)) ||
            has_long_loop((*each)->body) || has_long_loop((*each)->otherwise))
            return true;
    return false;
}

// Returns false if it needs one thread of the device.
static bool plan_statement(Planner *planner, IrStmt *statement, IrStmtList *out, bool continues)
{
    const IrStmtList alone = {&statement, 1, 0};
    const bool is_simple = !statement->body.count && !statement->otherwise.count;
    const bool is_directed = planner->region->kind <= IR_REGION_CONCURRENT;
    const bool needs_device = is_directed || !is_all_on_host(alone);
    // The host could run a loop on scalars alone, such as a quadrature, but not in parallel.
    if ((statement->kind == IR_DO || !is_simple) && (needs_device || has_long_loop(alone))) {
        if (statement->kind == IR_DO ? plan_loop(planner, statement, out, continues)
                                     : plan_on_host(planner, statement, out))
            return true;
        if (needs_device)
            return false;
    }
    IrHostAbility ability = ir_host_ability(statement);
    if (ability == IR_HOST_CANNOT ||
        (ability == IR_HOST_MUST_FETCH && continues && statement->kind != IR_DECLARE))
        return false;
    VEC_PUSH(*out, statement);
    return true;
}

// Returns false if a jump or a declaration would have to reach from one launch to another.
static bool plan_list(Planner *planner, IrStmtList list, IrStmtList *out)
{
    IrStmt *serial = NULL;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (plan_statement(planner, statement, out, serial)) {
            serial = NULL;
            continue;
        }
        if (statement->kind == IR_DECLARE) { // the host may hold a scalar that the device sets
            IrVariable *own = ir_copy_variable(statement->variable);
            if (own->rank || own->by_reference || own->type->kind == IR_NAMED || !own->initial)
                return false;
            IrStmt *bare = ir_append(out, IR_DECLARE, statement->at);
            bare->variable = statement->variable;
            bare->is_bare = true;
            IrStmtList assignment = {0};
            ir_append_evaluate(&assignment, statement->at,
                               ir_assign(ir_use(bare->variable), own->initial));
            statement = assignment.items[0];
            VEC_PUSH(statement->live, bare->variable);
            VEC_EACH (variable, (*each)->live)
                VEC_PUSH(statement->live, *variable);
            serial = NULL;
        }
        const IrEffects *effects = ir_effects((IrStmtList){&statement, 1, 0});
        if (effects->escapes.count)
            return false;
        VEC_EACH (access, effects->all)
            planner->keeps_address |= (*access)->flow.how & IR_ESCAPES &&
                                      ir_is_scalar((*access)->root) &&
                                      !(*access)->root->by_reference && !(*access)->is_indirect &&
                                      !g_hash_table_contains(effects->declared, (*access)->root);
        if (serial)
            VEC_PUSH(serial->body, statement);
        else
            serial = append_launch(planner, out, statement, (IrLaunch){0});
    }
    return true;
}

// The user asked for threads, so say even without -Minfo that something round a loop forbids them.
static void warn_if_confined(const Planner *planner, IrStmtList list)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrExpr *call = statement->kind == IR_EVALUATE ? statement->value : NULL;
        bool is_told = false;
        VEC_EACH (order, planner->in_order)
            is_told |= order->loop == statement;
        if (call && call->kind == IR_CALL && call->function->has_vector_loops)
            warning_at(statement->at, "the loops of '%s' run in order: the call is in no gang loop",
                       call->function->name);
        if (ir_claims(statement)->order != IR_ORDER_INDEPENDENT ||
            !ir_claims(statement)->has_directive) {
            warn_if_confined(planner, statement->body);
            warn_if_confined(planner, statement->otherwise);
        } else if (!is_told && !ir_has_few_trips((IrStmtList){each, 1, 0}, FEW_ITERATIONS)) {
            warning_at(statement->at,
                       "the loop runs in order: the host cannot run the construct that it lies in");
        }
    }
}

static void finish_serial_launches(const Planner *planner, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->is_bare)
            statement->variable->initial = NULL;
        if (statement->kind != IR_LAUNCH) {
            finish_serial_launches(planner, statement->body);
            finish_serial_launches(planner, statement->otherwise);
        } else if (!statement->launch->levels.count) {
            statement->launch->facts = ir_analyse_serial(statement->body);
            if (planner->region->kind != IR_REGION_SERIAL && !error_count())
                warn_if_confined(planner, statement->body);
        }
    }
}

void ir_parallelise(IrFunction *function)
{
    IrRegion *region = function->region;
    Planner planner = {
        region, .setting = {region->kind, region->reductions, .keeps_races = region->gives_grid}};
    IrStmtList planned = {0};
    bool is_planned = region->kind != IR_REGION_SERIAL &&
                      plan_list(&planner, function->body, &planned) &&
                      !(planner.keeps_address && planner.launches > 1);
    bool has_parallel = false;
    IrStmtList all = {0};
    ir_flatten_statements(planned, &all);
    VEC_EACH (statement, all)
        has_parallel |=
            is_planned && (*statement)->kind == IR_LAUNCH && (*statement)->launch->levels.count;
    region->stays_on_host = region->kind == IR_REGION_CONCURRENT && !has_parallel;
    VEC_EACH (order, planner.in_order) {
        const bool is_claimed = ir_claims(order->loop)->order == IR_ORDER_INDEPENDENT;
        if (is_claimed || !region->is_alternative)
            (is_claimed ? warning_at : info_at)(
                order->loop->at, "the loop %s: %s",
                region->stays_on_host ? "stays on the host" : "runs in order", order->obstacle);
    }
    if (region->stays_on_host) {
        function->body = (IrStmtList){0};
        return;
    }
    if (has_parallel) {
        function->body = planned;
    } else if (!is_all_on_host(function->body)) {
        IrStmtList whole = function->body;
        function->body = (IrStmtList){0};
        IrStmt *launch = append_launch(&planner, &function->body, whole.items[0], (IrLaunch){0});
        launch->body = whole;
        launch->at = function->at;
    }
    finish_serial_launches(&planner, function->body);
}
