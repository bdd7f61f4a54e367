// The signatures and bodies of kernels and device procedures.
#include "lower/fortran/procedures.h"

#include "ir/analysis/effects.h"
#include "lower/directives.h"
#include "lower/fortran/data/allocation.h"
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// Whether a scalar that is not a value dummy can be copied without the program noticing.
static bool may_copy(Routine *r, const Symbol *procedure, const Symbol *dummy)
{
    Lowering *lowering = r->lowering;
    return lowering != lowering->drafts && dummy->type.class != TYPE_DERIVED &&
           dummy->space != SPACE_SHARED && !symbol_has(dummy, ATTR_VOLATILE) &&
           !symbol_has(dummy, ATTR_TARGET) && !may_define(lowering, procedure, dummy) &&
           (dummy->intent == INTENT_IN || !may_synchronise(lowering, procedure));
}

// Callers in other files know only the interface, so a linkable procedure's body has no say.
Convention convention_of(Routine *r, const Symbol *procedure, const Symbol *dummy)
{
    bool is_linkable = procedure_link_name(procedure) != NULL;
    if (dummy->kind == SYMBOL_PROCEDURE)
        return AS_PROCEDURE;
    if (symbol_has(dummy, ATTR_POINTER) ||
        (symbol_has(dummy, ATTR_ALLOCATABLE) && !dummy->is_result))
        return AS_HOLDER;
    if (dummy->shape == SHAPE_ASSUMED && !is_library_procedure(procedure))
        return AS_SECTION;
    if (dummy->rank != 0)
        return is_linkable ? BY_ADDRESS : AS_SEQUENCE;
    bool is_value = symbol_has(dummy, ATTR_VALUE), is_optional = symbol_has(dummy, ATTR_OPTIONAL);
    if (dummy->type.class == TYPE_CHARACTER && !procedure->bind_name && !is_value)
        return AS_STRING;
    if (is_optional || (is_linkable && !is_value))
        return BY_ADDRESS;
    return is_value || may_copy(r, procedure, dummy) ? BY_VALUE : BY_REFERENCE;
}

const IrType *part_type(const Symbol *procedure)
{
    return procedure_link_name(procedure) ? long_type() : ir_index_type();
}

static void add_parameter(Routine *r, IrExprList *parts, IrVariable *parameter)
{
    VEC_PUSH(r->function->parameters, parameter);
    VEC_PUSH(*parts, ir_use(parameter));
}

static void add_part(Routine *r, IrExprList *parts, const Symbol *dummy, const char *suffix)
{
    const char *name = text_format("%s_%s", dummy->name, suffix);
    add_parameter(r, parts, ir_variable(name, dummy->at, IR_PARAMETER, part_type(r->procedure)));
}

void check_dummy(Routine *r, const Symbol *procedure, const Symbol *dummy)
{
    if (dummy->kind != SYMBOL_PROCEDURE && procedure->definition)
        check_variable(r, dummy, IR_PARAMETER);
    Convention convention = convention_of(r, procedure, dummy);
    if (convention == AS_PROCEDURE && !procedure->definition)
        refuse(r, dummy->at,
               "dummy procedure '%s' is not supported in an external device procedure of another "
               "file; put it in a module",
               dummy->name);
    if (procedure->bind_name && (convention == AS_SECTION || convention == AS_HOLDER))
        refuse(r, dummy->at,
               "'%s' needs a C descriptor, which is not supported in device code; give it an "
               "explicit shape or an assumed size",
               dummy->name);
    if (dummy->rank > 0 && symbol_has(dummy, ATTR_VALUE))
        refuse(r, dummy->at, "value array '%s' is not supported in device code", dummy->name);
}

static void add_parameters(Routine *r, const Symbol *dummy)
{
    Convention convention = convention_of(r, r->procedure, dummy);
    check_dummy(r, r->procedure, dummy);
    if (convention == AS_PROCEDURE)
        return;
    IrExprList *parts = NEW(IrExprList);
    g_hash_table_insert(r->arguments, (void *)dummy, parts);
    bool is_untyped = dummy->type.class == TYPE_ANY && !r->procedure->definition;
    IrVariable *first = is_untyped ? ir_variable(dummy->name, dummy->at, IR_PARAMETER, byte_type())
                                   : variable_for(r, dummy, IR_PARAMETER);
    first->rank = 0;
    first->is_output = dummy->intent == INTENT_OUT && convention != AS_HOLDER;
    first->is_input = dummy->intent == INTENT_IN ||
                      (convention == AS_HOLDER && r->lowering == r->lowering->drafts);
    first->by_reference = convention == BY_REFERENCE;
    if (convention != BY_VALUE && convention != BY_REFERENCE) {
        IrType *pointer = NEW(IrType);
        *pointer = *ir_pointer_type(convention == AS_HOLDER ? holder_type(first->type, dummy->rank)
                                    : convention == AS_STRING ? byte_type()
                                                              : first->type);
        pointer->is_volatile = first->is_volatile && dummy->rank == 0 && convention == BY_ADDRESS;
        first->type = pointer;
        first->is_volatile = false;
        first->name = dummy->rank > 0 ? text_format("%s_data", dummy->name) : dummy->name;
    }
    add_parameter(r, parts, first);
    if (convention == AS_STRING || convention == AS_SEQUENCE)
        add_part(r, parts, dummy, convention == AS_STRING ? "length" : "step");
    for (int k = 1; convention == AS_SECTION && k <= dummy->rank; k++) {
        add_part(r, parts, dummy, text_format("extent%d", k));
        add_part(r, parts, dummy, text_format("stride%d", k));
    }
}

static Operand *array_dummy(Routine *r, const Symbol *dummy, Convention convention, IrExpr **parts)
{
    IrVariable *view = variable_for(r, dummy, IR_LOCAL);
    view->dimensions = declared_bounds(r, dummy);
    view->is_open_ended = symbol_may_be_open_ended(dummy);
    view->base = parts[0];
    view->wide_index = procedure_link_name(r->procedure) != NULL;
    if (convention == AS_SEQUENCE)
        view->dimensions[0].stride = parts[1];
    for (int k = 0; convention == AS_SECTION && k < dummy->rank; k++) {
        view->dimensions[k].extent = parts[1 + 2 * k];
        view->dimensions[k].stride = parts[2 + 2 * k];
    }
    Operand *array = stored_operand(r, dummy->type, view);
    array->is_contiguous |= convention == AS_SEQUENCE; // callers honour needs_adjacent
    return array;
}

static Operand *scalar_dummy(Routine *r, const Symbol *dummy, Convention convention, IrExpr **parts)
{
    if (convention == AS_STRING) {
        r->is_freezing = true;
        IrExpr *length = dummy->type.length != NOT_CONSTANT ? number(dummy->type.length)
                         : dummy->length ? hold(r, at_least_zero(lower_index(r, dummy->length, 1)))
                                         : parts[1];
        return string_at(r, parts[0], length);
    }
    IrExpr *value = convention == BY_ADDRESS ? ir_dereference(parts[0]) : parts[0];
    if (convention == BY_ADDRESS && symbol_has(dummy, ATTR_VALUE))
        value = temporary(r, dummy->name, value->type,
                          choose(is_not_null(parts[0]), value, zero_of(value->type)));
    return place_operand(dummy->type, value);
}

Operand *dummy_operand(Routine *r, const Symbol *dummy)
{
    IrExpr **parts = ((IrExprList *)g_hash_table_lookup(r->arguments, dummy))->items;
    Convention convention = convention_of(r, r->procedure, dummy);
    Operand *operand = convention == AS_HOLDER ? holder_operand(dummy, ir_dereference(parts[0]))
                       : dummy->rank > 0       ? array_dummy(r, dummy, convention, parts)
                                               : scalar_dummy(r, dummy, convention, parts);
    if (symbol_has(dummy, ATTR_OPTIONAL))
        operand->present = is_not_null(parts[0]);
    return operand;
}

bool returns_holder(Routine *r, const Symbol *procedure)
{
    const Symbol *result = procedure->result;
    return result &&
           (symbol_has(result, ATTR_POINTER) || allocation_plan(r->lowering, result).is_on_heap);
}

const IrType *returned_type(Routine *r, const Symbol *procedure)
{
    const Symbol *result = procedure->result;
    if (result && result->type.class == TYPE_CHARACTER && result->type.length == NOT_CONSTANT)
        refuse(r, result->at,
               "a character result is not supported in device code without a constant length");
    if (result && returns_holder(r, procedure))
        return holder_type(lower_type(r, result->type, result->at), result->rank);
    return result && result->rank == 0 ? lower_type(r, result->type, result->at)
                                       : ir_scalar_type(IR_VOID, 0);
}

static IrExpr *returned_value(Routine *r)
{
    if (returned_type(r, r->procedure)->kind == IR_VOID)
        return NULL;
    Operand *result = variable_operand(r, r->procedure->result);
    return result->holder ? result->holder : result->scalar;
}

void emit_return(Routine *r)
{
    IrExpr *value = returned_value(r);
    if (!r->caller) {
        emit(r, IR_RETURN)->value = value;
        return;
    }
    if (value)
        emit_assign(r, r->inlined_result, value);
    emit(r, IR_GOTO)->text = text_format("%sreturn", r->label_prefix);
}

void lower_body(Routine *r)
{
    const Unit *unit = r->procedure->unit;
    IrStmtList statements = {0};
    r->effects = body_effects(r->lowering, r->procedure);
    r->out = &statements;
    declare_scope(r, unit->info->scope);
    lower_statements(r, unit->body);
    emit_label(r, unit->end);
    bool has_returned = statements.count > 0 && VEC_LAST(statements)->kind == IR_RETURN;
    if (!has_returned && (r->caller || returned_value(r)))
        emit_return(r);
    r->out = r->prologue;
    emit_all(r, statements);
}

static Routine *begin_function(Lowering *lowering, const Symbol *procedure, IrFunctionKind kind)
{
    IrFunction *function = NEW(IrFunction);
    *function = (IrFunction){.kind = kind,
                             .name = procedure->name,
                             .at = procedure->at,
                             .result = ir_scalar_type(IR_VOID, 0)};
    Routine *r = routine_new(lowering, function, &function->body);
    r->procedure = procedure;
    return r;
}

const Instance *known_instance(const Lowering *lowering, const Symbol *procedure,
                               const void **variants)
{
    const Instance *known = g_hash_table_lookup(lowering->instances, procedure);
    for (; known; known = known->next) {
        int k = 0;
        while (k < procedure->dummies.count &&
               known->variants[k] == (variants ? variants[k] : NULL))
            k++;
        if (k == procedure->dummies.count)
            break;
    }
    return known;
}

// A draft counts as external until it is complete, and stays so if anything in it is refused.
static void lower_instance(Routine *callee)
{
    IrFunction *function = callee->function;
    const bool is_draft = callee->lowering == callee->lowering->drafts;
    const int refusals = callee->lowering->refusals;
    function->kind = is_draft ? IR_EXTERNAL : IR_PROCEDURE;
    lower_body(callee);
    if (is_draft && callee->lowering->refusals == refusals) {
        function->kind = IR_PROCEDURE;
        ir_find_own_usage(function);
        ir_function_flows(function);
    }
}

// C's device code calls a procedure that the host has too by a name of its own. The host's symbol
// can stand for the device's version only on a GPU.
static void name_for_linker(IrFunction *function, const Symbol *procedure)
{
    const char *name = function->symbol = procedure_link_name(procedure);
    const bool is_dual = procedure->definition && procedure->runs == RUNS_ON_BOTH;
    const bool is_bound = name && procedure->bind_name && *procedure->bind_name;
    if (is_bound && is_dual) {
        function->symbol = device_name_in_c(name);
        function->gpu_alias = name;
    } else if (is_bound && !procedure->definition) {
        function->c_alias = device_name_in_c(name);
    } else if (name && is_dual && symbol_is_external(procedure)) {
        function->c_alias = device_name_in_c(text_format("%s_", procedure->name));
    }
}

const Instance *instance_of(Routine *r, const Symbol *procedure, const void **variants)
{
    if (procedure->definition && procedure->unit->info->fault)
        refuse(r, r->at, "the device cannot run '%s': %s", procedure->name,
               procedure->unit->info->fault);
    const Instance *known = known_instance(r->lowering, procedure, variants);
    if (known)
        return known;
    Routine *callee =
        begin_function(r->lowering, procedure, procedure->definition ? IR_PROCEDURE : IR_EXTERNAL);
    callee->recovery = r->recovery;
    name_for_linker(callee->function, procedure);
    Instance *instance = NEW(Instance);
    *instance =
        (Instance){procedure, NEW_ARRAY(const void *, procedure->dummies.count), callee->function,
                   .parameters = NEW_ARRAY(IrVariable *, procedure->dummies.count)};
    for (int k = 0; variants && k < procedure->dummies.count; k++) {
        instance->variants[k] = variants[k];
        g_hash_table_insert(callee->variants, procedure->dummies.items[k], (void *)variants[k]);
    }
    callee->function->result = returned_type(callee, procedure);
    if (procedure->result && callee->function->result->kind == IR_VOID)
        add_parameters(callee, procedure->result);
    VEC_EACH (dummy, procedure->dummies) {
        if (!*dummy)
            refuse(callee, procedure->at, "alternate returns are not supported in device code");
        const int first = callee->function->parameters.count;
        add_parameters(callee, *dummy);
        if (callee->function->parameters.count > first)
            instance->parameters[(*dummy)->index] = callee->function->parameters.items[first];
    }
    if (procedure->runs == RUNS_AS_KERNEL)
        add_position_parameters(callee);
    instance->next = g_hash_table_lookup(r->lowering->instances, procedure);
    g_hash_table_insert(r->lowering->instances, (void *)procedure, instance);
    if (procedure->definition)
        lower_instance(callee);
    callee->function->has_vector_loops |= procedure->loops != NO_LOOPS;
    callee->function->has_gang_loops = procedure->loops == GANG_LOOPS;
    callee->function->has_vector_loops &= !symbol_is_elemental(procedure);
    SymbolList dummies = procedure->dummies;
    instance->needs_adjacent = NEW_ARRAY(bool, dummies.count + 1); // never empty, so never NULL
    for (int k = 0; k < dummies.count; k++) {
        const Operand *dummy = g_hash_table_lookup(callee->bindings, dummies.items[k]);
        instance->needs_adjacent[k] = dummy && dummy->view && dummy->view->needs_adjacent;
    }
    return instance;
}

static void lower_linkable(Routine *r, void *subject)
{
    *(IrFunction **)subject = instance_of(r, r->procedure, NULL)->function;
}

IrFunction *lower_linkable_procedure(Lowering *lowering, const Symbol *procedure)
{
    IrFunction *function = NULL;
    attempt(begin_function(lowering, procedure, IR_PROCEDURE), lower_linkable, (void *)&function);
    transient_release(lowering);
    return function;
}

// Stores the arguments of launch_bounds or cluster_dims.
static void read_prefix(Routine *r, AttrKind kind, int *const *numbers, int count)
{
    const AttrSpec *prefix = attribute_find(&r->procedure->unit->heading->prefixes, kind);
    for (int k = 0; prefix && k < MIN(prefix->values.count, count); k++) {
        int64_t known = 0;
        const Expr *given = prefix->values.items[k];
        if (!value_integer(given->info, &known) || known < 0 || known > INT32_MAX)
            refuse(r, expr_location(given), "the arguments of %s must be positive constants",
                   attribute_spelling(kind));
        *numbers[k] = (int)known;
    }
}

static void lower_kernel_parts(Routine *r, void *subject)
{
    const Symbol *kernel = subject;
    IrFunction *function = r->function;
    int *cluster = function->cluster;
    read_prefix(r, ATTR_LAUNCH_BOUNDS, (int *[]){&function->max_threads, &function->min_blocks}, 2);
    read_prefix(r, ATTR_CLUSTER_DIMS, (int *[]){&cluster[0], &cluster[1], &cluster[2]}, 3);
    bool has_c_signature = true; // CUDA C passes a bare address where Fortran would need bounds too
    VEC_EACH (dummy, kernel->dummies) {
        if (!*dummy || (*dummy)->kind != SYMBOL_VARIABLE)
            refuse(r, kernel->at, "a kernel's dummy arguments must be variables");
        has_c_signature &= (*dummy)->shape != SHAPE_ASSUMED && (*dummy)->shape != SHAPE_DEFERRED &&
                           !symbol_has(*dummy, ATTR_OPTIONAL);
    }
    if (function->kind == IR_KERNEL)
        lower_body(r);
    if (!kernel->bind_name || (function->kind == IR_KERNEL && !has_c_signature))
        return;
    function->symbol = kernel->bind_name;
    VEC_EACH (dummy, kernel->dummies)
        VEC_PUSH(function->parameters, kernel_parameter(r, *dummy));
}

IrFunction *lower_kernel(Lowering *lowering, const Symbol *kernel)
{
    Routine *r =
        begin_function(lowering, kernel, kernel_is_foreign(kernel) ? IR_FOREIGN_KERNEL : IR_KERNEL);
    r->function->launcher = kernel_launcher_name(lowering, kernel);
    r->function->is_cooperative = symbol_has(kernel, ATTR_GRID_GLOBAL);
    IrFunction *function = r->function;
    attempt(r, lower_kernel_parts, (void *)kernel);
    transient_release(lowering);
    return function;
}
