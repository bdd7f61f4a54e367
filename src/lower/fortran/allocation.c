// Local allocatables, which are scratch, so that the device heap is never used. One whose bounds
// can be foreseen is an automatic array with a flag. For any other, the allocation declares scratch
// that lasts to the end of the list of statements that it stands in.
#include "lower/fortran/expressions.h"
#include "lower/fortran/statements.h"
#include "lower/fortran/usage.h"
#include "lower/fortran/variables.h"
#include "parser/walk.h"

typedef struct {
    const Symbol *symbol;
    const Expr *object;
    int count;
} Allocations;

static void find_allocation(Stmt *stmt, void *context)
{
    Allocations *found = context;
    for (int k = 0; stmt->kind == STMT_ALLOCATE && k < stmt->allocation.objects.count; k++) {
        const Expr *object = stmt->allocation.objects.items[k];
        if (object->info->kind == VALUE_SYMBOL && object->info->symbol == found->symbol) {
            found->object = object;
            found->count++;
        }
    }
}

typedef struct {
    const Effects *effects;
    const Scope *scope;
    bool holds;
} Foresight;

static void check_name(Value *value, void *context)
{
    Foresight *foresight = context;
    const Symbol *symbol = value->symbol;
    if (value->kind == VALUE_SYMBOL && symbol->kind == SYMBOL_VARIABLE)
        foresight->holds &= !symbol_has(symbol, ATTR_OPTIONAL) &&
                            !symbol_has(symbol, ATTR_POINTER) &&
                            (symbol->is_dummy || !scope_contains(foresight->scope, symbol->scope));
}

static void check_bound(Expr *bound, void *context)
{
    Foresight *foresight = context;
    if (!bound->info) {
        expr_each_child(bound, check_bound, context);
        return;
    }
    value_walk(bound->info, check_name, context);
    foresight->holds &=
        !effects_change(foresight->effects, bound->info) && !value_has_side_effect(bound->info);
}

const Expr *foreseen_allocation(Routine *r, const Symbol *symbol)
{
    const Scope *scope = symbol->scope;
    if (!symbol_has(symbol, ATTR_ALLOCATABLE) || symbol->is_dummy ||
        symbol->kind != SYMBOL_VARIABLE || symbol->rank == 0)
        return NULL;
    Allocations found = {.symbol = symbol};
    StmtList body = scope->construct ? scope->construct->body : scope->unit->body;
    VEC_EACH (stmt, body)
        stmt_walk(*stmt, find_allocation, &found);
    const Expr *own = found.object;
    VEC_EACH (contained, scope->unit->contained) {
        VEC_EACH (stmt, (*contained)->body)
            stmt_walk(*stmt, find_allocation, &found);
    }
    if (found.count != 1 || !own || own->kind != EXPR_APPLY)
        return NULL;
    Foresight foresight = {effects_of(r->lowering, body), scope, true};
    VEC_EACH (bound, found.object->apply.arguments)
        check_bound(bound->value, &foresight);
    return foresight.holds ? found.object : NULL;
}

static bool is_local_allocatable(const Value *value)
{
    return value->kind == VALUE_SYMBOL && symbol_has(value->symbol, ATTR_ALLOCATABLE) &&
           !value->symbol->is_dummy && !value->type.polymorphic &&
           (value->symbol->space == SPACE_THREAD || value->symbol->is_result);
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
    if (!scope_contains(r->captures ? symbol->scope : r->procedure->unit->info->scope,
                        symbol->scope))
        refuse(r, r->at, "allocating its host's '%s' is not supported in an internal procedure",
               symbol->name);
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

static Operand *allocate_object(Routine *r, const Expr *object, const Operand *model)
{
    const Value *value = object->info;
    check_object(r, value);
    if (foreseen_allocation(r, value->symbol)) {
        Operand *variable = variable_operand(r, value->symbol);
        emit_assign(r, variable->allocated, truth(true));
        give_default_value(r, variable);
        return variable;
    }
    if (object->kind == EXPR_APPLY)
        return allocate(r, value->symbol, requested_bounds(r, object));
    if (value->rank > 0 && (!model || model->rank != value->rank))
        refuse(r, value->at, "the allocation of '%s' needs bounds", value->symbol->name);
    return allocate(r, value->symbol, model ? model->axes : NULL);
}

void lower_allocate(Routine *r, const Stmt *stmt)
{
    const Value *source = option(stmt, "source");
    Operand *model = lower_optional(r, source ? source : option(stmt, "mold"));
    VEC_EACH (object, stmt->allocation.objects) {
        Operand *variable = allocate_object(r, *object, model);
        if (source)
            assign_elements(r, variable, held(r, model));
    }
    report_success(r, stmt);
}

void lower_deallocate(Routine *r, const Stmt *stmt)
{
    VEC_EACH (object, stmt->allocation.objects) {
        const Value *value = (*object)->info;
        check_object(r, value);
        if (foreseen_allocation(r, value->symbol))
            emit_assign(r, variable_operand(r, value->symbol)->allocated, truth(false));
    }
    report_success(r, stmt);
}

IrExpr *allocation_flag(Routine *r, const Value *value)
{
    if (!is_local_allocatable(value))
        return NULL;
    if (!foreseen_allocation(r, value->symbol))
        refuse(r, value->at,
               "asking whether '%s' is allocated is supported in device code only if it has one "
               "allocate statement, with bounds that the procedure does not change",
               value->symbol->name);
    return variable_operand(r, value->symbol)->allocated;
}

void allocate_on_assignment(Routine *r, const Value *target, const Operand *value)
{
    if (!value_has(target, ATTR_ALLOCATABLE) || value->rank != target->rank)
        return;
    if (is_local_allocatable(target) && !g_hash_table_lookup(r->bindings, target->symbol) &&
        !foreseen_allocation(r, target->symbol)) {
        allocate(r, target->symbol, value->axes);
        return;
    }
    const Operand *array = lower_value(r, target);
    emit_stop_if(r,
                 either(array->allocated ? negation(array->allocated) : truth(false),
                        shapes_differ(array, value)),
                 text_format("this assignment would reallocate '%s', which device code cannot do",
                             target->symbol->name));
}
