// Finds the functions that a unit needs, and what each uses: variables, inputs and effects.
#include "ir/facts.h"
#include "ir/mapping.h"

#include "base/arena.h"
#include "ir/build.h"

IrInputUse *ir_input_use(const IrFunction *function, const IrVariable *input)
{
    int position = GPOINTER_TO_INT(g_hash_table_lookup(function->facts->input_positions, input));
    return position ? &function->facts->inputs.items[position - 1] : NULL;
}

static IrInputUse *add_input(IrFunction *function, IrVariable *input)
{
    IrFunctionFacts *facts = function->facts;
    if (!ir_input_use(function, input)) {
        VEC_PUSH(facts->inputs, (IrInputUse){.variable = input});
        g_hash_table_insert(facts->input_positions, input, GINT_TO_POINTER(facts->inputs.count));
    }
    return ir_input_use(function, input);
}

static void note_variable(IrFunction *function, IrVariable *variable, GHashTable *seen)
{
    if (!variable || !g_hash_table_add(seen, variable))
        return;
    variable->facts = NEW(IrVariableFacts);
    variable->facts->key = -1;
    VEC_PUSH(function->facts->variables, variable);
    if (variable->storage == IR_INPUT)
        add_input(function, variable)->is_direct = true;
    if (variable->reduction)
        VEC_PUSH(function->facts->reductions, (IrReductionUse){variable, variable->reduction});
    if (variable->is_volatile || variable->type->is_volatile)
        function->facts->effects |= IR_EFFECT_VOLATILE;
}

static bool points_into_unseen_array(const IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    const IrVariable *base = variable ? ir_plain_variable(variable->base) : NULL;
    bool is_given = base && base->storage == IR_INPUT && !base->source.exporter;
    bool is_from_integer = expr->kind == IR_CAST && expr->type->kind == IR_POINTER &&
                           ir_is_integer(ir_operand(expr, 0)->type);
    if ((variable && variable->wide_index && !is_given) || expr->type->kind == IR_DESCRIPTOR ||
        is_from_integer)
        return true;
    VEC_EACH (operand, expr->operands)
        if (points_into_unseen_array(*operand))
            return true;
    return false;
}

unsigned ir_own_effects(const IrExpr *expr)
{
    unsigned effects = expr->type && expr->type->is_volatile ? IR_EFFECT_VOLATILE : 0;
    if (expr->kind == IR_LIBRARY_CALL)
        effects |= ir_library_row(expr->text)->effects;
    if (expr->kind == IR_CALL) {
        effects |= expr->function->kind == IR_EXTERNAL ? IR_EFFECT_EXTERNAL : 0;
        VEC_EACH (actual, expr->operands)
            if ((*actual)->type->kind == IR_POINTER && points_into_unseen_array(*actual))
                effects |= IR_EFFECT_WIDE_ACTUAL;
    }
    return effects;
}

static void list_contents(IrFunction *function)
{
    const IrFunctionFacts *old = function->facts;
    IrFunctionFacts *facts = function->facts = NEW(IrFunctionFacts);
    facts->input_positions = arena_table();
    GHashTable *seen = arena_table_passing();
    if (old && function->kind == IR_KERNEL) { // the lists are large; see ir_adopt()
        facts->statements = old->statements;
        facts->expressions = old->expressions;
    } else {
        ir_flatten_statements(function->prologue, &facts->statements);
        ir_flatten_statements(function->body, &facts->statements);
        facts->expressions = ir_all_expressions(facts->statements);
    }
    VEC_EACH (parameter, function->parameters)
        note_variable(function, *parameter, seen);
    VEC_EACH (mapped, function->mapped)
        note_variable(function, mapped->variable, seen);
    VEC_EACH (statement, facts->statements)
        note_variable(function, (*statement)->variable, seen);
    VEC_EACH (expr, facts->expressions) {
        note_variable(function, ir_plain_variable(*expr), seen);
        facts->effects |= ir_own_effects(*expr);
    }
}

static void visit(IrFunction *function, IrUnitFacts *unit, GHashTable *seen)
{
    if (!g_hash_table_add(seen, function))
        return;
    list_contents(function);
    VEC_EACH (expr, function->facts->expressions)
        if ((*expr)->kind == IR_CALL)
            visit((*expr)->function, unit, seen);
    VEC_PUSH(unit->functions, function);
}

static void add_callees(const IrFunction *caller, IrFunctionList *found, GHashTable *seen)
{
    VEC_EACH (expr, caller->facts->expressions)
        if ((*expr)->kind == IR_CALL && g_hash_table_add(seen, (*expr)->function)) {
            VEC_PUSH(*found, (*expr)->function);
            add_callees((*expr)->function, found, seen);
        }
}

static void find_reachable(IrFunction *function)
{
    GHashTable *seen = arena_table();
    add_callees(function, &function->facts->reachable, seen);
    function->facts->is_recursive = g_hash_table_contains(seen, function);
    if (function->facts->is_recursive)
        function->facts->effects |= IR_EFFECT_RECURSION;
}

static void find_recursion_path(const IrFunction *recursive)
{
    VEC_EACH (between, recursive->facts->reachable)
        VEC_EACH (callee, (*between)->facts->reachable)
            (*between)->facts->is_in_recursion |= (*callee)->facts->is_recursive;
}

static void inherit(IrFunction *caller, const IrFunction *callee)
{
    caller->facts->effects |= callee->facts->effects;
    for (int k = 0; k < callee->facts->inputs.count; k++) {
        IrInputUse theirs = callee->facts->inputs.items[k];
        IrInputUse *ours = add_input(caller, theirs.variable);
        ours->used_by_callee = true;
        ours->marks.own |= theirs.marks.own;
        ours->marks.target |= theirs.marks.target;
    }
}

void ir_find_usage(IrUnit *unit)
{
    unit->facts = NEW(IrUnitFacts);
    VEC_EACH (plan, unit->plans)
        list_contents(*plan);
    GHashTable *seen = arena_table_passing();
    VEC_EACH (function, unit->functions)
        visit(*function, unit->facts, seen);
    VEC_EACH (function, unit->facts->functions)
        find_reachable(*function);
    VEC_EACH (function, unit->facts->functions)
        if ((*function)->facts->is_recursive)
            find_recursion_path(*function);
    ir_find_marks(unit);
    VEC_EACH (function, unit->facts->functions)
        VEC_EACH (callee, (*function)->facts->reachable)
            inherit(*function, *callee);
}

static bool is_written(const IrVariable *input, IrMarks marks)
{
    return (input->by_reference ? marks.own : marks.target) & IR_MARK_WRITTEN;
}

// The effects of every launch that may run `function`.
static unsigned surrounding_effects(const IrFunction *function, const IrUnit *unit)
{
    unsigned effects = function->facts->effects;
    if (ir_is_launched(function))
        return effects;
    VEC_EACH (root, unit->functions)
        VEC_EACH (callee, (*root)->facts->reachable)
            if (*callee == function)
                effects |= (*root)->facts->effects;
    return effects;
}

// The promise lets the compiler keep values in registers across barriers and fences, so it is
// withheld wherever threads may talk through the memory.
bool ir_is_unaliased(const IrFunction *function, const IrInputUse *use, const IrUnit *unit)
{
    const IrVariable *input = use->variable;
    unsigned effects = surrounding_effects(function, unit);
    if (effects & (IR_EFFECT_FENCE | IR_EFFECT_VOLATILE | IR_EFFECT_GRID | IR_EFFECT_CLUSTER |
                   IR_EFFECT_LOCK | IR_EFFECT_EXTERNAL))
        return false;
    bool launched = ir_is_launched(function);
    if (!is_written(input, launched ? use->marks : input->facts->marks))
        return !input->may_alias || (function->mapping && function->mapping->reads_before_storing);
    return launched && !input->may_alias && !use->used_by_callee &&
           !(effects & (IR_EFFECT_BARRIER | IR_EFFECT_WARP | IR_EFFECT_ATOMIC));
}
