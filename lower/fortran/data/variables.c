// Local, shared and constant variables, and Cray pointees.
#include "lower/fortran/data/variables.h"

#include "lower/fortran/data/allocation.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

Operand *bind_symbol(Routine *r, const Symbol *symbol, Operand *operand)
{
    Operand *previous = g_hash_table_lookup(r->bindings, symbol);
    g_hash_table_insert(r->bindings, (void *)symbol, operand);
    return previous;
}

IrDimension *declared_bounds(Routine *r, const Symbol *symbol)
{
    const Expr *allocation = allocation_plan(r->lowering, symbol).foreseen;
    if (allocation)
        return requested_bounds(r, allocation);
    IrDimension *dimensions = NEW_ARRAY(IrDimension, symbol->rank);
    for (int k = 0; k < symbol->rank; k++) {
        const Bounds *bounds = &symbol->bounds[k];
        IrExpr *lower = dimensions[k].lower = lower_index(r, bounds->lower, 1);
        if (bounds->upper)
            dimensions[k].extent = trip_count(lower, lower_index(r, bounds->upper, 0), number(1));
        if (ir_constant(dimensions[k].extent, NULL))
            dimensions[k].extent = at_least_zero(dimensions[k].extent);
    }
    return dimensions;
}

void check_variable(Routine *r, const Symbol *symbol, IrStorage storage)
{
    if (symbol->rank < 0)
        refuse(r, symbol->at, "assumed-rank '%s' is not supported in device code", symbol->name);
    if (symbol->type.class == TYPE_CHARACTER && symbol->type.length == NOT_CONSTANT &&
        (symbol->rank > 0 || symbol_is_indirect(symbol) || symbol->cray_pointer ||
         storage == IR_SHARED || storage == IR_INPUT))
        refuse(r, symbol->at, "'%s' is not supported in device code without a constant length",
               symbol->name);
}

IrVariable *variable_for(Routine *r, const Symbol *symbol, IrStorage storage)
{
    check_variable(r, symbol, storage);
    IrVariable *variable = ir_array(symbol->name, symbol->at, storage,
                                    lower_type(r, symbol->type, symbol->at), symbol->rank);
    variable->is_volatile = symbol_has(symbol, ATTR_VOLATILE);
    variable->may_alias = symbol_has(symbol, ATTR_TARGET) || symbol_has(symbol, ATTR_POINTER) ||
                          symbol->cray_pointer || symbol->is_equivalenced;
    return variable;
}

Operand *stored_operand(Routine *r, Type type, IrVariable *variable)
{
    if (variable->storage != IR_INPUT && variable->storage != IR_PARAMETER)
        ir_append_declare(r->out, variable);
    return variable->rank > 0 ? view_operand(type, variable)
                              : place_operand(type, ir_use(variable));
}

Operand *declare_scalar(Routine *r, const Symbol *symbol)
{
    Operand *index = stored_operand(r, symbol->type, variable_for(r, symbol, IR_LOCAL));
    bind_symbol(r, symbol, index);
    return index;
}

IrPlacement placement_named(const char *name)
{
    static const char *const names[] = {
        [IR_PLACE_FIXED] = "fixed", [IR_PLACE_SHARED] = "shared", [IR_PLACE_POOL] = "pool"};
    for (IrPlacement place = IR_PLACE_FIXED; place <= IR_PLACE_POOL; place++) {
        if (text_equal(name, names[place]))
            return place;
    }
    return IR_PLACE_AUTO;
}

// A large structure is set by components, since its whole value would need a place on the stack.
void give_default_value(Routine *r, Operand *object)
{
    IrExpr *value = default_value(r, object->type);
    if (!value)
        return;
    if (value->type->bytes <= IR_LARGEST_LOCAL_BYTES) {
        assign_elements(r, object, scalar_operand(object->type, value));
        return;
    }
    Sweep sweep = begin_sweep(r, object);
    IrExpr *structure = element_at(r, object, sweep.position);
    VEC_EACH (each, object->type.derived->components) {
        const Symbol *component = *each;
        if (component->kind != SYMBOL_COMPONENT || !field_type(r, component))
            continue;
        Operand *part = component_operand(r, structure, component);
        if (part->holder)
            emit_assign(r, part->holder, zero_of(part->holder->type));
        else if (component->constant)
            assign_elements(r, part, constant_operand(r, component->constant, component->name));
        else
            give_default_value(r, part);
    }
    r->out = sweep.outer;
}

Operand *declare_array(Routine *r, const Symbol *symbol, const IrDimension *bounds)
{
    IrVariable *array = variable_for(r, symbol, IR_LOCAL);
    for (int k = 0; k < symbol->rank; k++)
        array->dimensions[k] = (IrDimension){bounds[k].lower, bounds[k].extent, NULL};
    if (symbol->scratch) {
        const ScratchDirective *directive = &symbol->scratch->scratch;
        if (directive->max)
            value_integer(directive->max->info, &array->max_elements);
        array->placement = placement_named(directive->place.name);
    }
    Operand *operand = stored_operand(r, symbol->type, array);
    give_default_value(r, operand);
    bind_symbol(r, symbol, operand);
    return operand;
}

static Operand *builtin_operand(Routine *r, const Symbol *symbol)
{
    static const IrExprKind kinds[] = {[BUILTIN_THREAD_INDEX] = IR_THREAD_INDEX,
                                       [BUILTIN_BLOCK_INDEX] = IR_BLOCK_INDEX,
                                       [BUILTIN_BLOCK_SIZE] = IR_BLOCK_SIZE,
                                       [BUILTIN_GRID_SIZE] = IR_GRID_SIZE};
    bool is_index =
        symbol->builtin == BUILTIN_THREAD_INDEX || symbol->builtin == BUILTIN_BLOCK_INDEX;
    IrExpr *axes = zero_of(lower_type(r, symbol->type, r->at));
    for (int k = 0; k < LAUNCH_AXES; k++) {
        IrExpr *axis = ir_expr(kinds[symbol->builtin], int_type());
        axis->integer = k;
        axis = r->position.count
                   ? r->position.items[LAUNCH_AXES * (symbol->builtin - BUILTIN_THREAD_INDEX) + k]
                   : plus(axis, number(is_index));
        VEC_PUSH(axes->operands, ir_cast(axes->type->fields.items[k].type, axis));
    }
    return scalar_operand(symbol->type, axes);
}

static Operand *named_constant(Routine *r, const Symbol *symbol)
{
    if (!symbol->constant)
        refuse(r, symbol->at,
               "the value of '%s' is not supported in device code: cufc cannot evaluate it",
               symbol->name);
    const Constant *constant = symbol->constant;
    if (symbol->rank == 0 && symbol->type.class != TYPE_DERIVED)
        return constant_operand(r, constant, symbol->name);
    IrVariable *table = constant_table(r, constant, symbol->name);
    if (symbol->rank == 0)
        return scalar_operand(constant->type, ir_element(ir_use(table), IR_LIST(number(1))));
    IrVariable *view = ir_array(symbol->name, symbol->at, IR_LOCAL, table->type, symbol->rank);
    for (int k = 0; k < symbol->rank; k++)
        view->dimensions[k] = (IrDimension){lower_index(r, symbol->bounds[k].lower, 1),
                                            number(constant->extents[k]), NULL};
    if (symbol->rank == 1 && is_literal(view->dimensions[0].lower, 1) && constant->count > 0)
        return view_operand(constant->type, table);
    view->base = ir_base(table);
    return stored_operand(r, constant->type, view);
}

// Its address is read from the Cray pointer at each use.
static Operand *pointee_operand(Routine *r, const Symbol *symbol)
{
    IrType *pointer = NEW(IrType);
    *pointer = *ir_pointer_type(variable_for(r, symbol, IR_LOCAL)->type);
    pointer->is_volatile = symbol_has(symbol, ATTR_VOLATILE);
    IrExpr *address = ir_cast(pointer, variable_operand(r, symbol->cray_pointer)->scalar);
    if (symbol->rank == 0)
        return place_operand(symbol->type, ir_dereference(address));
    IrDimension *bounds = declared_bounds(r, symbol);
    r->is_freezing = true;
    for (int k = 0; k < symbol->rank; k++) {
        bounds[k].lower = hold(r, bounds[k].lower);
        if (bounds[k].extent)
            bounds[k].extent = hold(r, ir_cast(long_type(), bounds[k].extent));
    }
    Operand *pointee = packed_operand(symbol->type, address, symbol->rank, bounds);
    pointee->name = symbol->name;
    return pointee;
}

Operand *pointer_operand(Routine *r, const Symbol *symbol)
{
    const IrType *type = holder_type(variable_for(r, symbol, IR_LOCAL)->type, symbol->rank);
    IrExpr *holder = temporary(r, symbol->name, type, zero_of(type));
    holder->variable->may_alias = true;
    Operand *operand = holder_operand(symbol, holder);
    if (symbol_has(symbol, ATTR_ALLOCATABLE) && !symbol->is_result)
        free_at_exit(r, operand);
    return operand;
}

static Operand *plain_local(Routine *r, const Symbol *symbol)
{
    if (symbol->rank > 0)
        return declare_array(r, symbol, declared_bounds(r, symbol));
    if (symbol->type.class == TYPE_CHARACTER && symbol->type.length == NOT_CONSTANT) {
        if (!symbol->length)
            refuse(r, symbol->at,
                   "'%s' is not supported in device code: its length is assumed or deferred",
                   symbol->name);
        r->is_freezing = true;
        IrExpr *length = hold(r, at_least_zero(lower_index(r, symbol->length, 1)));
        Operand *room = temporary_vector(r, type_make(TYPE_INTEGER, 1), length);
        return string_at(r, raw_address(r, room), length);
    }
    IrVariable *variable = variable_for(r, symbol, IR_LOCAL);
    if (variable->type->bytes <= IR_LARGEST_LOCAL_BYTES) {
        variable->initial = default_value(r, symbol->type);
        return stored_operand(r, symbol->type, variable);
    }
    ir_move_to_scratch(r->out, variable);
    Operand *object = stored_operand(r, symbol->type, variable);
    give_default_value(r, object);
    return object;
}

static Operand *local_operand(Routine *r, const Symbol *symbol)
{
    if (symbol->common)
        return common_operand(r, symbol);
    if (!r->captures && !scope_contains(r->procedure->unit->info->scope, symbol->scope))
        refuse(r, r->at,
               "device code cannot use '%s', which is host data; declare it device, constant or "
               "managed, or pass it as an argument",
               symbol->name);
    if (symbol->type.class == TYPE_DERIVED && type_has(symbol->type, HAS_FINALIZER) &&
        !symbol_has(symbol, ATTR_POINTER))
        refuse(r, symbol->at, "'%s' has a final procedure, which is not supported in device code",
               symbol->name);
    AllocationPlan plan = allocation_plan(r->lowering, symbol);
    if (symbol_has(symbol, ATTR_ALLOCATABLE) && !plan.foreseen && !plan.is_on_heap)
        refuse(r, r->at, "'%s' is used before it is allocated", symbol->name);
    if (symbol->is_equivalenced)
        return equivalenced_operand(r, symbol);
    if (symbol->space == SPACE_SHARED) {
        IrStorage storage = symbol->shape == SHAPE_ASSUMED_SIZE   ? IR_SHARED_ASSUMED
                            : symbol_size(symbol) == NOT_CONSTANT ? IR_SHARED_SIZED
                                                                  : IR_SHARED;
        IrVariable *variable = variable_for(r, symbol, storage);
        variable->dimensions = declared_bounds(r, symbol);
        variable->may_alias |= storage == IR_SHARED_ASSUMED;
        return stored_operand(r, symbol->type, variable);
    }
    bool is_saved =
        symbol->initial || symbol->in_data || symbol_has(symbol, ATTR_SAVE) ||
        (symbol->scope->saves_all && !symbol->is_result && !symbol_is_automatic(symbol));
    if (is_saved && symbol->constant && !effects_define(r->effects, symbol))
        return named_constant(r, symbol);
    if (is_saved && carries_value(r, symbol))
        return static_operand(r, symbol);
    if (symbol_has(symbol, ATTR_POINTER) || plan.is_on_heap)
        return pointer_operand(r, symbol);
    return plain_local(r, symbol);
}

static Operand *new_operand(Routine *r, const Symbol *symbol)
{
    if (symbol->builtin)
        return builtin_operand(r, symbol);
    if (symbol->kind == SYMBOL_CONSTANT)
        return named_constant(r, symbol);
    if (variable_has_exporter(symbol))
        return module_data_operand(r, symbol);
    if (g_hash_table_contains(r->arguments, symbol))
        return dummy_operand(r, symbol);
    if (symbol->is_dummy && r->procedure && symbol->scope == r->procedure->unit->info->scope)
        return kernel_dummy_operand(r, symbol);
    return symbol->cray_pointer ? pointee_operand(r, symbol) : local_operand(r, symbol);
}

Operand *variable_operand(Routine *r, const Symbol *symbol)
{
    Operand *operand = g_hash_table_lookup(r->bindings, symbol);
    if (operand)
        return operand;
    if (r->host && !scope_contains(r->procedure->unit->info->scope, symbol->scope)) {
        Routine host = *r->host;
        host.recovery = r->recovery;
        host.at = r->at;
        return variable_operand(&host, symbol);
    }
    IrStmtList *block = g_hash_table_lookup(r->declarations, symbol->scope);
    IrStmtList *outer = enter(r, block ? block : r->prologue);
    bool was_freezing = r->is_freezing;
    r->is_freezing = false;
    operand = new_operand(r, symbol);
    if (!variable_has_exporter(symbol) && allocation_plan(r->lowering, symbol).foreseen)
        operand->allocated =
            temporary(r, text_format("%s_allocated", symbol->name), ir_bool_type(), truth(false));
    r->is_freezing = was_freezing;
    r->out = outer;
    bind_symbol(r, symbol, operand);
    return operand;
}

// Arrays in dynamic shared memory lie in the order of their declarations.
static void declare_eagerly(Routine *r, void *subject)
{
    const Symbol *symbol = subject;
    if (symbol->space == SPACE_SHARED && symbol_is_automatic(symbol))
        variable_operand(r, symbol);
    bool is_reset = (symbol->intent == INTENT_OUT || (symbol->is_result && symbol->rank > 0)) &&
                    symbol->shape != SHAPE_ASSUMED_SIZE && !symbol_has(symbol, ATTR_POINTER) &&
                    symbol->type.class == TYPE_DERIVED && type_has(symbol->type, HAS_DEFAULT_VALUE);
    if (!(is_reset || is_freed_on_entry(symbol)) || r->procedure->runs == RUNS_AS_KERNEL)
        return;
    Operand *object = variable_operand(r, symbol);
    IrStmtList *outer = enter_if(r, object->present ? object->present : truth(true));
    if (is_freed_on_entry(symbol))
        heap_free(r, object);
    else
        give_default_value(r, object);
    r->out = outer;
}

void declare_scope(Routine *r, const Scope *scope)
{
    VEC_EACH (symbol, scope->symbols) {
        if ((*symbol)->kind == SYMBOL_VARIABLE)
            attempt(r, declare_eagerly, *symbol);
    }
}
