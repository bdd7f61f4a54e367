// Lowers a host statement or expression on device arrays to a region. An expression is lowered as
// an assignment to a variable that host code provides.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "sema/fortran/host/host.h"
#include "sema/fortran/host/offload.h"

// An array of the host with at most this many bytes travels with a kernel's arguments.
enum { LARGEST_BY_VALUE = 256 };

// ---- What the host supplies ----

bool is_given(const Routine *r, const Value *value)
{
    const Offload *offload = r->captures ? r->captures->region->offload : NULL;
    return offload && g_hash_table_contains(offload->given, value);
}

const Symbol *declaration_of_array(const Value *value)
{
    Symbol *array = NEW(Symbol);
    *array = (Symbol){.name = "operand",
                      .at = value->at,
                      .type = value->type,
                      .shape = given_passing(value) == PASS_ADDRESS && is_in_place(value)
                                   ? SHAPE_ASSUMED
                                   : SHAPE_EXPLICIT,
                      .rank = value->rank,
                      .bounds = NEW_ARRAY(Bounds, value->rank),
                      .extents = value->extents};
    return array;
}

Passing given_passing(const Value *value)
{
    const bool is_variable = value_is_variable(value);
    if (is_variable && (value_on_device(value) || is_declared_managed(value)))
        return is_whole_variable(value) || value->rank ? PASS_ADDRESS : PASS_VALUE;
    const int64_t count = value_size(value);
    const bool is_small = count > 0 && count <= LARGEST_BY_VALUE / type_bytes(value->type) &&
                          !(is_whole_variable(value) &&
                            (value->symbol->shape != SHAPE_EXPLICIT ||
                             value->space == SPACE_MANAGED || value_has(value, ATTR_OPTIONAL)));
    return value->rank && !is_small ? PASS_ADDRESS : PASS_VALUE;
}

static Value *new_result(Routine *r, Type type, int rank)
{
    Symbol *symbol = NEW(Symbol);
    *symbol = (Symbol){.name = "result",
                       .at = r->at,
                       .scope = r->captures->stmt->info->scope,
                       .attributes = rank ? ATTR_BIT(ATTR_ALLOCATABLE) : 0,
                       .type = type,
                       .space = rank ? SPACE_DEVICE : SPACE_HOST,
                       .shape = rank ? SHAPE_DEFERRED : SHAPE_SCALAR,
                       .rank = rank,
                       .is_equivalenced = !rank}; // no outline shows the host reading it
    Value *result = NEW(Value);
    *result = (Value){VALUE_SYMBOL, symbol->space, .rank = rank,
                      .type = type, .at = r->at,   .symbol = symbol};
    g_hash_table_add(r->captures->region->offload->given, result);
    VEC_PUSH(r->captures->region->results, result);
    return result;
}

// ---- Assignment ----

static IrExprList with_shapes(IrExprList arguments, const Operand *target, const Operand *source)
{
    for (int k = 0; k < source->rank; k++) {
        VEC_PUSH(arguments, ir_cast(long_type(), extent_of(target, k)));
        VEC_PUSH(arguments, ir_cast(long_type(), extent_of(source, k)));
    }
    return arguments;
}

// The target's own memory if it has the right shape, or else new memory that the host adopts
// afterwards. So the source may read the old.
static Operand *locate_reallocated(Routine *r, const Destination *destination, Operand **given)
{
    const Operand *target = lower_value(r, destination->target), *source = *given;
    IrVariable *old = target->view,
               *view = ir_array(old->name, r->at, IR_LOCAL, old->type, old->rank);
    old->may_alias = old->base->variable->may_alias = view->may_alias = true;
    view->base = header_call("plan::reallocated", old->base->type,
                             with_shapes(IR_LIST(old->base), target, source));
    for (int k = 0; k < view->rank; k++)
        view->dimensions[k] = (IrDimension){number(1), extent_of(source, k), NULL};
    ir_append_declare(r->out, view);
    VEC_EACH (operand, r->captures->operands)
        if (*operand == target)
            r->captures->region->reallocated = (int)(operand - r->captures->operands.items) + 1;
    return view_operand(target->type, view);
}

static Operand *with_last_extent(const Operand *array, IrExpr *extent)
{
    Operand *part = copy_operand(array);
    part->axes = array_like(array->type, array, NULL, NULL)->axes;
    for (int k = 0; k < array->rank; k++)
        part->axes[k] = array->axes[k];
    part->axes[array->rank - 1].extent = extent;
    return part;
}

// The shapes are checked as a transfer checks them.
static Operand *locate_fitted(Routine *r, const Destination *destination, Operand **source)
{
    Operand *place = lower_target(r, destination->target);
    bool is_alike = true;
    for (int k = 0; k < (*source)->rank; k++)
        is_alike &= is_literal(minus(place->axes[k].extent, (*source)->axes[k].extent), 0);
    if (is_alike)
        return place;
    IrExpr *extent = temporary(
        r, "extent", ir_index_type(),
        header_call("plan::fitted", long_type(), with_shapes((IrExprList){0}, place, *source)));
    *source = with_last_extent(*source, extent);
    return with_last_extent(place, extent);
}

// A position comes back as scalars, like any other result of a reduction.
static void lower_expression(Routine *r, const Value *value)
{
    const bool is_position = value->kind == VALUE_INTRINSIC && value->rank == 1 &&
                             intrinsic_row(value->intrinsic)->form == FORM_LOCATION &&
                             !value_argument(value, "dim");
    if (value->rank && !is_position) {
        assign_array(r, (Destination){new_result(r, value->type, value->rank), value,
                                      locate_reallocated, NULL});
        return;
    }
    const Operand *source = lower_value(r, value);
    for (int k = 1; k <= value_size(value); k++)
        assign_scalar(r, lower_value(r, new_result(r, value->type, 0)),
                      operand_at(r, source, (IrExpr *[]){number(k)}));
}

void lower_offload(Routine *r, const Offload *offload)
{
    const Stmt *stmt = offload->stmt;
    if (offload->value) {
        lower_expression(r, offload->value);
    } else if (stmt->kind == STMT_ASSIGNMENT && !stmt->info->call) {
        assign_array(r, (Destination){stmt->assignment.target->info, stmt->assignment.value->info,
                                      offload->reallocates ? locate_reallocated : locate_fitted,
                                      NULL});
    } else {
        lower_statement(r, (void *)stmt);
    }
}
