// Decides how an item's lanes share each statement. They divide the trips of the outermost loops
// that are independent, and all follow the constructs round those. The first lane alone runs the
// stretches in between that store or loop, and hands the others the scalars that they need.
#include "ir/passes/lanes/lanes.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/arithmetic.h"
#include "ir/passes/arrays/arrays.h"

enum {
    FEW_TRIPS = 5,       // are not worth dividing
    FEW_ELEMENTS = 8,    // of a temporary that each lane makes for itself
    LARGEST_RESULT = 16, // bytes
};

typedef struct {
    GHashTable *followed; // the statements that are divided, or that hold one that is
    GHashTable *labels;   // that all lanes reach
    IrStmtList jumps;     // the gotos that all lanes take
    const IrEffects *whole;
    int few_trips;
    bool has_arrays;    // that the lanes have in common
    IrFault failure;    // why there can be no lanes
    IrFault dependence; // why the first loop that was tried runs in order
} Planner;

static void fail_if(Planner *planner, bool condition, const IrStmt *statement, const char *why)
{
    if (condition && !planner->failure.text)
        planner->failure = (IrFault){statement->at, why};
}

bool ir_lanes_have_copies(const IrVariable *variable)
{
    if (!variable->rank)
        return ir_is_scalar(variable) && !variable->by_reference;
    int64_t size = ir_constant_size(variable);
    return ir_is_local_array(variable) &&
           (variable->initial || (variable->is_temporary && size >= 0 && size <= FEW_ELEMENTS));
}

bool ir_is_in_each_lane(const IrAccess *access)
{
    return access->root && !access->is_indirect && ir_lanes_have_copies(access->root);
}

static IrEffects *effects_of(IrStmt *statement)
{
    return ir_effects((IrStmtList){&statement, 1, 0});
}

// Whether other items may be changing it, as they do a flag or a counter. Two lanes might then read
// different values, and part ways.
static bool is_contended(const IrEffects *whole, const IrAccess *access)
{
    if (!whole || !access->root || access->root->storage == IR_LOCAL ||
        !ir_may_change(whole, access))
        return false;
    const IrAccessList writes = ir_accesses_to(whole, access->root)->writes;
    VEC_EACH (write, writes)
        if ((*write)->flow.how & IR_ATOMICALLY)
            return true;
    const IrExpr *place = access->place;
    bool is_one_place = place;
    for (int k = 1; place && k < place->operands.count; k++)
        is_one_place &= ir_constant(ir_operand(place, k), NULL);
    return writes.count && is_one_place;
}

// Whether running the statements in every lane is as good as running them once. `whole`, which may
// be NULL, holds the kernel's effects.
static bool can_repeat(const IrEffects *effects, const IrEffects *whole)
{
    VEC_EACH (access, effects->all)
        if (!ir_is_in_each_lane(*access) &&
            ((*access)->flow.how & IR_WRITES || is_contended(whole, *access)))
            return false;
    return !(effects->kinds & ~(unsigned)IR_EFFECT_WIDE_ACTUAL);
}

static bool can_repeat_head(const IrStmt *construct, const IrEffects *whole)
{
    IrStmt head = *construct;
    head.body = head.otherwise = (IrStmtList){0};
    return can_repeat(effects_of(&head), whole);
}

// ---- The loops to divide ----

// Such an array has one place for the whole item, so two lanes cannot each have it.
static const IrVariable *scratch_among(IrStmtList list)
{
    IrStmtList all = {0};
    ir_flatten_statements(list, &all);
    VEC_EACH (statement, all) {
        if ((*statement)->kind == IR_DECLARE && ir_is_local_array((*statement)->variable) &&
            !ir_is_plain_local((*statement)->variable))
            return (*statement)->variable;
    }
    return NULL;
}

// What directives claim is left aside: a reduction would change the order of operations, and `seq`
// only says how the author would map the loop.
const char *ir_obstacle_to_dividing(const IrStmt *given)
{
    IrStmt loop = *given;
    if (ir_claims(given)->order != IR_ORDER_ELEMENTWISE)
        loop.claims = NULL;
    const IrType *counter = loop.variable->type;
    if ((loop.step && !ir_constant(loop.step, NULL)) || counter->bytes < 4 ||
        counter->kind == IR_UNSIGNED || !can_repeat_head(&loop, NULL))
        return "its trips are not plain to count";
    const IrEffects *effects = ir_loop_effects(&loop);
    const IrLoopFacts *facts =
        ir_analyse_loop(&loop, effects, (IrLoopSetting){.kind = IR_REGION_SERIAL});
    if (facts->obstacle)
        return facts->obstacle;
    if (effects->kinds & ~(unsigned)IR_EFFECT_WIDE_ACTUAL || facts->accumulations.count ||
        ir_moves_pointer(loop.body))
        return "its effects must keep their order";
    VEC_EACH (sharing, facts->scalars)
        if (sharing->role != IR_ROLE_PRIVATE || sharing->is_result || sharing->is_checked)
            return text_format("'%s' takes its value from the trips in order",
                               sharing->variable->name);
    VEC_EACH (group, effects->groups) {
        const IrVariable *root = (*group)->root;
        if (root && root->rank && (*group)->writes.count && ir_lanes_have_copies(root) &&
            !g_hash_table_contains(effects->declared, root))
            return text_format("'%s' is filled in order", root->name);
    }
    if (ir_is_live_after(given, loop.variable))
        return "the last value of its index is needed";
    const IrVariable *scratch = scratch_among(loop.body);
    return scratch ? text_format("each trip has its own '%s'", scratch->name) : NULL;
}

// Returns whether any loop among the statements is divided.
static bool divide_loops(Planner *planner, IrStmtList list)
{
    bool has_work = false;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_DO &&
            !ir_has_few_trips((IrStmtList){each, 1, 0}, planner->few_trips)) {
            const char *obstacle = ir_obstacle_to_dividing(statement);
            statement->lanes = obstacle ? IR_EACH_LANE : IR_DIVIDED;
            if (obstacle && !planner->dependence.text)
                planner->dependence = (IrFault){statement->at, obstacle};
        }
        bool is_followed = statement->lanes == IR_DIVIDED;
        if (!is_followed) {
            is_followed = divide_loops(planner, statement->body);
            is_followed |= divide_loops(planner, statement->otherwise);
        }
        if (is_followed)
            g_hash_table_add(planner->followed, statement);
        has_work |= is_followed;
    }
    return has_work;
}

// ---- The stretches in between ----

static bool has_long_loop(const Planner *planner, IrStmt *statement)
{
    IrStmtList all = {0};
    ir_flatten_statements((IrStmtList){&statement, 1, 0}, &all);
    VEC_EACH (inner, all)
        if (ir_is_loop(*inner) && !ir_has_few_trips((IrStmtList){inner, 1, 0}, planner->few_trips))
            return true;
    return false;
}

static bool reads_common_array(IrStmt *statement)
{
    const IrEffects *effects = effects_of(statement);
    VEC_EACH (access, effects->all)
        if ((*access)->root && ir_is_local_array((*access)->root) && !ir_is_in_each_lane(*access))
            return true;
    return false;
}

// Appends a stretch of simple statements. The first lane takes it from the first statement that
// touches the item's arrays to the last that stores or loops.
static void append_stretch(Planner *planner, IrStmtList *stretch, IrStmtList *out)
{
    int start = stretch->count, end = 0;
    for (int k = 0; k < stretch->count; k++) {
        IrStmt *statement = stretch->items[k];
        if (has_long_loop(planner, statement) || !can_repeat(effects_of(statement), planner->whole))
            end = k + 1;
        if (start > k && (end || reads_common_array(statement)))
            start = k;
    }
    for (int k = 0; k < stretch->count; k++) {
        if (k == start && start < end)
            ir_append(out, IR_BLOCK, stretch->items[k]->at)->lanes = IR_FIRST_LANE;
        IrStmtList *list = start <= k && k < end ? &VEC_LAST(*out)->body : out;
        VEC_PUSH(*list, stretch->items[k]);
        if (k + 1 != end)
            continue;
        IrStmt *alone = VEC_LAST(*out);
        const IrLoopFacts *facts = ir_analyse_serial(alone->body);
        VEC_EACH (sharing, facts->scalars) {
            fail_if(planner, sharing->variable->type->bytes > LARGEST_RESULT, alone,
                    text_format("'%s' is too large to pass between them", sharing->variable->name));
            if (sharing->is_result || sharing->role == IR_ROLE_SHARED)
                VEC_PUSH(alone->results, sharing->variable);
        }
        fail_if(planner, ir_moves_pointer(alone->body), alone, "a pointer argument moves");
        const IrEffects *effects = effects_of(alone);
        VEC_EACH (access, effects->all)
            fail_if(planner,
                    (*access)->flow.how & IR_WRITES && ir_is_in_each_lane(*access) &&
                        (*access)->root->rank &&
                        !g_hash_table_contains(effects->declared, (*access)->root),
                    alone, "an array with an initial value changes");
    }
    stretch->count = 0;
}

static bool has_hidden_case(const IrStmt *choice)
{
    VEC_EACH (statement, choice->body) {
        IrStmtList all = {0};
        ir_flatten_statements(
            (*statement)->kind == IR_SWITCH ? (IrStmtList){0} : (*statement)->body, &all);
        ir_flatten_statements((*statement)->otherwise, &all);
        VEC_EACH (inner, all)
            if ((*inner)->kind == IR_CASE)
                return true;
    }
    return false;
}

// Every lane enters the list.
static IrStmtList share_list(Planner *planner, IrStmtList list)
{
    IrStmtList out = {0}, stretch = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
        if (declared && !declared->rank && !declared->initial) {
            VEC_PUSH(out, statement);
            continue;
        }
        if (!declared && statement->kind != IR_LABEL && statement->kind != IR_CASE &&
            !g_hash_table_contains(planner->followed, statement) &&
            !effects_of(statement)->escapes.count) {
            VEC_PUSH(stretch, statement);
            continue;
        }
        append_stretch(planner, &stretch, &out);
        VEC_PUSH(out, statement);
        fail_if(planner, !can_repeat_head(statement, planner->whole), statement,
                "the statement has effects, or reads what other items change");
        fail_if(planner, statement->kind == IR_SWITCH && has_hidden_case(statement), statement,
                "a case lies within a block");
        if (declared && ir_is_local_array(declared) && !ir_lanes_have_copies(declared))
            declared->is_movable = planner->has_arrays = true;
        if (statement->kind == IR_LABEL)
            g_hash_table_add(planner->labels, (void *)intern(statement->text));
        if (statement->kind == IR_GOTO)
            VEC_PUSH(planner->jumps, statement);
        if (statement->lanes != IR_DIVIDED) {
            statement->body = share_list(planner, statement->body);
            statement->otherwise = share_list(planner, statement->otherwise);
        }
    }
    append_stretch(planner, &stretch, &out);
    return out;
}

IrFault ir_share_item(IrFunction *kernel, bool is_forced, bool repeats)
{
    const IrEffects *effects = ir_effects(kernel->body);
    Planner planner = {arena_table_passing(), arena_table_passing(), .whole = effects,
                       .few_trips = is_forced ? 1 : FEW_TRIPS};
    VEC_EACH (access, effects->all)
        if ((*access)->flow.how & IR_ESCAPES && ir_is_in_each_lane(*access))
            return (IrFault){(*access)->context->statement->at,
                             text_format("the address of '%s' is kept", (*access)->root->name)};
    ir_find_own_liveness(kernel);
    if (!divide_loops(&planner, kernel->body))
        return planner.dependence.text ? planner.dependence
                                       : (IrFault){kernel->at, "it has no long loop"};
    kernel->body = share_list(&planner, kernel->body);
    VEC_EACH (jump, planner.jumps)
        fail_if(&planner, !g_hash_table_contains(planner.labels, intern((*jump)->text)), *jump,
                "the statement jumps into a block");
    fail_if(&planner, !planner.has_arrays, kernel->body.items[0], "its lanes would share no array");
    if (planner.failure.text)
        return planner.failure;
    ir_place_barriers(kernel, repeats);
    const IrStmt *divergence = ir_find_divergence(kernel);
    return divergence
               ? (IrFault){divergence->at, "items would part ways between their lanes' barriers"}
               : (IrFault){0};
}
