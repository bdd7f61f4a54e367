// Follows statements backwards, to find which scalars may be read before they are next assigned.
//
// Host procedures are there in outline, with calls of their regions and of one another. What is
// live after any call is live at the end of the callee, so they are all followed until nothing
// changes.
#include "ir/analysis/effects.h"

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

typedef uint64_t *Set;

typedef struct {
    GHashTable *numbers; // of the variables, from 1
    size_t words;
    GHashTable *sets; // at labels, at the heads of loops with jumps, and at the ends of functions
    bool has_changed, records;
    int jumps; // the gotos and returns passed so far
    Set at_break, at_continue, at_return;
    const IrFunction *function;
} Liveness;

static Set copy_of(const Liveness *liveness, const uint64_t *set)
{
    Set copy = g_new0(uint64_t, liveness->words);
    return set ? memcpy(copy, set, liveness->words * sizeof *set) : copy;
}

static bool unite(const Liveness *liveness, Set set, const uint64_t *more)
{
    uint64_t added = 0;
    for (size_t k = 0; more && k < liveness->words; k++) {
        added |= more[k] & ~set[k];
        set[k] |= more[k];
    }
    return added;
}

static bool has(const Liveness *liveness, const uint64_t *set, const IrVariable *variable)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(liveness->numbers, variable));
    return set[number / 64] >> number % 64 & (number != 0);
}

static void put(const Liveness *liveness, Set set, const IrVariable *variable, bool is_live)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(liveness->numbers, variable));
    set[number / 64] &= ~(UINT64_C(1) << number % 64);
    set[number / 64] |= (uint64_t)is_live << number % 64;
}

static Set set_at(Liveness *liveness, const void *key)
{
    if (!g_hash_table_contains(liveness->sets, key))
        g_hash_table_insert(liveness->sets, (void *)key,
                            arena_adopt_passing(copy_of(liveness, NULL), g_free));
    return g_hash_table_lookup(liveness->sets, key);
}

static void add_exposed(const Liveness *liveness, Set live, const IrFlows *flows)
{
    VEC_EACH (flow, flows->all)
        if ((*flow)->own.exposed)
            put(liveness, live, (*flow)->root, true);
}

// What has happened to one statement's variables, in order.
typedef VEC(IrAccess) History;

static void note_access(const IrAccess *access, void *history)
{
    if (ir_is_scalar(access->root) && !access->is_indirect)
        VEC_PUSH_PASSING(*(History *)history, *access);
}

static void pass_own_expressions(Liveness *liveness, const IrStmt *statement, Set live)
{
    IrFunction *callee = statement->kind == IR_EVALUATE && statement->value->kind == IR_CALL
                             ? statement->value->function
                             : NULL;
    if (callee && callee->kind == IR_HOST)
        liveness->has_changed |= unite(liveness, set_at(liveness, callee), live);
    if (callee && callee->kind == IR_REGION)
        VEC_EACH (use, callee->facts->inputs)
            use->is_live |= has(liveness, live, use->variable->host);
    History history = {0};
    ir_visit_accesses(statement, NULL, note_access, &history);
    for (int k = history.count - 1; k >= 0; k--) {
        const IrAccess *access = &history.items[k];
        if (access->flow.exposed || access->flow.killed == ir_all_leaves(access->root->type))
            put(liveness, live, access->root, access->flow.exposed);
    }
    if (statement->kind == IR_DECLARE)
        put(liveness, live, statement->variable, false);
}

static void record(const Liveness *liveness, IrStmt *statement, const uint64_t *live)
{
    const IrFlows *flows = ir_flows((IrStmtList){&statement, 1, 0});
    statement->live = (IrVariableList){0};
    VEC_EACH (flow, flows->all) {
        IrVariable *variable = (*flow)->root;
        bool escapes = variable && variable->facts && variable->may_alias &&
                       variable->facts->marks.own & IR_MARK_ESCAPES &&
                       !((*flow)->own.how & IR_ESCAPES);
        if (ir_is_scalar(variable) && (escapes || has(liveness, live, variable)))
            VEC_PUSH(statement->live, variable);
    }
}

static void pass_list(Liveness *liveness, IrStmtList list, Set live);

// What any trip takes from before it is live at the end of each.
static void pass_construct(Liveness *liveness, IrStmt *construct, Set live)
{
    const Liveness outer = *liveness;
    Set after = copy_of(liveness, live);
    if (construct->kind != IR_SWITCH) {
        IrStmt test = {IR_WHILE, .value = construct->value};
        test.step = construct->kind == IR_WHILE ? construct->step : NULL;
        add_exposed(liveness, live, ir_flows(construct->body));
        add_exposed(liveness, live, ir_flows((IrStmtList){(IrStmt *[]){&test}, 1, 0}));
        unite(liveness, live, g_hash_table_lookup(liveness->sets, construct));
    }
    Set head = copy_of(liveness, live);
    Set inside = copy_of(liveness, live);
    liveness->at_break = after;
    liveness->at_continue = construct->kind == IR_SWITCH ? outer.at_continue : head;
    for (int k = construct->body.count - 1; k >= 0; k--) {
        pass_list(liveness, (IrStmtList){&construct->body.items[k], 1, 0}, inside);
        if (construct->body.items[k]->kind == IR_CASE)
            unite(liveness, live, inside);
    }
    liveness->at_break = outer.at_break;
    liveness->at_continue = outer.at_continue;
    // A jump out of the loop makes live whatever is live where it lands.
    if (construct->kind != IR_SWITCH && liveness->jumps > outer.jumps &&
        unite(liveness, live, inside))
        liveness->has_changed |= unite(liveness, set_at(liveness, construct), inside);
    g_free(after);
    g_free(head);
    g_free(inside);
}

static void pass_list(Liveness *liveness, IrStmtList list, Set live)
{
    for (int k = list.count - 1; k >= 0; k--) {
        IrStmt *statement = list.items[k];
        IrStmtKind kind = statement->kind;
        Set label =
            kind == IR_LABEL || kind == IR_GOTO
                ? set_at(liveness,
                         intern(text_format("%p %s", (void *)liveness->function, statement->text)))
                : NULL;
        if (liveness->records)
            record(liveness, statement, live);
        if (kind == IR_LABEL) {
            liveness->has_changed |= unite(liveness, label, live);
        } else if (kind >= IR_BREAK && kind <= IR_STOP) {
            memset(live, 0, liveness->words * sizeof *live);
            unite(liveness, live,
                  kind == IR_BREAK      ? liveness->at_break
                  : kind == IR_CONTINUE ? liveness->at_continue
                  : kind == IR_RETURN   ? liveness->at_return
                                        : label);
            liveness->jumps += kind == IR_GOTO || kind == IR_RETURN;
        } else if (kind == IR_IF) {
            Set other = copy_of(liveness, live);
            pass_list(liveness, statement->body, live);
            pass_list(liveness, statement->otherwise, other);
            unite(liveness, live, other);
            g_free(other);
        } else if (ir_is_loop(statement) || kind == IR_SWITCH) {
            pass_construct(liveness, statement, live);
        } else {
            pass_list(liveness, statement->body, live);
        }
        pass_own_expressions(liveness, statement, live);
    }
}

static void number(Liveness *liveness, const IrVariable *variable)
{
    unsigned next = g_hash_table_size(liveness->numbers) + 1;
    if (ir_is_scalar(variable) && !g_hash_table_contains(liveness->numbers, variable))
        g_hash_table_insert(liveness->numbers, (void *)variable, GUINT_TO_POINTER(next));
    liveness->words = next / 64 + 1;
}

static void pass_function(Liveness *liveness, IrFunction *function)
{
    liveness->function = function;
    liveness->at_return = set_at(liveness, function);
    Set live = copy_of(liveness, liveness->at_return);
    pass_list(liveness, function->body, live);
    g_free(live);
}

void ir_find_own_liveness(IrFunction *function)
{
    Liveness liveness = {arena_table_passing(), 1, arena_table_passing(), .has_changed = true};
    VEC_EACH (variable, function->facts->variables)
        number(&liveness, *variable);
    VEC_EACH (each, function->facts->variables) {
        const IrVariable *variable = *each;
        const IrInputUse *use =
            function->kind == IR_REGION ? ir_input_use(function, variable) : NULL;
        bool is_hosts = use && !variable->is_private &&
                        (use->is_live || !variable->host || variable->host->is_volatile);
        if (is_hosts || variable->reduction || (variable->by_reference && !variable->initial))
            put(&liveness, set_at(&liveness, function), variable, true);
    }
    bool has_labels = false;
    VEC_EACH (statement, function->facts->statements)
        has_labels |= (*statement)->kind == IR_LABEL || (*statement)->kind == IR_RETURN;
    while (has_labels && liveness.has_changed) {
        liveness.has_changed = false;
        pass_function(&liveness, function);
    }
    liveness.records = true;
    pass_function(&liveness, function);
}

// A loop that checks a scalar on every path never uses the value from before it.
static void discount_checked_reads(IrFunction *region)
{
    const IrFlows *flows = ir_function_flows(region);
    const IrStmt *loop = ir_only_loop(region->body);
    bool has_doubt = false;
    VEC_EACH (flow, flows->all)
        has_doubt |= ir_is_scalar((*flow)->root) && (*flow)->own.exposed & (*flow)->own.written;
    if (!has_doubt || !loop || region->region->kind != IR_REGION_LOOP)
        return;
    const IrLoopFacts *facts =
        ir_analyse_loop(loop, ir_loop_effects(loop),
                        (IrLoopSetting){IR_REGION_LOOP, .reductions = region->region->reductions});
    VEC_EACH (flow, flows->all) {
        const IrSharing *sharing = ir_sharing_of(facts, (*flow)->root);
        if (sharing && sharing->is_checked && !sharing->needs_value)
            (*flow)->own.exposed = 0;
    }
}

void ir_find_liveness(IrUnit *unit)
{
    VEC_EACH (function, unit->functions)
        if ((*function)->kind == IR_REGION) {
            discount_checked_reads(*function);
            arena_release_passing();
        }
    Liveness liveness = {arena_table_passing(), 1, arena_table_passing(), .has_changed = true};
    VEC_EACH (function, unit->functions)
        VEC_EACH (use, (*function)->facts->inputs)
            if (use->variable->host && use->marks.own & IR_MARK_WRITTEN)
                number(&liveness, use->variable->host);
    Set anywhere = set_at(&liveness, unit); // another file may call any procedure next
    VEC_EACH (outline, unit->host_outlines)
        VEC_EACH (flow, ir_function_flows(*outline)->all)
            if ((*flow)->own.exposed && (*flow)->root)
                put(&liveness, (*flow)->root->is_visible ? anywhere : set_at(&liveness, *outline),
                    (*flow)->root, true);
    VEC_EACH (outline, unit->host_outlines)
        unite(&liveness, set_at(&liveness, *outline), anywhere);
    while (liveness.has_changed) {
        liveness.has_changed = false;
        VEC_EACH (outline, unit->host_outlines)
            pass_function(&liveness, *outline);
    }
    VEC_EACH (function, unit->functions)
        if ((*function)->kind == IR_REGION) {
            arena_release_passing();
            ir_find_own_liveness(*function);
        }
}

bool ir_is_live_after(const IrStmt *statement, const IrVariable *variable)
{
    VEC_EACH (live, statement->live)
        if (*live == variable)
            return true;
    return false;
}
