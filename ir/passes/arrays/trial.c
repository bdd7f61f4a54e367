// Makes the trial copy of a function, and finds which of its variables can be reasoned about.
#include "ir/passes/arrays/arrays.h"

#include "base/text.h"

#include <string.h>

enum { LARGEST_ELEMENT_BYTES = 256 };

int ir_forced(const IrUnit *unit, const char *transformation)
{
    const char *words = text_format(" %s ", unit->forced ? unit->forced : "");
    return (strstr(words, text_format(" +%s ", transformation)) != NULL) -
           (strstr(words, text_format(" -%s ", transformation)) != NULL);
}

// ---- Copies ----

IrVariable *ir_new_local(const char *name, Location at, const IrType *type)
{
    IrVariable *local = ir_variable(name, at, IR_LOCAL, type);
    local->facts = NEW(IrVariableFacts);
    return local;
}

IrStmtList ir_copy_with_value(IrStmtList list, const IrVariable *variable, IrExpr *value)
{
    // A value has no address, so a reference is bound to a local that holds it.
    IrVariable *holder = ir_new_local(variable->name, variable->at, variable->type);
    IrRewriter renamer = {.variables = arena_table_passing()};
    g_hash_table_insert(renamer.variables, (void *)variable, holder);
    const IrStmtList copy = ir_fresh_copy(&renamer, list);
    IrExpr *exchange[] = {ir_use(holder), ir_cast(holder->type, value)};
    ir_rewrite_statements(&(IrRewriter){.replace = ir_exchanged, .context = exchange}, copy);
    if (!ir_mentions(ir_block(holder->at, copy), holder))
        return copy;
    IrStmtList bound = {0};
    holder->initial = ir_cast(holder->type, value);
    ir_append_declare(&bound, holder);
    ir_append_all(&bound, copy);
    return bound;
}

// ---- Lists ----

static void gather_expressions(IrStmtList list, IrExprList *all)
{
    VEC_EACH (statement, list) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (expr, own)
            VEC_PUSH_PASSING(*all, *expr);
        gather_expressions((*statement)->body, all);
        gather_expressions((*statement)->otherwise, all);
    }
}

IrExprList ir_expressions_within(IrStmtList list)
{
    IrExprList all = {0};
    gather_expressions(list, &all);
    return all;
}

bool ir_has_labels(IrStmtList list)
{
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_LABEL || (*statement)->kind == IR_CASE)
            return true;
    return false;
}

IrStmtList ir_without_blocks(IrStmtList list)
{
    IrStmtList flat = {0};
    bool has_labels = ir_has_labels(list);
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_BLOCK && !has_labels && !ir_has_labels((*statement)->body))
            ir_append_all(&flat, ir_without_blocks((*statement)->body));
        else
            VEC_PUSH(flat, *statement);
    return flat;
}

// ---- Variables ----

bool ir_is_long_axis(const IrVariable *array, int axis)
{
    int64_t extent = 0;
    return !ir_constant(array->dimensions[axis].extent, &extent) || extent > IR_LONGEST_SHORT_AXIS;
}

int ir_count_long_axes(const IrVariable *array)
{
    int count = 0;
    for (int axis = 0; axis < array->rank; axis++)
        count += ir_is_long_axis(array, axis);
    return count;
}

bool ir_is_long_local(const IrVariable *variable)
{
    return variable && variable->storage == IR_LOCAL && !variable->base &&
           ir_count_long_axes(variable);
}

bool ir_is_own_number(const IrTrial *trial, const IrVariable *scalar)
{
    return scalar->storage == IR_LOCAL && !scalar->rank && !scalar->by_reference &&
           scalar->type->kind <= IR_COMPLEX && !scalar->is_volatile &&
           !g_hash_table_contains(trial->pinned, scalar->facts);
}

static bool is_plain_type(const IrType *type)
{
    VEC_EACH (field, type->fields)
        if (!is_plain_type(field->type))
            return false;
    return type->kind <= IR_COMPLEX ||
           (type->kind == IR_STRUCT && type->bytes <= LARGEST_ELEMENT_BYTES) ||
           (type->kind == IR_FIXED_ARRAY && is_plain_type(type->element));
}

bool ir_is_plain_array(const IrTrial *trial, const IrVariable *array)
{
    if (!array || !array->rank || array->storage != IR_LOCAL || array->base || array->initial ||
        array->placement || array->max_elements || !is_plain_type(array->type) ||
        ir_has_wide_bounds(array) || g_hash_table_contains(trial->pinned, array->facts))
        return false;
    for (int axis = 0; axis < array->rank; axis++)
        if (!ir_is_fixed(&trial->known, array->dimensions[axis].lower) ||
            !ir_is_fixed(&trial->known, array->dimensions[axis].extent))
            return false;
    return true;
}

static void pin(IrTrial *trial, const IrExpr *place)
{
    while (ir_is_place(place) && place->kind != IR_VARIABLE)
        place = ir_operand(place, 0);
    if (place->kind == IR_VARIABLE)
        g_hash_table_add(trial->pinned, place->variable->facts);
}

// A jump is tame if it goes forwards, to a statement of a list that it is within.
static void find_wild_jumps(IrTrial *trial, IrStmtList list, GHashTable *ahead, bool is_switch)
{
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_LABEL)
            g_hash_table_add(ahead, (void *)intern((*statement)->text));
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        if (statement->kind == IR_LABEL)
            g_hash_table_remove(ahead, intern(statement->text));
        trial->has_wild_jumps |=
            (statement->kind == IR_CASE && !is_switch) ||
            (statement->kind == IR_GOTO && !g_hash_table_contains(ahead, intern(statement->text)));
        find_wild_jumps(trial, statement->body, ahead, statement->kind == IR_SWITCH);
        find_wild_jumps(trial, statement->otherwise, ahead, false);
    }
}

// A local that is assigned in one place, outside all loops, has no other value that may be read.
static void fix_locals(IrTrial *trial, IrStmtList list, GHashTable *declared)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrExpr *value = statement->kind == IR_EVALUATE ? statement->value : NULL;
        const IrVariable *variable = NULL;
        if (statement->kind == IR_DECLARE && declared)
            g_hash_table_add(declared, statement->variable);
        if (statement->kind == IR_DECLARE &&
            (statement->variable->initial || statement->variable->rank))
            variable = statement->variable;
        else if (value && value->kind == IR_ASSIGN && !value->op && declared &&
                 g_hash_table_contains(declared, ir_plain_variable(ir_operand(value, 0))))
            variable = ir_operand(value, 0)->variable;
        if (variable &&
            (variable->rank || (variable->storage == IR_LOCAL && !variable->by_reference &&
                                variable->facts->assignments == 1 &&
                                !variable->facts->changed_unseen && !variable->is_volatile)))
            g_hash_table_add(trial->known.fixed, variable->facts);
        if (!ir_is_loop(statement))
            fix_locals(trial, statement->body, declared);
        fix_locals(trial, statement->otherwise, declared);
    }
}

void ir_refresh_trial(IrTrial *trial)
{
    IrFunction *function = trial->function;
    function->facts = NULL;
    ir_find_usage(&(IrUnit){.functions = {&function, 1, 1}});
    *trial = (IrTrial){function,
                       {.fixed = arena_table_passing()},
                       .pinned = arena_table_passing(),
                       .unit = trial->unit};
    VEC_EACH (expr, function->facts->expressions)
        if (((*expr)->kind >= IR_BASE && (*expr)->kind <= IR_STRIDE) || (*expr)->kind == IR_ADDRESS)
            pin(trial, ir_operand(*expr, 0));
    VEC_EACH (expr, function->facts->expressions) // a member that is an array decays to a pointer
        for (int k = (*expr)->kind == IR_SUBSCRIPT; k < (*expr)->operands.count; k++)
            if (ir_operand(*expr, k)->type->kind == IR_FIXED_ARRAY)
                pin(trial, ir_operand(*expr, k));
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_DECLARE && (*statement)->variable->by_reference &&
            (*statement)->variable->initial)
            pin(trial, (*statement)->variable->initial);
    VEC_EACH (variable, function->facts->variables) // a callee may keep a reference
        if ((*variable)->facts->marks.own & IR_MARK_ESCAPES)
            g_hash_table_add(trial->pinned, (*variable)->facts);
    VEC_EACH (statement, function->prologue) // these outlive an iteration
        if ((*statement)->kind == IR_DECLARE)
            g_hash_table_add(trial->pinned, (*statement)->variable->facts);

    bool has_company = function->facts->effects &
                       (IR_EFFECT_BARRIER | IR_EFFECT_WARP | IR_EFFECT_FENCE | IR_EFFECT_ATOMIC);
    VEC_EACH (each, function->facts->variables) {
        const IrVariable *given = *each;
        if ((given->storage == IR_INPUT || given->storage == IR_PARAMETER) && !given->is_volatile &&
            !(given->facts->marks.own & IR_MARK_WRITTEN) &&
            !(given->by_reference && (given->may_alias || has_company)))
            g_hash_table_add(trial->known.fixed, given->facts);
    }
    VEC_EACH (mapped, function->mapped) {
        g_hash_table_add(trial->pinned, mapped->variable->facts);
        if (!(mapped->variable->facts->marks.own & IR_MARK_WRITTEN))
            g_hash_table_add(trial->known.fixed, mapped->variable->facts);
    }
    find_wild_jumps(trial, function->body, arena_table_passing(), false);
    fix_locals(trial, function->prologue, NULL);
    if (!trial->has_wild_jumps)
        fix_locals(trial, function->body, arena_table_passing());
}

IrTrial ir_begin_trial(const IrFunction *function, bool inlines_all)
{
    IrTrial trial = {.function = NEW(IrFunction)};
    IrRewriter copier = {.variables = arena_table_passing()};
    *trial.function = *function;
    trial.function->prologue = ir_copy_statements(&copier, function->prologue);
    trial.function->body = ir_copy_statements(&copier, function->body);

    ir_inline_calls(trial.function, inlines_all);
    ir_refresh_trial(&trial);
    ir_propagate_integers(&trial);
    if (ir_resolve_views(&trial)) {
        ir_refresh_trial(&trial);
        ir_propagate_integers(&trial);
        ir_resolve_views(&trial);
    }
    ir_refresh_trial(&trial);
    return trial;
}

void ir_adopt(IrFunction *function, const IrTrial *trial)
{
    function->prologue = trial->function->prologue;
    function->body = trial->function->body;
    function->removals = trial->function->removals;
    function->facts = trial->function->facts;
    function->facts->statements =
        (IrStmtList){0}; // a kernel's are kept from one search to the next
    ir_flatten_statements(function->prologue, &function->facts->statements);
    ir_flatten_statements(function->body, &function->facts->statements);
    function->facts->expressions = ir_all_expressions(function->facts->statements);
}
