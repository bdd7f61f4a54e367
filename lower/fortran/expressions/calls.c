// Calls of device procedures, of the device header's functions and of statement functions.
#include "lower/fortran/data/allocation.h"
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// An internal procedure also sees what its host's dummies stand for.
static GHashTable *variants_with(const Routine *r, const Symbol *dummy)
{
    while (r->host && !g_hash_table_contains(r->variants, dummy))
        r = r->host;
    return r->variants;
}

static const Symbol *actual_procedure(Routine *r, const Value *value)
{
    const Symbol *procedure = value->symbol;
    if (procedure->is_dummy && g_hash_table_contains(variants_with(r, procedure), procedure))
        return g_hash_table_lookup(variants_with(r, procedure), procedure);
    if (procedure->kind == SYMBOL_INTRINSIC)
        refuse(r, value->at, "passing the intrinsic '%s' is not supported in device code",
               procedure->name);
    if (procedure->is_dummy || symbol_has(procedure, ATTR_POINTER) ||
        (value_binding(value) && value_binding(value)->kind != SYMBOL_BINDING))
        refuse(r, value->at, "procedure pointers are not supported in device code");
    return procedure;
}

// NULL if it is not known at compile time.
static const DerivedType *dynamic_type(Routine *r, const Value *value)
{
    if (!value->type.polymorphic)
        return value->type.derived;
    if (value->kind == VALUE_ELEMENT)
        return dynamic_type(r, value->base);
    if (value->kind == VALUE_SYMBOL && value->symbol->selector)
        return dynamic_type(r, value->symbol->selector);
    return value->kind == VALUE_SYMBOL
               ? g_hash_table_lookup(variants_with(r, value->symbol), value->symbol)
               : NULL;
}

static const Symbol *bound_procedure(Routine *r, const Value *call)
{
    const DerivedType *type = dynamic_type(r, call->base);
    if (!type)
        refuse(r, call->at,
               "calling '%s' through an object whose dynamic type is known only at run time is "
               "not supported in device code; declare the binding non_overridable",
               value_binding(call)->name);
    for (; type; type = type->parent) {
        VEC_EACH (binding, type->bindings) {
            if ((*binding)->name == value_binding(call)->name)
                return (*binding)->interface;
        }
    }
    return call->symbol;
}

static const Symbol *callee_of(Routine *r, const Value *call)
{
    const Symbol *callee = actual_procedure(r, call);
    if (!callee)
        return NULL;
    if (value_binding(call) && call->base && call->base->type.polymorphic &&
        !symbol_has(value_binding(call), ATTR_NON_OVERRIDABLE))
        callee = bound_procedure(r, call);
    callee = callee->definition ? callee->definition : callee;
    if (callee->runs == RUNS_ON_HOST)
        refuse(r, call->at, "'%s' is a host procedure, so device code cannot call it",
               callee->name);
    if (callee->runs == RUNS_AS_KERNEL)
        check_child_launch(r, callee);
    if (!call->symbol->has_interface) {
        // Only here is it known what a dummy procedure without an interface stands for.
        bool agrees = call->operands.count == callee->dummies.count &&
                      type_equal(call->type, callee->type) &&
                      (!callee->result || callee->result->rank == 0);
        for (int k = 0; agrees && k < call->operands.count; k++) {
            const Symbol *dummy = callee->dummies.items[k];
            const Value *actual = call->operands.items[k];
            agrees = dummy &&
                     (dummy->kind == SYMBOL_PROCEDURE) == (actual->kind == VALUE_PROCEDURE) &&
                     (actual->kind == VALUE_PROCEDURE || type_equal(dummy->type, actual->type));
        }
        if (!agrees)
            refuse(r, call->at,
                   "this call of '%s' does not agree with '%s', which is passed for it",
                   call->symbol->name, callee->name);
    }
    if (callee->dummies.count < call->operands.count)
        refuse(r, call->at, "'%s' takes %d arguments, not %d", callee->name, callee->dummies.count,
               call->operands.count);
    return callee;
}

static const void **variants_of(Routine *r, const Symbol *callee, const Value *call)
{
    const void **variants = NEW_ARRAY(const void *, callee->dummies.count);
    for (int k = 0; callee->definition && k < call->operands.count; k++) {
        const Symbol *dummy = callee->dummies.items[k];
        const Value *actual = call->operands.items[k];
        if (actual && actual->kind == VALUE_PROCEDURE)
            variants[k] = actual_procedure(r, actual);
        else if (actual && dummy && dummy->type.polymorphic && !procedure_link_name(callee))
            variants[k] = dynamic_type(r, actual);
        else if (actual && dummy && symbol_has(dummy, ATTR_ALLOCATABLE) &&
                 !procedure_link_name(callee))
            variants[k] = owns_heap_memory(r, actual) ? dummy : NULL;
    }
    return variants;
}

// The caller provides an array result, so it evaluates the callee's bounds with the same arguments.
static Operand *result_array(Routine *r, const Symbol *callee, GHashTable *arguments)
{
    Routine *view = routine_new(r->lowering, r->function, r->out);
    view->procedure = callee;
    view->host = is_internal_procedure(callee) ? r : NULL;
    view->arguments = arguments;
    view->effects = r->effects;
    view->recovery = r->recovery;
    view->at = r->at;
    const IrDimension *bounds = declared_bounds(view, callee->result);
    Operand *shape = array_operand(callee->result->type, callee->result->rank, NULL, NULL);
    for (int k = 0; k < shape->rank; k++)
        shape->axes[k].extent = bounds[k].extent;
    return temporary_like(r, shape->type, shape);
}

static void append_all(IrExprList *list, IrExprList more)
{
    VEC_EACH (expr, more)
        VEC_PUSH(*list, *expr);
}

// A call whose actuals are being split into parts.
typedef struct {
    Call call;
    IrExprList arguments;
    GHashTable *by_dummy; // the same, where the callee's own expressions are evaluated here
    Operand *result;      // if the callee writes it through an argument
} Invocation;

// Cut or padded to the type's length, if it has a constant one.
static Operand *copied_string(Routine *r, Type type, Operand *string)
{
    Operand *copy = temporary_like(r, type, string);
    assign_scalar(r, copy, string);
    return copy;
}

static IrExprList pass(Routine *r, Invocation *invocation, const Symbol *dummy, const Value *value,
                       Operand *actual)
{
    IrExprList *parts = NEW(IrExprList);
    // The result of trim is a view of its argument, which the callee may change.
    if (value && value->kind == VALUE_INTRINSIC && value->intrinsic == INTRINSIC_TRIM &&
        !value->constant)
        actual = trimmed_copy(r, value, actual);
    *parts = pass_argument(r, &invocation->call, dummy, value, actual);
    if (invocation->by_dummy && parts->count > 0) {
        parts->items[0] = once(r, parts->items[0]);
        g_hash_table_insert(invocation->by_dummy, (void *)dummy, parts);
    }
    return *parts;
}

static void pass_arguments(Routine *r, Invocation *invocation, const Value *value,
                           OperandList actuals)
{
    const Symbol *callee = invocation->call.procedure;
    bool has_result_argument =
        callee->result && !returns_holder(r, callee) &&
        (callee->result->rank > 0 ||
         (is_library_procedure(callee) && callee->result->type.class == TYPE_DERIVED));
    if (has_result_argument || is_internal_procedure(callee))
        invocation->by_dummy = arena_table_passing();
    IrExprList arguments = {0};
    for (int k = 0; k < callee->dummies.count; k++) {
        bool is_given = k < actuals.count;
        if (is_internal_procedure(callee) && callee->dummies.items[k])
            check_dummy(r, callee, callee->dummies.items[k]);
        append_all(&arguments, pass(r, invocation, callee->dummies.items[k],
                                    is_given ? value->operands.items[k] : NULL,
                                    is_given ? actuals.items[k] : NULL));
    }
    if (has_result_argument) {
        invocation->result = result_array(r, callee, invocation->by_dummy);
        invocation->arguments = pass(r, invocation, callee->result, value, invocation->result);
    }
    append_all(&invocation->arguments, arguments);
}

// The call as an expression; NULL if it has been emitted and has no value.
static IrExpr *call_expression(Routine *r, Invocation *invocation, const Value *value,
                               OperandList actuals)
{
    const Symbol *callee = invocation->call.procedure;
    const void **variants = variants_of(r, callee, value);
    const IrType *type = returned_type(r, callee);
    if (!is_library_procedure(callee) && !is_internal_procedure(callee))
        invocation->call.instance = instance_of(r, callee, variants);
    pass_arguments(r, invocation, value, actuals);
    if (is_internal_procedure(callee))
        return expand_internal(r, callee, invocation->by_dummy, variants);
    static const char native[] = "cufc_native_";
    const char *name = callee->bind_name;
    IrExpr *call =
        invocation->call.instance
            ? ir_call(invocation->call.instance->function, invocation->arguments)
            : ir_library_call(g_str_has_prefix(name, native) ? name + strlen(native) : name,
                              invocation->result ? ir_scalar_type(IR_VOID, 0) : type,
                              invocation->arguments);
    if (call->type->kind != IR_VOID)
        return call;
    if (callee->runs == RUNS_AS_KERNEL)
        emit_child_launch(r, call);
    else
        emit_evaluate(r, call);
    return NULL;
}

static Operand *returned_object(Routine *r, const Symbol *result, IrExpr *call)
{
    Operand *object = holder_operand(result, temporary(r, "pointer", call->type, call));
    if (symbol_has(result, ATTR_POINTER))
        return object;
    free_at_exit(r, object);
    if (object->rank == 0)
        return object;
    const Operand *shape = array_like(object->type, object, NULL, NULL); // its bounds start at 1
    return packed_operand(object->type, object->base, object->rank, shape->axes);
}

Operand *call_with(Routine *r, const Value *value, OperandList actuals)
{
    const Symbol *callee = callee_of(r, value);
    if (!callee) {
        emit(r, IR_STOP)->text = "an absent dummy procedure was called";
        Operand *shape = array_operand(value->type, value->rank, NULL, NULL);
        for (int k = 0; k < shape->rank; k++)
            shape->axes[k].extent = number(1);
        return value->type.class == TYPE_NONE ? NULL : temporary_like(r, value->type, shape);
    }
    Invocation invocation = {.call.procedure = callee};
    IrExpr *call = call_expression(r, &invocation, value, actuals);
    Operand *result = invocation.result;
    if (call && returns_holder(r, callee))
        result = returned_object(r, callee->result, call);
    else if (call)
        result = scalar_operand(callee->result->type,
                                invocation.call.copies.count > 0 ? once(r, call) : call);
    VEC_EACH (copy, invocation.call.copies) {
        IrStmtList *outer = enter_if(r, copy->condition);
        assign_elements(r, copy->actual, copy->copy);
        r->out = outer;
    }
    return result;
}

static IrExpr *function_rule(Routine *r, const Value *call, OperandList actuals)
{
    return call_with(r, call, actuals)->scalar;
}

// A section that may be unpacked after the call must not follow changes to its subscripts.
static OperandList lower_actuals(Routine *r, const Value *call)
{
    OperandList actuals = {0};
    VEC_EACH (operand, call->operands) {
        const Value *value = *operand;
        bool is_data = value && value->kind != VALUE_PROCEDURE &&
                       !(value->kind == VALUE_INTRINSIC && value->intrinsic == INTRINSIC_NULL);
        bool may_be_packed = is_data && value->rank > 1 && !value_is_contiguous(value);
        VEC_PUSH(actuals, may_be_packed ? lower_frozen(r, value)
                          : is_data     ? lower_value(r, value)
                                        : NULL);
    }
    return actuals;
}

static Operand *inline_statement_function(Routine *r, const Value *call)
{
    const Symbol *function = call->symbol;
    OperandList actuals = lower_values(r, call->operands);
    for (int k = 0; k < actuals.count; k++) {
        Operand *actual = actuals.items[k];
        actuals.items[k] = actual->length
                               ? copied_string(r, function->dummies.items[k]->type, actual)
                               : held(r, actual);
    }
    for (int k = 0; k < actuals.count; k++)
        bind_symbol(r, function->dummies.items[k], actuals.items[k]);
    Operand *result = lower_value(r, function->body);
    if (result->length)
        return copied_string(r, call->type, result);
    IrExpr *value = convert(r, result->scalar, result->type, call->type);
    return scalar_operand(call->type,
                          value->kind == IR_BINARY ? ir_unary(IR_OP_GROUP, value) : value);
}

Operand *lower_call(Routine *r, const Value *call)
{
    if (call->symbol->kind == SYMBOL_STATEMENT_FUNCTION)
        return inline_statement_function(r, call);
    OperandList actuals = lower_actuals(r, call);
    if (symbol_is_elemental(call->symbol))
        return map_elements(r, call, actuals, function_rule);
    return call_with(r, call, actuals);
}

static void move_bits(Routine *r, OperandList actuals)
{
    enum { FROM = 0, TO = 3, COUNT = 5 };
    g_assert(actuals.count == COUNT);
    IrExprList arguments = {0};
    for (int k = 0; k < COUNT; k++) {
        IrExpr *value = actuals.items[k]->scalar;
        VEC_PUSH(arguments, k == FROM || k == TO ? value : ir_cast(int_type(), value));
    }
    IrExpr *target = actuals.items[TO]->scalar;
    emit_assign(r, target, header_call("mvbits", target->type, arguments));
}

static void call_intrinsic_subroutine(Routine *r, const Value *call)
{
    switch (call->intrinsic) {
    case INTRINSIC_C_F_POINTER:
        lower_c_f_pointer(r, call);
        break;
    case INTRINSIC_MOVE_ALLOC:
        lower_move_alloc(r, call);
        break;
    case INTRINSIC_ABORT:
        emit_stop(r, "ABORT", NULL);
        break;
    case INTRINSIC_EXIT:
        emit_stop(r, "EXIT", value_argument(call, "status"));
        break;
    case INTRINSIC_FLUSH:
        break;
    case INTRINSIC_RANDOM_SEED:
        VEC_EACH (argument, call->operands)
            if (*argument)
                refuse(r, call->at,
                       "random_seed with an argument is not supported in device code; use "
                       "curand_device for a sequence that repeats");
        break;
    default:
        refuse(r, call->at, "the intrinsic '%s' is not supported in device code",
               intrinsic_row(call->intrinsic)->name);
    }
}

// Whether an argument of an elemental call is a value that the call would spoil as it goes.
static bool is_overtaken(const Routine *r, const Value *call, int position)
{
    const Value *actual = call->operands.items[position];
    bool is_intrinsic = call->kind == VALUE_INTRINSIC;
    if (!actual || (value_is_variable(actual) && !is_intrinsic))
        return false;
    for (int k = 0; k < call->operands.count; k++) {
        const Value *other = call->operands.items[k];
        bool is_changed = is_intrinsic ? other == value_argument(call, "to")
                                       : call->symbol->dummies.items[k]->intent != INTENT_IN;
        if (other && k != position && is_changed && value_is_variable(other) &&
            reads_storage_of(r, actual, other))
            return true;
    }
    return false;
}

void lower_call_statement(Routine *r, const Value *call, bool is_assignment)
{
    bool is_intrinsic = call->kind == VALUE_INTRINSIC;
    if (is_intrinsic && call->intrinsic != INTRINSIC_MVBITS &&
        call->intrinsic != INTRINSIC_RANDOM_NUMBER) {
        call_intrinsic_subroutine(r, call);
        return;
    }
    OperandList actuals = lower_actuals(r, call);
    if (is_assignment && actuals.count == 2 &&
        reads_storage_of(r, call->operands.items[1], call->operands.items[0]))
        actuals.items[1] = copied(r, actuals.items[1]);
    if (!is_intrinsic && !symbol_is_elemental(call->symbol)) {
        call_with(r, call, actuals);
        return;
    }
    bool has_arrays = common_shape(r, actuals)->rank > 0;
    for (int k = 0; has_arrays && k < actuals.count; k++) {
        if (actuals.items[k])
            actuals.items[k] =
                (!is_assignment && is_overtaken(r, call, k) ? copied : held)(r, actuals.items[k]);
    }
    Sweep sweep = begin_sweep(r, common_shape(r, actuals));
    OperandList elements = operands_at(r, actuals, sweep.position);
    if (!is_intrinsic) {
        call_with(r, call, elements);
    } else if (call->intrinsic == INTRINSIC_MVBITS) {
        move_bits(r, elements);
    } else {
        IrExpr *harvest = elements.items[0]->scalar;
        IrExpr *drawn = temporary(r, "drawn", harvest->type, zero_of(harvest->type));
        emit_evaluate(r, header_call("random_number", ir_scalar_type(IR_VOID, 0),
                                     IR_LIST(ir_address(drawn))));
        emit_assign(r, harvest, drawn);
    }
    r->out = sweep.outer;
}
