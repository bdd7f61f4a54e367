// Allocate and deallocate statements, and allocation by assignment. See allocation.h.
#include "lower/fortran/data/allocation.h"

#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

static bool is_local_allocatable(const Value *value)
{
    return value->kind == VALUE_SYMBOL && symbol_has(value->symbol, ATTR_ALLOCATABLE) &&
           !value->symbol->is_dummy && !value->type.polymorphic &&
           (value->symbol->space == SPACE_THREAD || value->symbol->is_result);
}

static void check_object(Routine *r, const Value *object)
{
    if (!is_local_allocatable(object) && !uses_heap(r, object))
        refuse(r, object->at,
               "allocating or freeing '%s' is not supported in device code, which can do that only "
               "to its own allocatable variables and pointers",
               value_last_symbol(object)->name);
}

static Operand *allocate(Routine *r, Symbol *symbol, const IrDimension *bounds)
{
    VEC_PUSH(r->allocated, symbol);
    if (symbol->rank > 0)
        return declare_array(r, symbol, bounds);
    Operand *scalar = declare_scalar(r, symbol);
    scalar->scalar->variable->initial = default_value(r, symbol->type);
    return scalar;
}

const Value *allocation_option(const Stmt *stmt, const char *keyword)
{
    VEC_EACH (given, stmt->allocation.options) {
        if (g_strcmp0(given->keyword, keyword) == 0)
            return given->value->info;
    }
    return NULL;
}

// The `stat=` variable, set to zero; NULL without one.
static IrExpr *cleared_status(Routine *r, const Stmt *stmt)
{
    const Value *given = allocation_option(stmt, "stat");
    IrExpr *status = given ? lower_frozen(r, given)->scalar : NULL;
    if (status)
        emit_assign(r, status, number(0));
    return status;
}

static void explain_failure(Routine *r, const Stmt *stmt, IrExpr *status, const char *message)
{
    const Value *given = allocation_option(stmt, "errmsg");
    if (!given || !status)
        return;
    IrStmtList *outer = enter_if(r, is_not_null(status));
    IrExpr *text = text_literal(message);
    assign_string(r, lower_value(r, given), string_at(r, text, number(text->integer)));
    r->out = outer;
}

IrDimension *requested_bounds(Routine *r, const Expr *object)
{
    ArgumentList arguments = object->apply.arguments;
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

static void note_failure(Routine *r, IrExpr *status, IrExpr *has_failed)
{
    if (status)
        emit_assign(r, status, either(status, has_failed));
}

static Operand *allocate_object(Routine *r, const Expr *object, const Operand *model,
                                IrExpr *status)
{
    const Value *value = object->info;
    check_object(r, value);
    if (allocation_plan(r->lowering, value->symbol).foreseen) {
        Operand *variable = variable_operand(r, value->symbol);
        emit_assign(r, variable->allocated, truth(true));
        give_default_value(r, variable);
        return variable;
    }
    bool has_bounds = object->kind == EXPR_APPLY;
    if (has_bounds ? object->apply.arguments.count != value->rank
                   : value->rank > 0 && (!model || model->rank != value->rank))
        refuse(r, value->at, "the allocation of '%s' needs bounds for %d dimensions",
               value->symbol->name, value->rank);
    const IrDimension *bounds = has_bounds ? requested_bounds(r, object)
                                : model    ? model->axes
                                           : NULL;
    if (!uses_heap(r, value))
        return allocate(r, value->symbol, bounds);
    IrStmtList *outer = r->out;
    if (status && value_has(value, ATTR_ALLOCATABLE)) {
        IrExpr *is_taken = has_memory(lower_value(r, value));
        note_failure(r, status, is_taken);
        enter_if(r, negation(is_taken));
    }
    heap_allocate(r, value, bounds, status);
    r->out = outer;
    return lower_value(r, value);
}

void lower_allocate(Routine *r, const Stmt *stmt)
{
    const Value *source = allocation_option(stmt, "source");
    Operand *model = lower_optional(r, source ? source : allocation_option(stmt, "mold"));
    IrExpr *status = cleared_status(r, stmt);
    VEC_EACH (object, stmt->allocation.objects) {
        Operand *variable = allocate_object(r, *object, model, status);
        IrStmtList *outer = enter_if(r, status && source ? negation(status) : truth(true));
        if (source)
            assign_elements(r, variable, held(r, model));
        r->out = outer;
    }
    explain_failure(r, stmt, status,
                    "The object is allocated already, or the device is out of memory");
}

void lower_deallocate(Routine *r, const Stmt *stmt)
{
    IrExpr *status = cleared_status(r, stmt);
    VEC_EACH (object, stmt->allocation.objects) {
        const Value *value = (*object)->info;
        check_object(r, value);
        if (uses_heap(r, value)) {
            Operand *operand = lower_frozen(r, value);
            note_failure(r, status, negation(has_memory(operand)));
            heap_free(r, operand);
        } else if (allocation_plan(r->lowering, value->symbol).foreseen) {
            IrExpr *allocated = variable_operand(r, value->symbol)->allocated;
            note_failure(r, status, negation(allocated));
            emit_assign(r, allocated, truth(false));
        }
    }
    explain_failure(r, stmt, status, "The object is not allocated");
}

IrExpr *allocation_flag(Routine *r, const Value *value)
{
    if (!is_local_allocatable(value) || uses_heap(r, value))
        return NULL;
    return variable_operand(r, value->symbol)->allocated;
}

bool owns_heap_memory(Routine *r, const Value *value)
{
    return value->kind == VALUE_SYMBOL && symbol_has(value->symbol, ATTR_ALLOCATABLE) &&
           uses_heap(r, value) &&
           (!value->symbol->is_dummy || is_freed_on_entry(value->symbol) ||
            g_hash_table_lookup(r->variants, value->symbol));
}

Operand *allocate_on_assignment(Routine *r, const Value *target, const Value *value,
                                Operand *source)
{
    if (!value_has(target, ATTR_ALLOCATABLE) || source->rank != target->rank)
        return source;
    if (owns_heap_memory(r, target)) {
        // The old memory is freed before the value is read, so a value that needs it is copied
        // first.
        if (reads_storage_of(r, value, target))
            source = copied(r, source);
        Operand *array = lower_value(r, target);
        IrStmtList *outer =
            enter_if(r, either(negation(has_memory(array)), shapes_differ(array, source)));
        heap_free(r, array);
        heap_allocate(r, target, source->axes, NULL);
        r->out = outer;
        return source;
    }
    if (is_local_allocatable(target) && !g_hash_table_lookup(r->bindings, target->symbol) &&
        !allocation_plan(r->lowering, target->symbol).foreseen) {
        allocate(r, target->symbol, source->axes);
        return source;
    }
    const Operand *array = lower_value(r, target);
    emit_stop_if(r,
                 either(array->allocated ? negation(array->allocated) : truth(false),
                        shapes_differ(array, source)),
                 text_format("this assignment would reallocate '%s', which device code cannot do",
                             target->symbol->name));
    return source;
}
