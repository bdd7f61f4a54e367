// Decides which part of each designator in a region the host evaluates. It takes as much
// as it can, so `self%w(i, j)` passes the array `self%w`, and `self%n` one integer.
#include "lower/fortran/regions/regions.h"

#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "sema/fortran/host/offload.h"

enum { MOST_BOUNDS = 15 };

typedef struct {
    Routine *routine;
    bool is_invariant;
} Invariance;

static bool is_on_host(const Value *value)
{
    return value->space == SPACE_HOST || value->space == SPACE_PINNED;
}

static bool is_outer(const Captures *captures, const Symbol *symbol)
{
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || symbol->builtin)
        return false;
    return symbol_is_module_entity(symbol) ||
           scope_contains(symbol->scope, captures->stmt->info->scope);
}

static void check_invariant(Value *value, void *context)
{
    Invariance *check = context;
    Routine *r = check->routine;
    if (value->kind == VALUE_CALL)
        check->is_invariant &= value->symbol->runs != RUNS_ON_DEVICE;
    if (value->kind == VALUE_SYMBOL && value->symbol->kind == SYMBOL_VARIABLE)
        check->is_invariant &= is_outer(r->captures, value->symbol);
}

bool is_invariant(Routine *r, const Value *value)
{
    Invariance check = {r, true};
    if (!value || value->constant)
        return true;
    value_walk((Value *)value, check_invariant, &check);
    return check.is_invariant && !effects_change(r->effects, value);
}

bool has_invariant_bounds(Routine *r, const LoopControl *control)
{
    return is_invariant(r, control->first->info) && is_invariant(r, control->last->info) &&
           (!control->step || is_invariant(r, control->step->info));
}

bool has_invariant_subscripts(Routine *r, const Value *designator)
{
    for (const Value *part = designator; part; part = part->base) {
        VEC_EACH (subscript, part->subscripts) {
            if (!is_invariant(r, subscript->index) || !is_invariant(r, subscript->lower) ||
                !is_invariant(r, subscript->upper) || !is_invariant(r, subscript->stride))
                return false;
        }
    }
    return true;
}

static bool is_defined(Routine *r, const Value *value)
{
    VEC_EACH (definition, r->effects->definitions) {
        if (is_on_host(*definition) == is_on_host(value) && may_share_storage(*definition, value))
            return true;
    }
    return value->kind == VALUE_SYMBOL && !is_on_host(value) &&
           effects_define(r->effects, value->symbol);
}

static void note_whole_use(Value *reference, void *context)
{
    Routine *r = context;
    if (is_on_host(reference) && reference->type.class == TYPE_DERIVED && is_defined(r, reference))
        g_hash_table_add(r->captures->indivisible, value_root(reference));
}

static bool is_host_call(const Value *value)
{
    return value->kind == VALUE_CALL && value->symbol->kind == SYMBOL_PROCEDURE &&
           value->symbol->runs == RUNS_ON_HOST;
}

// The arguments of a host function never reach the device.
static void note_whole_uses(Value *value, void *context)
{
    if (value_is_designator(value) || !value_any(value, is_host_call))
        each_reference(value, note_whole_use, context);
    else if (!is_host_call(value))
        value_each_child(value, note_whole_uses, context);
}

void captures_begin(Routine *r, const Stmt *stmt, LoweredRegion *region)
{
    *(r->captures = NEW(Captures)) =
        (Captures){stmt, region, .is_openacc = stmt->kind != STMT_KERNEL_DO && !region->offload,
                   .indivisible = arena_table_passing(), .positions = arena_table_passing()};
    for (int k = 0; !region->offload && k < stmt->body.count; k++)
        each_nested_value(stmt->body.items[k], note_whole_uses, r);
    if (stmt->kind == STMT_ACC)
        r->captures->repointed = repointed_components(stmt);
    VEC_EACH (component, r->captures->repointed)
        g_hash_table_add(r->captures->indivisible, value_root(*component));
}

// A host function of `!$cuf` may read device data, so the host evaluates all the bounds it can.
IrExprList captured_bounds(Routine *r, const Stmt *loop, const LoopControl *control)
{
    IrExprList bounds = {0};
    const Stmt *directive = r->captures ? r->captures->stmt : NULL;
    if (!directive || directive->kind != STMT_KERNEL_DO || directive_of(loop) != directive ||
        (loop->parent != directive && !has_invariant_bounds(r, control)))
        return bounds;
    LoweredRegion *region = r->captures->region;
    if (region->bounds.count == MOST_BOUNDS)
        refuse(r, r->at, "mapping more than %d loops is not supported", MOST_BOUNDS);
    const Expr *parts[] = {control->first, control->last, control->step};
    const char *names[] = {"first", "last", "step"};
    for (int k = 0; k < 3; k++) {
        int64_t known = 1;
        IrVariable *given =
            ir_variable(text_format("%s_%s", control->variable->info->symbol->name, names[k]),
                        r->at, IR_INPUT, long_type());
        given->source =
            (IrSource){.part = IR_PART_BOUND, .dimension = 3 * region->bounds.count + k};
        VEC_PUSH(bounds, !parts[k] || value_integer(parts[k]->info, &known) ? number(known)
                                                                            : ir_use(given));
    }
    VEC_PUSH(region->bounds, *control);
    return bounds;
}

// As the user would write it, without subscripts.
static const char *name_of(const Value *value)
{
    if (value->kind == VALUE_SYMBOL || value->kind == VALUE_CALL)
        return value->symbol->name;
    if (value->kind == VALUE_COMPONENT)
        return text_format("%s%%%s", name_of(value->base), value->symbol->name);
    if (value->kind == VALUE_INTRINSIC)
        return intrinsic_row(value->intrinsic)->name;
    return value->base ? name_of(value->base) : "operand";
}

// What import_variable() needs to know of a value that is not a whole variable or component.
static const Symbol *declaration_of(const Value *value)
{
    if (value->rank && !is_whole_variable(value))
        return declaration_of_array(value);
    if (value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT)
        return value->symbol;
    Symbol *scalar = NEW(Symbol);
    *scalar = (Symbol){.name = name_of(value), .at = value->at, .type = value->type};
    return scalar;
}

static Import import_of(Routine *r, const Value *value, Passing passing)
{
    return (Import){.name = name_of(value),
                    .symbol = declaration_of(value),
                    .source = {.argument = r->captures->operands.count},
                    .by_value = passing == PASS_VALUE};
}

static Operand *add_argument(Routine *r, const Value *value, Passing passing, Operand *operand,
                             IrVariable *input)
{
    Captures *captures = r->captures;
    const bool follows = passing == PASS_ADDRESS && captures->is_openacc &&
                         follows_components(captures->stmt, value);
    RegionArgument argument = {(Value *)value, passing, follows, {0}};
    if (passing == PASS_ADDRESS && captures->is_openacc && value->kind == VALUE_SYMBOL &&
        symbol_may_be_open_ended(value->symbol))
        argument.last_subscripts = last_subscripts_of(r, value->symbol);
    VEC_PUSH(captures->region->arguments, argument);
    VEC_PUSH(r->function->region->arguments, (IrArgument){0});
    VEC_PUSH(captures->operands, operand);
    VEC_PUSH(captures->inputs, value_is_variable(value) ? input : NULL);
    return operand;
}

// Explicit-shape arrays of one scope have equal bounds where they are declared alike. Taking those
// from one of them lets the compiler share the arithmetic of their subscripts.
static void share_bounds(const Captures *captures, const Symbol *array, IrVariable *view)
{
    for (int n = 0; array->shape == SHAPE_EXPLICIT && n < captures->operands.count; n++) {
        const Value *known = captures->region->arguments.items[n].value;
        const Symbol *other = known->symbol;
        const IrVariable *model = captures->operands.items[n]->view;
        if (!model || known->kind != VALUE_SYMBOL || other->shape != SHAPE_EXPLICIT ||
            other->scope != array->scope || other->cray_pointer || symbol_has(other, ATTR_OPTIONAL))
            continue;
        for (int k = 0; k < MIN(array->rank, other->rank); k++) {
            if (same_value(array->bounds[k].lower, other->bounds[k].lower) &&
                same_value(array->bounds[k].upper, other->bounds[k].upper))
                view->dimensions[k] = model->dimensions[k];
        }
    }
}

// What an associate name stands for, where that cannot have changed since.
static const Value *original_of(const Value *value)
{
    while (value->kind == VALUE_SYMBOL && value->symbol->selector &&
           value->symbol->selector->kind == VALUE_SYMBOL && !value->rank &&
           !value_has(value->symbol->selector, ATTR_POINTER) &&
           type_equal(value->type, value->symbol->selector->type))
        value = value->symbol->selector;
    return value;
}

static bool is_open_to_pointers(const Value *value)
{
    for (const Value *part = value; part; part = part->base) {
        const Symbol *symbol = part->symbol;
        if (symbol &&
            (symbol_has(symbol, ATTR_POINTER) || symbol_has(symbol, ATTR_TARGET) ||
             symbol->cray_pointer || (symbol->selector && is_open_to_pointers(symbol->selector))))
            return true;
    }
    return false;
}

// Tells the passes what the host knows of a scalar that it holds.
static void describe_scalar(Routine *r, const Value *named, IrVariable *variable)
{
    const Value *value = original_of(named);
    const Symbol *root = value_root(value);
    variable->host = is_open_to_pointers(value) ? NULL : host_variable(r->lowering, root);
    variable->is_whole = value->kind == VALUE_SYMBOL;
    variable->is_visible = symbol_is_module_entity(root);
    if (variable->host)
        variable->host->is_visible = variable->is_visible;
    variable->is_mapped =
        r->captures->is_openacc && (in_visible_data_clause(r->captures->stmt, root) ||
                                    in_visible_data_clause(r->captures->stmt, value_root(named)));
    variable->is_private = r->function->region->kind >= IR_REGION_PARALLEL && variable->is_whole &&
                           !variable->is_mapped && !root->selector && counts_as_scalar(root);
}

// Whether an assignment to an array may change this scalar, which must then be read beforehand.
static bool may_be_element(const Value *value)
{
    const Symbol *root = value_root(value);
    return root && !value->rank &&
           (root->selector || root->is_equivalenced || is_open_to_pointers(value));
}

static Operand *capture(Routine *r, const Value *value, Passing passing)
{
    Captures *captures = r->captures;
    const Value *original = original_of(value);
    const Symbol *root = value_root(original);
    const GSList *namesakes = g_hash_table_lookup(captures->positions, root);
    for (const GSList *each = namesakes; each; each = each->next) {
        const RegionArgument *known =
            &captures->region->arguments.items[GPOINTER_TO_INT(each->data)];
        if (known->passing == passing && same_value(original_of(known->value), original))
            return captures->operands.items[GPOINTER_TO_INT(each->data)];
    }
    GSList *link = arena_alloc_passing(sizeof(GSList));
    *link = (GSList){GINT_TO_POINTER(captures->operands.count), (GSList *)namesakes};
    g_hash_table_insert(captures->positions, (void *)root, link);
    Import import = import_of(r, value, passing);
    IrVariable *variable = import_variable(r, &import);
    variable->at = value->at;
    variable->may_alias =
        passing == PASS_ADDRESS && may_be_element(value); // until captures_finish()
    if (value->kind == VALUE_SYMBOL && !value->symbol->cray_pointer)
        share_bounds(captures, value->symbol, variable);
    IrStmtList *outer = enter(r, r->prologue);
    Operand *operand = stored_operand(r, value->type, variable);
    r->out = outer;
    if (symbol_has(import.symbol, ATTR_OPTIONAL))
        operand->present = is_not_null(value->rank > 0 ? variable->base : presence_input(&import));
    if (passing == PASS_VALUE && !value->rank && value_is_variable(value))
        describe_scalar(r, value, variable);
    return add_argument(r, value, passing, operand,
                        value->rank ? ir_plain_variable(variable->base) : variable);
}

// A structure stays in the device's memory where the region follows its components, or changes a
// copy that is there. So does a scalar that it shares with routines.
static Operand *capture_host_data(Routine *r, const Value *value)
{
    const Captures *captures = r->captures;
    if (value->rank && !captures->is_openacc)
        refuse(r, value->at,
               "'%s' is a host array, which a device loop cannot use; name it in private(), or "
               "declare it device or managed",
               value_last_symbol(value)->name);
    const Clause *clause = data_clause_for(captures->stmt, value_root(value));
    bool is_repointed = false;
    VEC_EACH (component, captures->repointed)
        is_repointed |= value_root(*component) == value_root(value);
    const bool stays =
        is_repointed ||
        (captures->is_openacc && !value->rank && value_root(value)->acc_declared &&
         is_shared_with_routines(r->lowering, captures->stmt->body, value_root(value),
                                 is_defined(r, value))) ||
        (clause && clause->actions & DATA_DEVICE && !holds_device_address(clause, value)) ||
        (captures->is_openacc && value->type.class == TYPE_DERIVED &&
         (follows_components(captures->stmt, value) ||
          (in_visible_data_clause(captures->stmt, value_root(value)) && is_defined(r, value))));
    return capture(r, value, value->rank || stays ? PASS_ADDRESS : PASS_VALUE);
}

// Whether it lies within the bytes of an array, rather than behind one of its components.
static bool is_inside_array(const Value *value)
{
    while (value->kind == VALUE_COMPONENT && value->symbol->shape != SHAPE_DEFERRED &&
           !symbol_has(value->symbol, ATTR_POINTER) && !symbol_has(value->symbol, ATTR_ALLOCATABLE))
        value = value->base;
    return value->kind == VALUE_ELEMENT;
}

// Whether the host can reach this component or element without reading device memory.
static bool is_host_reachable(Routine *r, const Value *value)
{
    const Value *base = value->base;
    bool is_element = value->kind == VALUE_ELEMENT && value->rank == 0 &&
                      (value->type.class == TYPE_DERIVED || base->kind == VALUE_SYMBOL) &&
                      !r->captures->is_openacc;
    if (!value->syntax || !is_on_host(base) ||
        !(is_element || (value->kind == VALUE_COMPONENT && base->rank == 0)))
        return false;
    // A host array has one copy on the device, so no part of it may travel separately.
    if (g_hash_table_contains(r->captures->indivisible, value_root(value)) ||
        (r->captures->is_openacc && is_inside_array(value)))
        return false;
    return has_invariant_subscripts(r, value);
}

// A fixed array inside a host structure travels by value, as the structure would.
static Operand *capture_component(Routine *r, const Value *value)
{
    bool is_embedded =
        is_on_host(value) && value->rank > 0 && value->symbol->shape == SHAPE_EXPLICIT;
    if (!is_embedded || r->captures->is_openacc)
        return NULL;
    if (is_defined(r, value))
        refuse(r, r->function->at,
               "'%s' is a host array, which a device loop cannot assign; name '%s' in private()",
               value->symbol->name, value_root(value)->name);
    return capture(r, value, PASS_VALUE);
}

static Operand *capture_inquiry(Routine *r, const Value *call)
{
    const Value *subject = call->operands.count > 0 ? call->operands.items[0] : NULL;
    if (intrinsic_row(call->intrinsic)->class != CLASS_INQUIRY || call->rank > 0 || !subject ||
        !call->syntax || call->intrinsic == INTRINSIC_LOC || call->intrinsic == INTRINSIC_C_LOC)
        return NULL;
    const Symbol *root = value_root(subject);
    bool host_knows = is_on_host(subject) || call->intrinsic == INTRINSIC_PRESENT ||
                      (subject->kind == VALUE_SYMBOL && subject->rank == 0);
    if (!is_outer(r->captures, root) || !host_knows || !is_invariant(r, call) ||
        g_hash_table_contains(r->effects->repointed, root))
        return NULL;
    return capture(r, call, PASS_VALUE);
}

// A string of the host whose length only it knows, and that it can always read.
static bool is_host_text(const Value *value)
{
    return value->kind == VALUE_SYMBOL && value->type.class == TYPE_CHARACTER &&
           value->type.length == NOT_CONSTANT && !value->rank && is_on_host(value) &&
           !symbol_is_indirect(value->symbol) && !symbol_has(value->symbol, ATTR_OPTIONAL);
}

static bool needs_more_than_text(const Value *value)
{
    return value->kind == VALUE_CALL ||
           (value->kind == VALUE_SYMBOL && !value->constant && !is_host_text(value));
}

// The device cannot take such a string, so the host answers questions such as `grid == 'T'`.
static bool is_question_about_text(Routine *r, const Value *value)
{
    return (value->kind == VALUE_BINARY || value->kind == VALUE_INTRINSIC) && !value->rank &&
           value->syntax && value->operands.count && value->operands.items[0] &&
           value->operands.items[0]->type.class == TYPE_CHARACTER &&
           (value->type.class == TYPE_LOGICAL || value->type.class == TYPE_INTEGER) &&
           value_any(value, is_host_text) && !value_any(value, needs_more_than_text) &&
           is_invariant(r, value);
}

static void forget_if_met(Value *value, void *sought)
{
    if (*(const Value **)sought == value)
        *(const Value **)sought = NULL;
}

static void find_in_value(Value *value, void *sought)
{
    value_walk(value, forget_if_met, sought);
}

// The bounds of the nest that opens a region are evaluated before it changes anything. So a call
// among them may be given a structure that it goes on to change, as in `grid%levels()`.
static bool is_evaluated_on_entry(Routine *r, const Value *call)
{
    bool holds = true;
    VEC_EACH (operand, call->operands)
        holds &= is_invariant(r, *operand) ||
                 ((*operand)->type.class == TYPE_DERIVED && value_is_designator(*operand) &&
                  has_invariant_subscripts(r, *operand));
    const Value *sought = call;
    for (const Stmt *stmt = r->captures->stmt;
         stmt && (stmt->kind == STMT_ACC || (stmt->kind == STMT_DO && directive_of(stmt)));
         stmt = stmt->body.count ? stmt->body.items[0] : NULL)
        if (stmt->kind == STMT_DO)
            each_own_value(stmt, find_in_value, &sought);
    return holds && !sought;
}

// Only the bounds of loops may call the host's functions.
static Operand *capture_host_call(Routine *r, const Value *call)
{
    const Symbol *callee = call->symbol;
    if (!is_host_call(call))
        return NULL;
    if (call->rank || !call->syntax || !(is_invariant(r, call) || is_evaluated_on_entry(r, call)))
        refuse(r, call->at, "device code cannot call the host procedure '%s'; give it %s",
               callee->name,
               r->captures->is_openacc ? routine_directive_for(r->captures->stmt)
                                       : "attributes(host,device)");
    return capture(r, call, PASS_VALUE);
}

void own_repointed(Routine *r, const Value *pointer, bool inherits)
{
    const Symbol *symbol = pointer->kind == VALUE_SYMBOL ? pointer->symbol : NULL;
    if (!r->captures || r->function->region->kind < IR_REGION_PARALLEL ||
        !is_outer(r->captures, symbol) || !g_hash_table_contains(r->effects->repointed, symbol) ||
        g_hash_table_lookup(r->bindings, symbol) || symbol->acc_declared ||
        (!is_openmp(r->captures->stmt) && in_visible_data_clause(r->captures->stmt, symbol)))
        return;
    Operand *target = inherits ? capture(r, pointer, PASS_ADDRESS) : NULL;
    IrStmtList *outer = enter(r, r->prologue);
    Operand *own = pointer_operand(r, symbol);
    own->holder->variable->is_private = true;
    if (target)
        point_at_operand(r, own, target);
    r->out = outer;
    bind_symbol(r, symbol, own);
}

Operand *captured_operand(Routine *r, const Value *value)
{
    if (!r->captures)
        return NULL;
    if (is_given(r, value))
        return capture(r, value, given_passing(value));
    if (is_question_about_text(r, value))
        return capture(r, value, PASS_VALUE);
    if (value->kind == VALUE_BINARY)
        return NULL;
    if (value->kind == VALUE_INTRINSIC)
        return capture_inquiry(r, value);
    if (value->kind == VALUE_CALL)
        return capture_host_call(r, value);
    const Symbol *root = value_root(value);
    own_repointed(r, whole_variable(value), true);
    if (!is_outer(r->captures, root) || g_hash_table_lookup(r->bindings, root))
        return NULL;
    for (int k = 0; root->cray_pointer && k < r->effects->definitions.count; k++) {
        const Value *pointer = r->effects->definitions.items[k];
        if (pointer->symbol == root->cray_pointer) { // so the pointee moves with each iteration
            bind_symbol(r, pointer->symbol, lower_value(r, pointer));
            return NULL;
        }
    }
    // A module's scalar may be the target of a reduction only as the region's own input.
    // OpenACC finds the copy of a host variable for itself.
    bool is_found = r->captures->is_openacc && root->space <= SPACE_PINNED;
    if (variable_has_exporter(root) && !is_found &&
        (root->rank > 0 || root->type.class == TYPE_DERIVED || !effects_define(r->effects, root)))
        return NULL;
    if (value->kind != VALUE_SYMBOL && !is_host_reachable(r, value))
        return NULL;
    Operand *embedded = value->kind == VALUE_COMPONENT ? capture_component(r, value) : NULL;
    if (embedded)
        return embedded;
    if (is_on_host(value))
        return capture_host_data(r, value);
    // A number that only -gpu=managed has moved follows the rules for the host's variables. A
    // pointer's target may not even have moved.
    const bool is_hosts = value->space == SPACE_MANAGED && value->symbol &&
                          value->symbol->implicitly_managed && is_plain_scalar(value) &&
                          value->type.class != TYPE_DERIVED &&
                          (!value_has(value, ATTR_ALLOCATABLE) || is_defined(r, value));
    return capture(r, value, is_hosts ? PASS_VALUE : PASS_ADDRESS);
}

Operand *shape_operand(Routine *r, const Value *array)
{
    const Symbol *symbol = array->symbol;
    if (!r->captures || !is_outer(r->captures, symbol) || g_hash_table_lookup(r->bindings, symbol))
        return lower_value(r, array);
    Import import = import_of(r, array, PASS_BOUNDS);
    Operand *shape = array_operand(array->type, array->rank, NULL, NULL);
    shape->axes = imported_bounds(&import);
    for (int k = 0; k < shape->rank; k++) {
        if (!ir_constant(shape->axes[k].lower, NULL) || !ir_constant(shape->axes[k].extent, NULL))
            return add_argument(r, array, PASS_BOUNDS, shape, NULL);
    }
    return shape;
}

void captures_finish(Routine *r)
{
    const Captures *captures = r->captures;
    const RegionArgument *arguments = captures->region->arguments.items;
    for (int k = 0; k < captures->operands.count; k++) {
        IrVariable *input = captures->inputs.items[k];
        const Value *value = arguments[k].value;
        // Two variables that have no other names need no comparing.
        if (!input || (value->kind == VALUE_SYMBOL && !is_open_to_pointers(value) &&
                       !value->symbol->selector && !value->symbol->is_equivalenced))
            continue;
        for (int other = 0; other < captures->operands.count; other++) {
            IrVariable *alias = other == k ? NULL : captures->inputs.items[other];
            if (!alias || !may_share_storage(value, arguments[other].value))
                continue;
            VEC_PUSH(input->aliases, alias);
            VEC_PUSH(alias->aliases, input);
        }
    }
    for (int k = 0; k < captures->operands.count; k++) {
        IrVariable *input = captures->inputs.items[k];
        if (!input)
            continue;
        input->knows_aliases = true;
        input->exported_by = exporter_behind(value_root(arguments[k].value));
        input->may_alias =
            arguments[k].passing == PASS_ADDRESS &&
            (input->aliases.count || input->exported_by || is_open_to_pointers(arguments[k].value));
        if (captures->operands.items[k]->rank)
            captures->operands.items[k]->view->may_alias = input->may_alias;
    }
}
