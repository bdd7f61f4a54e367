// Finds the functions that a unit needs, and what each uses: variables, inputs and effects. The
// accesses to each variable are summed up as its marks.
#include "ir/analysis/effects.h"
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

// Most passes on loops end by finding the usage again, so those keep the memory of their facts.
static bool is_reused(const IrFunction *function)
{
    return function->region && function->facts && function->facts->owner == function;
}

static void note_variable(IrFunction *function, IrVariable *variable, GHashTable *seen)
{
    if (!variable || !g_hash_table_add(seen, variable))
        return;
    if (!is_reused(function) || !variable->facts || variable->facts->owner != variable)
        variable->facts = NEW(IrVariableFacts);
    *variable->facts = (IrVariableFacts){variable, .key = -1};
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
    IrFunctionFacts *facts = NEW(IrFunctionFacts);
    if (is_reused(function)) {
        facts->variables = old->variables;
        facts->inputs = old->inputs;
        facts->variables.count = facts->inputs.count = 0;
        g_hash_table_remove_all(facts->input_positions = old->input_positions);
    } else {
        facts->input_positions = arena_table();
    }
    facts->owner = is_reused(function) ? function : NULL;
    function->facts = facts;
    function->has_sought_flows &= function->kind != IR_PROCEDURE;
    function->flows = function->has_sought_flows ? function->flows : NULL;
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
    facts->owner = function;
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

// ---- Assignments by name, which tracing a pointer rests on ----

static void note_addressed(const IrExpr *place)
{
    const IrVariable *variable = ir_plain_variable(place);
    if (variable && variable->type->kind == IR_POINTER && !variable->rank) {
        variable->facts->is_redirected = variable->facts->changed_unseen = true;
        variable->facts->marks.own |= IR_MARK_WRITTEN | IR_MARK_ESCAPES;
    }
}

static void count_assignments(const IrFunction *function)
{
    VEC_EACH (each, function->facts->expressions) {
        const IrExpr *expr = *each;
        const bool assigns = expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN;
        const IrVariable *variable = assigns ? ir_enclosing_scalar(ir_operand(expr, 0)) : NULL;
        if (variable) {
            variable->facts->assignments++;
            variable->facts->marks.own |= IR_MARK_WRITTEN;
            variable->facts->is_redirected |=
                variable->type->kind == IR_POINTER && expr->kind == IR_ASSIGN && !expr->op;
        }
        for (int k = 0; k < expr->operands.count; k++)
            if (expr->kind == IR_ADDRESS ||
                (expr->kind == IR_CALL && expr->function->parameters.items[k]->by_reference))
                note_addressed(ir_operand(expr, k));
    }
    VEC_EACH (each, function->facts->statements) {
        const IrVariable *variable = (*each)->variable;
        if ((*each)->kind == IR_DO || ((*each)->kind == IR_DECLARE && variable->initial))
            variable->facts->assignments++;
        if ((*each)->kind == IR_DECLARE && variable->by_reference)
            note_addressed(variable->initial);
    }
}

// ---- Marks ----

typedef struct {
    const IrFunction *function;
    const IrStmt *statement;
    unsigned marks; // to be added
    bool has_changed;
} Marking;

static void mark_variable(Marking *marking, IrVariable *variable, bool is_target, bool is_named)
{
    IrMarks *marks = &variable->facts->marks;
    unsigned *own = is_target ? &marks->target : &marks->own;
    marking->has_changed |= (marking->marks & ~*own) != 0;
    *own |= marking->marks;
    variable->facts->changed_unseen |=
        !is_named && !is_target && !variable->rank && marking->marks & IR_MARK_WRITTEN;
    IrInputUse *use =
        variable->storage == IR_INPUT ? ir_input_use(marking->function, variable) : NULL;
    if (use)
        *(is_target ? &use->marks.target : &use->marks.own) |= marking->marks;
}

// Marks the memory's owner, and each name by which the access reaches it.
static void mark_reached(const IrAccess *access, void *context)
{
    IrVariable *root = access->root;
    if (access->is_indirect && (!root || ir_plain_variable(access->pointer) != root))
        return;
    bool is_named = access->place && !(access->flow.how & IR_IN_CALLEE);
    for (const IrName *name = access->names; name; name = name->next, is_named = false) {
        IrVariable *between = name->variable;
        mark_variable(context, between, !between->rank && !between->by_reference, is_named);
    }
    if (root && root->facts)
        mark_variable(context, root, access->is_indirect || ir_stands_for_target(root), is_named);
}

static void mark_access(const IrAccess *access, void *context)
{
    Marking *marking = context;
    const unsigned how = access->flow.how;
    if (marking->statement->kind == IR_DECLARE && access->root == marking->statement->variable &&
        !access->place && how == IR_WRITES)
        return; // its initial value
    marking->marks = (how & IR_WRITES ? IR_MARK_WRITTEN : 0) |
                     (how & IR_ESCAPES ? IR_MARK_ESCAPES | IR_MARK_PASSED_ON : 0);
    if (!access->place && !(how & IR_ESCAPES))
        marking->marks |= how & IR_IN_CALLEE ? IR_MARK_PASSED_ON : IR_MARK_ADDRESSED;
    if (marking->marks)
        mark_reached(access, marking);
}

static void mark_targets(Marking *marking, IrExpr *pointer, unsigned marks)
{
    marking->marks = marks;
    if (marks)
        ir_visit_targets(pointer, mark_reached, marking);
}

static void mark_place(Marking *marking, IrExpr *place, unsigned marks)
{
    marking->marks = marks;
    const IrAccess access = marks ? ir_locate(place) : (IrAccess){0};
    mark_reached(&access, marking);
}

// What views and callees ask of where memory lies, which no access shows.
static void mark_layouts(Marking *marking)
{
    enum { OF_LAYOUT = IR_MARK_ADJACENT | IR_MARK_ESCAPES | IR_MARK_LENT | IR_MARK_ADDRESSED };
    VEC_EACH (each, marking->function->facts->variables) {
        IrVariable *view = *each;
        if (view->needs_adjacent)
            mark_place(marking, ir_use(view), IR_MARK_ADJACENT);
        if (view->base && !ir_plain_variable(view->base))
            mark_targets(marking, view->base, IR_MARK_PASSED_ON);
    }
    VEC_EACH (each, marking->function->facts->expressions) {
        const IrExpr *expr = *each;
        if (expr->kind == IR_CAST && ir_operand(expr, 0)->type->kind == IR_POINTER &&
            expr->type->kind != IR_POINTER && expr->type->kind != IR_BOOL)
            mark_targets(marking, ir_operand(expr, 0), IR_MARK_ADJACENT);
        const bool may_return_it = expr->kind == IR_LIBRARY_CALL && expr->type->kind == IR_POINTER;
        for (int k = 0; may_return_it && k < expr->operands.count; k++)
            if (ir_operand(expr, k)->type->kind == IR_POINTER)
                mark_targets(marking, ir_operand(expr, k), IR_MARK_WRITTEN | IR_MARK_ESCAPES);
        for (int k = 0; expr->kind == IR_CALL && k < expr->operands.count; k++) {
            const IrFunction *callee = expr->function;
            const IrVariable *parameter = callee->parameters.items[k];
            const unsigned asked = callee->kind == IR_EXTERNAL ? IR_MARK_ADJACENT | IR_MARK_ESCAPES
                                   : callee->facts->is_in_recursion ? IR_MARK_LENT
                                                                    : 0;
            const IrMarks marks = parameter->facts->marks;
            if (parameter->by_reference)
                mark_place(marking, ir_operand(expr, k), (marks.own & OF_LAYOUT) | asked);
            else if (parameter->type->kind == IR_POINTER)
                mark_targets(marking, ir_operand(expr, k), (marks.target & OF_LAYOUT) | asked);
        }
    }
}

static void find_marks(IrFunctionList functions)
{
    Marking marking = {0};
    VEC_EACH (function, functions)
        count_assignments(*function);
    VEC_EACH (function, functions) {
        marking.function = *function;
        VEC_EACH (statement, (*function)->facts->statements) {
            marking.statement = *statement;
            ir_visit_accesses(*statement, NULL, mark_access, &marking);
        }
    }
    do {
        marking.has_changed = false;
        VEC_EACH (function, functions) {
            marking.function = *function;
            mark_layouts(&marking);
        }
    } while (marking.has_changed);
}

void ir_find_own_usage(IrFunction *function)
{
    list_contents(function);
    count_assignments(function);
    VEC_EACH (expr, function->facts->expressions) {
        const IrFunction *callee = (*expr)->kind == IR_CALL ? (*expr)->function : NULL;
        function->facts->is_recursive |= callee == function;
        if (callee && callee != function && callee->facts)
            inherit(function, callee);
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
    find_marks(unit->facts->functions);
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
