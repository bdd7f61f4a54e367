// Splits the life of each plain array or number where no value crosses, and declares each part in
// the innermost list of statements that holds it. So what a list declares brings no values into the
// list and takes none out, even in a loop.
#include "ir/passes/arrays/arrays.h"

// ---- Arrays ----

static bool needs_values(const IrTrial *trial, const IrVariable *array, IrStmtList list)
{
    return ir_sections(&trial->known, array, list).exposed.count > 0;
}

static bool is_swept_by(const IrVariable *array, const IrStmt *loop)
{
    IrExprList parts = ir_expressions_within(loop->body);
    VEC_EACH (part, parts)
        if ((*part)->kind == IR_ELEMENT && ir_plain_variable(ir_operand(*part, 0)) == array &&
            ir_count_uses(*part, loop->variable))
            return true;
    return false;
}

static IrVariable *another_like(const IrVariable *array, IrStmtList users)
{
    IrVariable *other = ir_copy_variable(array);
    IrRewriter renamer = {.variables = arena_table_passing()};
    g_hash_table_insert(renamer.variables, (void *)array, other);
    ir_rewrite_statements(&renamer, users);
    return other;
}

static void declare_within(const IrTrial *trial, IrVariable *array, IrStmtList *list);

// Tries to declare the array inside the one statement that uses it.
static bool sink(const IrTrial *trial, IrVariable *array, IrStmt *user)
{
    IrStmt head = *user;
    head.body = head.otherwise = (IrStmtList){0};
    if (ir_mentions(&head, array) || user->kind == IR_SWITCH ||
        (user->kind == IR_DO && is_swept_by(array, user)) ||
        (ir_is_loop(user) && needs_values(trial, array, user->body)))
        return false;
    if (user->otherwise.count)
        declare_within(trial, another_like(array, user->otherwise), &user->otherwise);
    declare_within(trial, array, &user->body);
    return true;
}

// The array is used nowhere else, and has no values when the statements start.
static void declare_within(const IrTrial *trial, IrVariable *array, IrStmtList *list)
{
    IrStmtList out = {0};
    if (ir_has_labels(*list)) {
        ir_append_declare(&out, array);
        ir_append_all(&out, *list);
        *list = out;
        return;
    }
    IrVariable **starting = arena_alloc_passing(sizeof(IrVariable *) * (size_t)(list->count + 1));
    IrBoxList needed = {0};
    int end = -1, earliest = 0;
    while (earliest < list->count && !ir_mentions(list->items[earliest], array))
        earliest++;
    for (int k = list->count - 1; k >= earliest; k--) {
        if (!ir_mentions(list->items[k], array))
            continue;
        end = MAX(end, k);
        const IrSections own =
            ir_sections(&trial->known, array, (IrStmtList){&list->items[k], 1, 0});
        needed = ir_boxes_without(&trial->known, array, needed, own.killed);
        VEC_EACH (box, own.exposed)
            VEC_PUSH_PASSING(needed, *box);
        if (needed.count && k > earliest)
            continue;
        const IrStmtList users = {&list->items[k], end - k + 1, 0};
        IrVariable *part = k == earliest ? array : another_like(array, users);
        starting[k] = k == end && sink(trial, part, list->items[k]) ? NULL : part;
        end = -1;
    }
    for (int k = 0; k < list->count; k++) {
        if (starting[k])
            ir_append_declare(&out, starting[k]);
        VEC_PUSH(out, list->items[k]);
    }
    *list = out;
}

static void localise_list(const IrTrial *trial, IrStmtList *list)
{
    IrVariableList arrays = {0};
    IrStmtList rest = {0};
    bool can_move = !ir_has_labels(*list);
    VEC_EACH (statement, *list) {
        localise_list(trial, &(*statement)->body);
        localise_list(trial, &(*statement)->otherwise);
        if (can_move && (*statement)->kind == IR_DECLARE &&
            ir_is_plain_array(trial, (*statement)->variable))
            VEC_PUSH_PASSING(arrays, (*statement)->variable);
        else
            VEC_PUSH(rest, *statement);
    }
    *list = rest;
    VEC_EACH (array, arrays) {
        (*array)->needs_adjacent = false;
        declare_within(trial, *array, list);
    }
}

void ir_localise_arrays(const IrTrial *trial)
{
    localise_list(trial, &trial->function->body);
}

// ---- Scalars ----

static bool jumps_within_function(IrStmt *statement)
{
    const IrStmtList escapes = ir_effects((IrStmtList){&statement, 1, 0})->escapes;
    VEC_EACH (jump, escapes)
        if ((*jump)->kind != IR_RETURN)
            return true;
    return false;
}

// The last of the statements from `first` on that share a value of the scalar, if no value comes
// into them or goes out of them; else -1.
static int end_of_life(IrStmtList list, IrFlows *const *flows, const bool *jumps, int first,
                       const IrVariable *scalar)
{
    bool is_assigned = false;
    for (int k = first; k < list.count && !jumps[k]; k++) {
        const IrFlow flow = ir_flow_of(flows[k], scalar)->own;
        if (flow.exposed && !is_assigned)
            return -1;
        is_assigned |= flow.killed == ir_all_leaves(scalar->type);
        if (flow.how && !ir_is_live_after(list.items[k], scalar))
            return k;
    }
    return -1;
}

static bool is_private_to_trips(const IrStmt *loop, const IrFlows *inside, const IrVariable *scalar)
{
    IrStmt head = *loop;
    head.body = (IrStmtList){0};
    return inside && !ir_mentions(&head, scalar) && !ir_flow_of(inside, scalar)->own.exposed;
}

static void localise_scalars(const IrTrial *trial, IrStmtList *list)
{
    if (!ir_contains(*list, IR_DO))
        return;
    const IrStmtList flat = ir_without_blocks(*list);
    IrFlows **flows = (IrFlows **)arena_alloc_passing(sizeof(IrFlows *) * (size_t)flat.count);
    GHashTable **names =
        (GHashTable **)arena_alloc_passing(sizeof(GHashTable *) * (size_t)flat.count);
    bool *jumps = arena_alloc_passing((size_t)flat.count);
    IrStmtList out = {0};
    for (int k = 0; k < flat.count; k++) {
        localise_scalars(trial, &flat.items[k]->body);
        localise_scalars(trial, &flat.items[k]->otherwise);
        flows[k] = ir_flows((IrStmtList){&flat.items[k], 1, 0});
        names[k] = arena_table_passing();
        jumps[k] = jumps_within_function(flat.items[k]);
    }
    if (ir_has_labels(flat))
        return;
    for (int k = 0; k < flat.count; k++) {
        IrStmt *statement = flat.items[k];
        const IrFlows *inside = statement->kind == IR_DO ? ir_flows(statement->body) : NULL;
        IrStmtList body = {0};
        VEC_EACH (flow, flows[k]->all) {
            IrVariable *scalar = (*flow)->root;
            if (!scalar || !ir_is_own_number(trial, scalar) ||
                (statement->kind == IR_DECLARE && statement->variable == scalar) ||
                g_hash_table_contains(trial->known.fixed, scalar->facts) ||
                g_hash_table_contains(names[k], scalar))
                continue;
            int last = end_of_life(flat, flows, jumps, k, scalar);
            if (last < 0)
                continue;
            IrVariable *own = ir_new_local(scalar->name, scalar->at, scalar->type);
            ir_append_declare(
                last == k && is_private_to_trips(statement, inside, scalar) ? &body : &out, own);
            for (int user = k; user <= last; user++)
                g_hash_table_insert(names[user], scalar, own);
        }
        if (g_hash_table_size(names[k]))
            ir_rewrite_statements(&(IrRewriter){.variables = names[k]},
                                  (IrStmtList){&statement, 1, 0});
        ir_append_all(&body, statement->body);
        statement->body = body;
        VEC_PUSH(out, statement);
    }
    *list = out;
}

void ir_localise_scalars(const IrTrial *trial)
{
    localise_scalars(trial, &trial->function->body);
}
