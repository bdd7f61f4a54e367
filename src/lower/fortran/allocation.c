// Local allocatables. An allocation declares scratch that lasts to the end of the list of
// statements that it stands in, so the device heap is never used.
#include "lower/fortran/expressions.h"
#include "lower/fortran/statements.h"
#include "lower/fortran/usage.h"
#include "lower/fortran/variables.h"

static bool is_local_allocatable(const Value *value)
{
    return value->kind == VALUE_SYMBOL && symbol_has(value->symbol, ATTR_ALLOCATABLE) &&
           value->symbol->space == SPACE_THREAD && !value->symbol->is_dummy &&
           !value->symbol->is_result && !value->type.polymorphic;
}

static void check_object(Routine *r, const Value *object)
{
    if (!is_local_allocatable(object))
        refuse(r, object->at,
               "allocating or freeing '%s' is not supported in device code, where only local "
               "allocatable variables can be allocated",
               value_last_symbol(object)->name);
}

static bool is_listed(SymbolList symbols, const Symbol *symbol)
{
    VEC_EACH (listed, symbols) {
        if (*listed == symbol)
            return true;
    }
    return false;
}

// C++ lets no jump pass the declaration, and one from before it would leave the variable without
// scratch anyway.
static void check_jumps(Routine *r, const Stmt *stmt, const Symbol *symbol)
{
    StmtList siblings = stmt->parent ? stmt->parent->body : r->procedure->unit->body;
    int index = 0;
    while (index < siblings.count && siblings.items[index] != stmt)
        index++;
    const Effects *before = effects_of(r->lowering, (StmtList){siblings.items, index, index});
    for (int k = index + 1; k <= siblings.count; k++) {
        const Stmt *end = stmt->parent ? stmt->parent->end : r->procedure->unit->end;
        const Stmt *later = k < siblings.count ? siblings.items[k] : end;
        if (later && g_hash_table_contains(before->targets, GINT_TO_POINTER(later->label)))
            refuse(r, r->at, "a goto past the allocation of '%s' is not supported in device code",
                   symbol->name);
    }
}

static Operand *allocate(Routine *r, Symbol *symbol, const IrDimension *bounds)
{
    const Stmt *stmt = r->construct->stmt;
    if (is_listed(r->allocated, symbol) &&
        g_hash_table_lookup(r->allocation_sites, symbol) != (void *)stmt->parent)
        refuse(r, r->at,
               "allocating '%s' again inside another construct is not supported in device code",
               symbol->name);
    check_jumps(r, stmt, symbol);
    VEC_PUSH(r->allocated, symbol);
    g_hash_table_insert(r->allocation_sites, symbol, stmt->parent);
    if (symbol->rank > 0)
        return declare_array(r, symbol, bounds);
    Operand *scalar = declare_scalar(r, symbol);
    scalar->scalar->variable->initial = default_value(r, symbol->type);
    return scalar;
}

static const Value *option(const Stmt *stmt, const char *keyword)
{
    VEC_EACH (given, stmt->allocation.options) {
        if (g_strcmp0(given->keyword, keyword) == 0)
            return given->value->info;
    }
    return NULL;
}

static void report_success(Routine *r, const Stmt *stmt)
{
    const Value *status = option(stmt, "stat");
    if (status)
        emit_assign(r, lower_scalar(r, status), number(0));
}

static IrDimension *requested_bounds(Routine *r, ArgumentList arguments)
{
    IrDimension *bounds = NEW_ARRAY(IrDimension, arguments.count);
    for (int k = 0; k < arguments.count; k++) {
        const Expr *given = arguments.items[k].value;
        bool has_lower = given->kind == EXPR_RANGE;
        bounds[k].lower = lower_index(r, has_lower ? given->range.lower->info : NULL, 1);
        IrExpr *upper = lower_index(r, (has_lower ? given->range.upper : given)->info, 0);
        bounds[k].extent = trip_count(bounds[k].lower, upper, number(1));
    }
    return bounds;
}

void lower_allocate(Routine *r, const Stmt *stmt)
{
    const Value *source = option(stmt, "source");
    Operand *model = lower_optional(r, source ? source : option(stmt, "mold"));
    VEC_EACH (object, stmt->allocation.objects) {
        const Value *value = (*object)->info;
        check_object(r, value);
        bool has_bounds = (*object)->kind == EXPR_APPLY;
        if (!has_bounds && value->rank > 0 && (!model || model->rank != value->rank))
            refuse(r, value->at, "the allocation of '%s' needs bounds", value->symbol->name);
        Operand *variable = allocate(r, value->symbol,
                                     has_bounds ? requested_bounds(r, (*object)->apply.arguments)
                                     : model    ? model->axes
                                                : NULL);
        if (source)
            assign_elements(r, variable, held(r, model));
    }
    report_success(r, stmt);
}

void lower_deallocate(Routine *r, const Stmt *stmt)
{
    VEC_EACH (object, stmt->allocation.objects)
        check_object(r, (*object)->info);
    report_success(r, stmt);
}

void allocate_on_assignment(Routine *r, const Value *target, const Operand *value)
{
    if (!value_has(target, ATTR_ALLOCATABLE) || value->rank != target->rank)
        return;
    if (is_local_allocatable(target) && !g_hash_table_lookup(r->bindings, target->symbol)) {
        allocate(r, target->symbol, value->axes);
        return;
    }
    emit_stop_if(r, shapes_differ(lower_value(r, target), value),
                 text_format("this assignment would reallocate '%s', which device code cannot do",
                             target->symbol->name));
}
