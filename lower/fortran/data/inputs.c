// The data that reaches a kernel from its launcher: dummies, module data and a loop's captures.
#include "ir/rewrite.h"
#include "lower/fortran/data/variables.h"

// Constant data of up to this many bytes travels with the arguments.
enum { LARGEST_BY_VALUE = 2048 };

static IrVariable *input(const Import *import, const char *name, const IrType *type, IrPart part,
                         int dimension)
{
    IrVariable *variable = ir_variable(name, import->symbol->at, IR_INPUT, type);
    variable->source = import->source;
    variable->source.part = part;
    variable->source.dimension = dimension;
    variable->source.is_constant = part == IR_PART_VALUE && import->symbol->space == SPACE_CONSTANT;
    return variable;
}

static IrExpr *bound_input(const Import *import, const char *what, IrPart part, int axis)
{
    const char *name = text_format("%s_%s%d", import->name, what, axis + 1);
    return ir_use(input(import, name, ir_index_type(), part, axis));
}

IrExpr *presence_input(const Import *import)
{
    return bound_input(import, "present", IR_PART_EXTENT, 0);
}

// Host code may hand any section to an assumed-shape dummy, even one declared contiguous.
static bool is_packed(const Symbol *symbol)
{
    const Value *selector = symbol->selector;
    if (selector)
        return value_is_contiguous(selector) &&
               (!value_is_designator(selector) || is_packed(value_last_symbol(selector)));
    return symbol->shape != SHAPE_ASSUMED && symbol_is_contiguous(symbol);
}

IrDimension *imported_bounds(const Import *import)
{
    // An associate name has the bounds of a whole variable or component; any others start at 1.
    const Symbol *symbol = import->symbol, *owner = symbol;
    while (owner && owner->selector)
        owner = value_is_whole_array(owner->selector) ? value_last_symbol(owner->selector) : NULL;
    IrDimension *dimensions = NEW_ARRAY(IrDimension, symbol->rank);
    for (int k = 0; k < symbol->rank; k++) {
        int64_t lower = 1, extent = symbol->extents ? symbol->extents[k] : NOT_CONSTANT;
        bool is_known =
            !owner || (owner->shape != SHAPE_DEFERRED && symbol_lower_bound(owner, k, &lower));
        dimensions[k].lower =
            is_known ? number(lower) : bound_input(import, "lower", IR_PART_LOWER, k);
        if (extent != NOT_CONSTANT)
            dimensions[k].extent = number(extent);
        else if (k < symbol->rank - 1 || !owner || owner->shape != SHAPE_ASSUMED_SIZE)
            dimensions[k].extent = bound_input(import, "extent", IR_PART_EXTENT, k);
        if (!is_packed(symbol))
            dimensions[k].stride = bound_input(import, "stride", IR_PART_STRIDE, k);
    }
    return dimensions;
}

static IrVariable *address_input(const Import *import, const IrVariable *model)
{
    IrVariable *address = input(import, text_format("%s_data", import->name),
                                ir_pointer_type(model->type), IR_PART_ADDRESS, 0);
    address->may_alias = model->may_alias;
    return address;
}

IrVariable *import_variable(Routine *r, const Import *import)
{
    const Symbol *symbol = import->symbol;
    if (symbol->type.polymorphic && symbol->rank > 0)
        refuse(r, r->at, "polymorphic array '%s' is not supported in device code", import->name);
    IrVariable *variable = variable_for(r, symbol, symbol->rank > 0 ? IR_LOCAL : IR_INPUT);
    variable->name = import->name;
    if (symbol->rank == 0) {
        variable->source = import->source;
        variable->source.part = import->by_value ? IR_PART_VALUE : IR_PART_ADDRESS;
        variable->source.is_constant = import->by_value && symbol->space == SPACE_CONSTANT;
        variable->by_reference = !import->by_value;
        variable->is_volatile &= !import->by_value;
        return variable;
    }
    variable->dimensions = imported_bounds(import);
    variable->wide_index = symbol->shape == SHAPE_ASSUMED_SIZE;
    variable->is_open_ended = symbol_may_be_open_ended(symbol);
    if (import->by_value) {
        const IrType *type = ir_fixed_array_type(variable->type, symbol_size(symbol));
        IrVariable *values =
            input(import, text_format("%s_data", import->name), type, IR_PART_VALUE, 0);
        variable->base = ir_address(ir_subscript(ir_use(values), number(0)));
    } else {
        variable->base = ir_use(address_input(import, variable));
    }
    return variable;
}

// A scalar that may be absent or unallocated comes as an address, since a reference cannot be null.
static IrVariable *nullable_import(Routine *r, const Import *import)
{
    const Symbol *symbol = import->symbol;
    IrVariable *variable = import_variable(r, import);
    bool may_be_null = symbol_has(symbol, ATTR_OPTIONAL) || symbol_is_indirect(symbol);
    if (!variable->by_reference || !may_be_null)
        return variable;
    IrVariable *address = address_input(import, variable);
    address->name = import->name;
    return address;
}

static Operand *imported_operand(Routine *r, const Symbol *symbol, IrVariable *variable)
{
    Operand *operand = stored_operand(r, symbol->type, variable);
    if (variable->rank == 0 && variable->type->kind == IR_POINTER)
        operand->scalar = ir_dereference(operand->scalar);
    return operand;
}

Operand *module_data_operand(Routine *r, const Symbol *symbol)
{
    IrVariable *variable = g_hash_table_lookup(r->lowering->module_data, symbol);
    if (!variable) {
        int64_t count = symbol_size(symbol);
        Import import = {.name = symbol->name,
                         .symbol = symbol,
                         .source = {.exporter = variable_exporter_name(symbol)},
                         .by_value = symbol->space == SPACE_CONSTANT && count > 0 &&
                                     count * lower_type(r, symbol->type, symbol->at)->bytes <=
                                         LARGEST_BY_VALUE};
        variable = nullable_import(r, &import);
        g_hash_table_insert(r->lowering->module_data, (void *)symbol, variable);
    }
    // The inputs are shared, but each function has its own view.
    return imported_operand(r, symbol, variable->rank > 0 ? ir_copy_variable(variable) : variable);
}

static Import dummy_import(const Symbol *dummy)
{
    return (Import){.name = dummy->name,
                    .symbol = dummy,
                    .source = {.argument = dummy->index},
                    .by_value = symbol_has(dummy, ATTR_VALUE)};
}

Operand *kernel_dummy_operand(Routine *r, const Symbol *dummy)
{
    Import import = dummy_import(dummy);
    IrVariable *variable = nullable_import(r, &import);
    if (dummy->rank > 0 && dummy->shape != SHAPE_DEFERRED) {
        // The declaration says more than the launcher would, and lets arrays share their
        // arithmetic.
        const IrDimension *declared = declared_bounds(r, dummy);
        for (int k = 0; k < dummy->rank; k++) {
            variable->dimensions[k].lower = declared[k].lower;
            if (dummy->shape != SHAPE_ASSUMED)
                variable->dimensions[k].extent = declared[k].extent;
        }
    }
    Operand *operand = imported_operand(r, dummy, variable);
    if (!symbol_has(dummy, ATTR_OPTIONAL))
        return operand;
    IrExpr *mark = import.by_value   ? presence_input(&import)
                   : dummy->rank > 0 ? variable->base
                                     : ir_use(variable);
    operand->present = is_not_null(mark);
    return operand;
}

IrVariable *kernel_parameter(Routine *r, const Symbol *dummy)
{
    Import import = dummy_import(dummy);
    const Operand *operand = g_hash_table_lookup(r->bindings, dummy);
    if (!operand) {
        IrVariable *model = variable_for(r, dummy, IR_INPUT);
        return import.by_value ? import_variable(r, &import) : address_input(&import, model);
    }
    if (dummy->rank > 0)
        return operand->view->base->variable;
    return (operand->scalar->kind == IR_VARIABLE ? operand->scalar : ir_address(operand->scalar))
        ->variable;
}
