// Rewrites the statements that a team shares.
//
// Whatever may write memory stands between two barriers, so the statements that every lane repeats
// see the same values in each.
#include "ir/passes/mapping/teams.h"

#include "base/arena.h"
#include "base/text.h"

enum { LIGHT_NODES = 48, LOADS_IN_FLIGHT = 8 };

typedef struct {
    GHashTable *tasks;
    GHashTable *indexed; // the arrays whose elements are used, and not only their bounds
    IrTeamWidth width;
    bool lends_arrays;
} Sharing;

IrExpr *ir_ask_team(const char *function)
{
    return ir_library_call(function, int_type(), (IrExprList){0});
}

static void append_barrier(IrStmtList *out, Location at)
{
    const IrStmt *last = out->count ? VEC_LAST(*out) : NULL;
    if (!last || last->kind != IR_EVALUATE || !text_equal(last->value->text, "cufc_barrier_team"))
        ir_append_evaluate(
            out, at,
            ir_library_call("cufc_barrier_team", ir_scalar_type(IR_VOID, 0), (IrExprList){0}));
}

// A trip that reads a checked scalar must have assigned it, whatever its lane's earlier trips did.
static void forget_assignments(const IrNest *nest, IrStmtList *body)
{
    VEC_EACH (sharing, nest->facts->scalars)
        if (sharing->variable->tracker && (sharing->is_checked || sharing->is_result)) {
            const IrType *mask = ir_scalar_type(IR_UNSIGNED, 8);
            ir_append_evaluate(
                body, nest->levels.items[0]->at,
                ir_assign(ir_member(ir_use(sharing->variable->tracker), "assigned", mask),
                          zero_of(mask)));
        }
}

static void merge_trackers(const IrNest *nest, IrStmtList *out)
{
    const IrType *mask = ir_scalar_type(IR_UNSIGNED, 8);
    VEC_EACH (group, nest->effects->groups)
        for (int k = 0; ir_is_tracker((*group)->root) && k < 2; k++) {
            IrExpr *notes = ir_member(ir_use((*group)->root), k ? "missed" : "assigned", mask);
            ir_append_evaluate(out, nest->levels.items[0]->at,
                               ir_assign(notes, ir_reducing("cufc_barrier_team_total",
                                                            REDUCE_BIT_OR, mask, IR_LIST(notes))));
        }
}

// Writes a number of a nest's iterations as a position on each level, in variables.
static IrExprList positions_of(IrStmtList *out, Location at, const char *name, IrExpr *iterations,
                               IrExprList counts)
{
    IrExprList positions = {NEW_ARRAY(IrExpr *, counts.count), counts.count, 0};
    for (int k = counts.count - 1; k >= 0; k--) {
        IrExpr *count = combine(IR_OP_MAX, counts.items[k], number(1));
        positions.items[k] = ir_append_local(
            out, at, name, count->type,
            ir_cast(count->type, k ? combine(IR_OP_REMAINDER, iterations, count) : iterations));
        iterations = combine(IR_OP_DIVIDE, iterations, count);
    }
    return positions;
}

// Moves the positions on to the lane's next turn, by carrying, which is cheaper than dividing.
static void append_advance(IrStmtList *body, Location at, IrExprList positions, IrExprList spacings,
                           IrExprList counts)
{
    IrExpr *carry = number(0);
    for (int k = counts.count - 1; k >= 0; k--) {
        IrExpr *next = plus(plus(positions.items[k], spacings.items[k]), carry);
        if (k) {
            IrExpr *wraps = ir_append_local(body, at, "wraps", ir_bool_type(),
                                            combine(IR_OP_GREATER_EQUAL, next, counts.items[k]));
            next = minus(next, choose(wraps, counts.items[k], zero_of(counts.items[k]->type)));
            carry = ir_cast(int_type(), wraps);
        }
        ir_append_evaluate(body, at,
                           ir_assign(positions.items[k], ir_cast(positions.items[k]->type, next)));
    }
}

// The one element of a trip's own array that the trip uses, if it does nothing else with the array.
static IrExpr *only_element(IrStmtList trip, const IrVariable *array)
{
    const IrEffects *effects = ir_effects(trip);
    const IrAccessList uses = ir_accesses_to(effects, array)->all;
    IrExpr *element = uses.count ? VEC_LAST(uses)->place : NULL;
    if (!element || element->kind != IR_ELEMENT ||
        ir_plain_variable(ir_operand(element, 0)) != array)
        return NULL;
    for (int k = 1; k < element->operands.count; k++)
        if (!ir_is_invariant(effects, ir_operand(element, k)))
            return NULL;
    IrStmtList all = {0};
    ir_flatten_statements(trip, &all);
    int others = 0;
    VEC_EACH (statement, all) {
        const IrExprList parts = ir_all_own_expressions(*statement);
        VEC_EACH (part, parts) {
            others += (ir_plain_variable(*part) == array) - ir_same_expression(*part, element);
            if ((*part)->kind == IR_ADDRESS && ir_count_uses(*part, array))
                return NULL;
        }
    }
    return others ? NULL : element;
}

// Makes scalars of such arrays, which a `private` clause on the loop often leaves.
static void shrink_private_arrays(IrStmtList trip, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        shrink_private_arrays(trip, statement->body);
        shrink_private_arrays(trip, statement->otherwise);
        const IrVariable *array = statement->kind == IR_DECLARE ? statement->variable : NULL;
        IrExpr *element = array && array->rank && array->storage == IR_LOCAL && !array->base &&
                                  !array->initial && !array->placement && !array->is_volatile &&
                                  array->type->kind <= IR_COMPLEX
                              ? only_element(trip, array)
                              : NULL;
        if (!element)
            continue;
        statement->variable = ir_new_local(array->name, array->at, array->type);
        IrExpr *exchange[] = {element, ir_use(statement->variable)};
        ir_rewrite_statements(
            &(IrRewriter){.replace = ir_exchanged, .context = exchange, .sees_places = true}, list);
    }
}

// Each lane takes every so many of the nest's iterations, the innermost level varying fastest.
static void divide_nest(const IrNest *nest, IrRewriter *rewriter, IrStmtList *out)
{
    const Location at = nest->levels.items[0]->at;
    const bool is_single = nest->levels.count == 1;
    IrStmtList body = {0};
    IrExprList counts = {0}, firsts = {0}, steps = {0};
    IrExpr *total = is_single ? number(1) : ir_integer(long_type(), 1);
    VEC_EACH (each, nest->levels) {
        const IrStmt *level = *each;
        const IrType *type = level->variable->type;
        VEC_PUSH(firsts, ir_constant(level->first, NULL)
                             ? level->first
                             : ir_append_local(out, at, "first", type, level->first));
        VEC_PUSH(steps, ir_constant(level->step, NULL)
                            ? level->step
                            : ir_append_local(out, at, "step", type, level->step));
        IrExpr *count = at_least_zero(trip_count(VEC_LAST(firsts), level->last, VEC_LAST(steps)));
        VEC_PUSH(counts, ir_append_local(out, at, "count", count->type, count));
        total = times(total, is_single ? VEC_LAST(counts) : ir_cast(long_type(), VEC_LAST(counts)));
    }
    IrExpr *turns =
        ir_append_local(out, at, "turns", total->type,
                        ir_library_call("cufc::turns_among", total->type, IR_LIST(total)));
    IrExpr *turn = ir_append_local(out, at, "turn", total->type, NULL);
    IrExpr *start = ir_ask_team("cufc::first_turn"), *spacing = ir_ask_team("cufc::turn_spacing");
    const IrExprList positions = is_single
                                     ? IR_LIST(ir_append_local(&body, at, "trip", total->type,
                                                               plus(start, times(turn, spacing))))
                                     : positions_of(out, at, "trip", start, counts);
    for (int k = 0; k < counts.count; k++) {
        IrVariable *index = nest->levels.items[k]->variable;
        IrExpr *value = plus(firsts.items[k], times(positions.items[k], steps.items[k]));
        g_hash_table_insert(rewriter->variables, index,
                            ir_append_local(&body, at, index->name, index->type, value)->variable);
    }
    if (!is_single)
        append_advance(&body, at, positions, positions_of(out, at, "spacing", spacing, counts),
                       counts);
    forget_assignments(nest, &body);
    const IrStmtList iteration = ir_take_iteration(nest->levels, &(IrStmt){.kind = IR_CONTINUE});
    ir_rewrite_statements(rewriter, iteration);
    shrink_private_arrays(iteration, iteration);
    ir_load_first(iteration, &body);
    ir_append_all(&body, iteration);
    append_barrier(out, at);
    *ir_append(out, IR_DO, at) =
        (IrStmt){IR_DO,
                 at,
                 turn->variable,
                 .first = zero_of(turn->type),
                 .last = ir_cast(turn->type, minus(turns, number(1))),
                 .step = ir_integer(turn->type, 1),
                 .body = body,
                 .unroll = ir_weight(iteration) <= LIGHT_NODES ? LOADS_IN_FLIGHT : 0};
}

// The launch's own reductions need nothing here, since each lane has a partial result of those.
static void divide_loop(const IrTask *task, IrStmtList *out)
{
    const IrNest *nest = &task->nest;
    const Location at = nest->levels.items[0]->at;
    IrRewriter rewriter = {.variables = arena_table_passing()};
    ir_accumulate_atomically(nest->facts);
    VEC_EACH (sharing, nest->facts->scalars) {
        const IrVariable *variable = sharing->variable;
        if (sharing->role == IR_ROLE_REDUCED && !variable->reduction)
            g_hash_table_insert(
                rewriter.variables, sharing->variable,
                ir_append_local(out, at, variable->name, variable->type,
                                ir_reducing("cufc::identity_like", sharing->operation,
                                            variable->type, IR_LIST(zero_of(variable->type))))
                    ->variable);
    }
    divide_nest(nest, &rewriter, out);
    merge_trackers(nest, out);
    GString *operations = text_buffer();
    IrExprList totals = IR_LIST(
        ir_library_call("CUFC_MAPPING_PLAN", ir_named_type("cufc_mapping_plan"), (IrExprList){0}));
    VEC_EACH (sharing, nest->facts->scalars) {
        IrVariable *partial = g_hash_table_lookup(rewriter.variables, sharing->variable);
        if (!partial || sharing->role != IR_ROLE_REDUCED)
            continue;
        ir_append_evaluate(
            out, at,
            ir_assign(ir_use(partial), ir_reducing("cufc_barrier_team_total", sharing->operation,
                                                   partial->type, IR_LIST(ir_use(partial)))));
        g_string_append_printf(operations, "%scufc::reduce_%s", operations->len ? ", " : "",
                               ir_reduction_name(sharing->operation));
        VEC_PUSH(totals, ir_address(ir_use(partial)));
    }
    if (task->is_spread) {
        IrExpr *goes_on = ir_library_call(
            text_format("cufc_barrier_team_gather<%s>", operations->str), ir_bool_type(), totals);
        ir_append(ir_append_if(out, at, negation(goes_on)), IR_RETURN, at);
    }
    VEC_EACH (sharing, nest->facts->scalars) {
        IrVariable *partial = g_hash_table_lookup(rewriter.variables, sharing->variable);
        if (!partial || sharing->role != IR_ROLE_REDUCED)
            continue;
        IrExpr *target = ir_use(sharing->variable);
        IrExpr *total = ir_use(partial);
        ir_append_evaluate(out, at,
                           ir_assign(total, ir_reducing("cufc::combined", sharing->operation,
                                                        target->type, IR_LIST(target, total))));
        if (!ir_is_replicated(sharing->variable))
            append_barrier(out, at);
        ir_append_evaluate(out, at, ir_assign(target, total));
    }
    append_barrier(out, at);
}

static void take_from_first_lane(IrVariableList results, Location at, IrStmtList *out)
{
    append_barrier(out, at);
    VEC_EACH (result, results)
        ir_append_evaluate(
            out, at,
            ir_assign(ir_use(*result), ir_library_call("cufc_barrier_team_first", (*result)->type,
                                                       IR_LIST(ir_use(*result)))));
}

static void run_in_first_lane(IrStmt *statement, IrVariableList results, IrStmtList *out)
{
    const Location at = statement->at;
    IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
    if (declared) {
        *statement =
            (IrStmt){IR_EVALUATE, at, .value = ir_assign(ir_use(declared), declared->initial)};
        declared->initial = NULL;
        ir_append_declare(out, declared);
    }
    append_barrier(out, at);
    IrStmtList *alone =
        ir_append_if(out, at, combine(IR_OP_EQUAL, ir_ask_team("cufc::team_lane"), number(0)));
    VEC_PUSH(*alone, statement);
    take_from_first_lane(results, at, out);
}

// The lanes of a warp interleave their scratch, so a share of the elements from each lane makes one
// run of adjacent elements. The array becomes a view of that. On the heap there is no such run, so
// the first lane takes the whole array and lends it to the others.
static void share_array(IrVariable *array, bool is_lent, IrStmtList *out)
{
    IrExpr *size = number(1), *lanes = ir_expr(IR_BLOCK_SIZE, int_type());
    lanes->integer = 1;
    for (int axis = 0; axis < array->rank; axis++)
        size = times(size, at_least_zero(array->dimensions[axis].extent));
    IrVariable *share = ir_array(array->name, array->at, IR_LOCAL, array->type, 1);
    IrExpr *own = is_lent ? choose(ir_ask_team("cufc::team_lane"), zero_of(size->type), size)
                          : combine(IR_OP_DIVIDE, plus(size, minus(lanes, number(1))), lanes);
    share->dimensions[0] = (IrDimension){number(1), own, NULL};
    share->is_team_share = true;
    share->placement = IR_PLACE_POOL;
    share->is_temporary = array->is_temporary;
    ir_append_declare(out, share);
    const IrType *address = ir_pointer_type(array->type), *loan = ir_named_type("cufc_team_loan");
    if (!is_lent) {
        array->base = ir_library_call("cufc::team_start", address,
                                      IR_LIST(ir_base(share), ir_bound(IR_EXTENT, share, 0)));
        return;
    }
    IrExpr *held =
        ir_append_local(out, array->at, "loan", loan,
                        ir_library_call("cufc_barrier_team_lend", loan, IR_LIST(ir_base(share))));
    array->base =
        ir_cast(address, ir_member(held, "start", ir_pointer_type(ir_scalar_type(IR_VOID, 0))));
}

// Several teams can split a warp's run only where they all hold the same array at the same time.
// `needed` says whether the arrays of this list are such.
static IrStmtList share_list(Sharing *sharing, IrStmtList list, IrTeamWidth needed)
{
    IrStmtList out = {0};
    bool has_arrays = false;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        const IrTask *task = g_hash_table_lookup(sharing->tasks, statement);
        IrVariable *array = statement->kind == IR_DECLARE ? statement->variable : NULL;
        IrStmtList *scope = task->search ? &ir_append(&out, IR_BLOCK, statement->at)->body : &out;
        if (task->search)
            ir_skip_to_exit(task->search, statement, scope);
        if (task->share == SHARE_FIRST_LANE) {
            run_in_first_lane(statement, task->results, scope);
            continue;
        }
        if (task->share == SHARE_LOOP) {
            divide_loop(task, &ir_append(&out, IR_BLOCK, statement->at)->body);
            continue;
        }
        const bool is_scratch = array && array->rank && array->storage == IR_LOCAL &&
                                !array->base && !ir_is_replicated(array);
        const IrStmt rest = {IR_BLOCK, .body = {each + 1, (int)(&VEC_LAST(list) - each), 0}};
        if (is_scratch && !ir_mentions(&rest, array)) // each lane would get room for it
            continue;
        if (is_scratch && g_hash_table_contains(sharing->indexed, array)) {
            share_array(array, sharing->lends_arrays, &out);
            sharing->width = sharing->lends_arrays ? sharing->width : MAX(sharing->width, needed);
            has_arrays = true;
        }
        if (task->share == SHARE_CONTROL) {
            statement->body = share_list(sharing, statement->body, IR_TEAM_WHOLE_WARP);
            statement->otherwise = share_list(sharing, statement->otherwise, IR_TEAM_WHOLE_WARP);
        }
        if (task->share == SHARE_CALL) {
            IrExpr **call = ir_routine_call(statement);
            *call = ir_call(task->callee, (*call)->operands);
            sharing->width = task->width ? IR_TEAM_WHOLE_WARP : sharing->width;
            append_barrier(&out, statement->at);
        }
        VEC_PUSH(*scope, statement);
        if (task->share == SHARE_CALL)
            take_from_first_lane(task->results, statement->at, &out);
    }
    if (has_arrays && needed == IR_TEAM_WHOLE_WARP) // whose memory may be used again
        append_barrier(&out, VEC_LAST(out)->at);
    return out;
}

IrTeamWidth ir_share_statements(const IrTeamPlanner *planner)
{
    IrFunction *function = planner->function;
    Sharing sharing = {planner->tasks, arena_table_passing(), IR_TEAM_ANY_WIDTH,
                       planner->is_for_entry};
    const IrEffects *effects = ir_effects(function->body);
    VEC_EACH (group, effects->groups)
        g_hash_table_add(sharing.indexed, (*group)->root);
    function->body = share_list(&sharing, function->body, IR_TEAM_WITHIN_WARP);
    return sharing.width;
}
