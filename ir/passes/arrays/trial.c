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

bool ir_is_local_array(const IrVariable *variable)
{
    return variable && variable->rank && variable->storage == IR_LOCAL && !variable->base;
}

bool ir_is_long_local(const IrVariable *variable)
{
    return ir_is_local_array(variable) && ir_count_long_axes(variable);
}

bool ir_is_own_number(const IrTrial *trial, const IrVariable *scalar)
{
    return scalar->storage == IR_LOCAL && !scalar->rank && !scalar->by_reference &&
           scalar->type->kind <= IR_COMPLEX && !scalar->is_volatile &&
           !g_hash_table_contains(trial->addressed, scalar->facts);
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
    if (!ir_is_local_array(array) || array->initial || array->placement || array->max_elements ||
        !is_plain_type(array->type) || ir_has_wide_bounds(array) ||
        g_hash_table_contains(trial->addressed, array->facts))
        return false;
    for (int axis = 0; axis < array->rank; axis++)
        if (!ir_is_fixed(&trial->known, array->dimensions[axis].lower) ||
            !ir_is_fixed(&trial->known, array->dimensions[axis].extent))
            return false;
    return true;
}

static void note_address(IrTrial *trial, const IrExpr *place)
{
    while (ir_is_place(place) && place->kind != IR_VARIABLE)
        place = ir_operand(place, 0);
    if (place->kind == IR_VARIABLE)
        g_hash_table_add(trial->addressed, place->variable->facts);
}

// A jump is structured if it goes forwards, to a statement of a list that it is within.
static void find_unstructured_jumps(IrTrial *trial, IrStmtList list, GHashTable *ahead,
                                    bool is_switch)
{
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_LABEL)
            g_hash_table_add(ahead, (void *)intern((*statement)->text));
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        if (statement->kind == IR_LABEL)
            g_hash_table_remove(ahead, intern(statement->text));
        trial->has_unstructured_jumps |=
            (statement->kind == IR_CASE && !is_switch) ||
            (statement->kind == IR_GOTO && !g_hash_table_contains(ahead, intern(statement->text)));
        find_unstructured_jumps(trial, statement->body, ahead, statement->kind == IR_SWITCH);
        find_unstructured_jumps(trial, statement->otherwise, ahead, false);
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
                       .addressed = arena_table_passing(),
                       .unit = trial->unit};
    VEC_EACH (expr, function->facts->expressions)
        if (((*expr)->kind >= IR_BASE && (*expr)->kind <= IR_STRIDE) || (*expr)->kind == IR_ADDRESS)
            note_address(trial, ir_operand(*expr, 0));
    VEC_EACH (expr, function->facts->expressions) // a member that is an array decays to a pointer
        for (int k = (*expr)->kind == IR_SUBSCRIPT; k < (*expr)->operands.count; k++)
            if (ir_operand(*expr, k)->type->kind == IR_FIXED_ARRAY)
                note_address(trial, ir_operand(*expr, k));
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_DECLARE && (*statement)->variable->by_reference &&
            (*statement)->variable->initial)
            note_address(trial, (*statement)->variable->initial);
    VEC_EACH (variable, function->facts->variables) // a callee may keep a reference
        if ((*variable)->facts->marks.own & IR_MARK_ESCAPES)
            g_hash_table_add(trial->addressed, (*variable)->facts);
    VEC_EACH (statement, function->prologue) // these outlive an iteration
        if ((*statement)->kind == IR_DECLARE)
            g_hash_table_add(trial->addressed, (*statement)->variable->facts);

    bool may_see_other_threads = function->facts->effects & (IR_EFFECT_BARRIER | IR_EFFECT_WARP |
                                                             IR_EFFECT_FENCE | IR_EFFECT_ATOMIC);
    VEC_EACH (each, function->facts->variables) {
        const IrVariable *given = *each;
        if ((given->storage == IR_INPUT || given->storage == IR_PARAMETER) && !given->is_volatile &&
            !(given->facts->marks.own & IR_MARK_WRITTEN) &&
            !(given->by_reference && (given->may_alias || may_see_other_threads)))
            g_hash_table_add(trial->known.fixed, given->facts);
    }
    VEC_EACH (mapped, function->mapped) {
        g_hash_table_add(trial->addressed, mapped->variable->facts);
        if (!(mapped->variable->facts->marks.own & IR_MARK_WRITTEN))
            g_hash_table_add(trial->known.fixed, mapped->variable->facts);
    }
    find_unstructured_jumps(trial, function->body, arena_table_passing(), false);
    fix_locals(trial, function->prologue, NULL);
    if (!trial->has_unstructured_jumps)
        fix_locals(trial, function->body, arena_table_passing());
}

// ---- Inlining ----

// Whether the call hands on, or may assign an element of, an array of this kind.
static bool is_handed(const IrExpr *call, bool (*is_wanted)(const IrVariable *))
{
    for (int k = 0; k < call->operands.count; k++) {
        const IrVariable *parameter = call->function->parameters.items[k];
        IrExpr *actual = ir_operand(call, k);
        if (parameter->by_reference
                ? parameter->facts->marks.own && is_wanted(ir_locate(actual).root)
                : actual->type->kind == IR_POINTER && is_wanted(ir_locate_target(actual).root))
            return true;
    }
    return false;
}

static bool is_handed_long_array(const IrExpr *call)
{
    return !call->function->has_vector_loops && is_handed(call, ir_is_long_local);
}

static bool uses_local_array(const IrExpr *call)
{
    const IrFunctionFacts *callee = call->function->facts;
    bool uses = is_handed(call, ir_is_local_array);
    for (int k = -1; k < callee->reachable.count; k++)
        VEC_EACH (variable, (k < 0 ? callee : callee->reachable.items[k]->facts)->variables)
            uses |= ir_is_local_array(*variable);
    return uses && !call->function->has_vector_loops;
}

bool ir_inline_array_users(IrFunction *function)
{
    return ir_inline_calls(function, (IrInlining){uses_local_array, true, .allows_gotos = true});
}

// ---- Trials ----

IrTrial ir_begin_trial(const IrFunction *function, bool inlines_all)
{
    IrTrial trial = {.function = NEW(IrFunction)};
    IrRewriter copier = {.variables = arena_table_passing()};
    *trial.function = *function;
    trial.function->removals.capacity = function->removals.count; // so that it grows apart
    trial.function->prologue = ir_copy_statements(&copier, function->prologue);
    trial.function->body = ir_copy_statements(&copier, function->body);

    if (inlines_all)
        ir_inline_array_users(trial.function);
    else
        ir_inline_calls(trial.function,
                        (IrInlining){is_handed_long_array, .enters_parallel_loops = true});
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
