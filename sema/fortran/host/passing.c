// Decides how host code passes each actual argument, so that gfortran neither reads device memory
// nor refuses what nvfortran accepts.
#include "sema/fortran/analysis.h"
#include "sema/fortran/host/host.h"

// ---- Dummies ----

static const char *const library_prefixes[] = {"cublas",   "cuda",     "cufft", "curand",
                                               "cusolver", "cusparse", "nccl",  "nvtx"};

bool is_c_interface(const Symbol *procedure)
{
    return procedure && procedure->bind_name && procedure->runs == RUNS_ON_HOST &&
           procedure->unit && procedure->unit->interface && !procedure->definition;
}

bool wants_addresses(const Symbol *procedure)
{
    if (!is_c_interface(procedure))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(library_prefixes); i++)
        if (g_str_has_prefix(procedure->bind_name, library_prefixes[i]))
            return true;
    VEC_EACH (dummy, procedure->dummies)
        if (*dummy && (*dummy)->space >= SPACE_MANAGED && !(*dummy)->implicitly_managed)
            return true;
    return false;
}

// nvfortran passes an array's address first and any descriptor last, so a wrong interface that says
// assumed-shape does no harm there. gfortran passes the descriptor in the address's place.
bool is_defined_as_sequence(const Symbol *dummy, const Symbol *procedure)
{
    const Symbol *definition = has_fortran_linkage(procedure) ? procedure->definition : NULL;
    if (dummy->shape != SHAPE_ASSUMED || !definition || dummy->index >= definition->dummies.count)
        return false;
    const Symbol *defined = definition->dummies.items[dummy->index];
    return defined && (defined->shape == SHAPE_EXPLICIT || defined->shape == SHAPE_ASSUMED_SIZE);
}

bool takes_bare_address(const Symbol *dummy, const Symbol *procedure)
{
    return (dummy->shape == SHAPE_ASSUMED && wants_addresses(procedure)) ||
           is_defined_as_sequence(dummy, procedure);
}

bool is_runtime_procedure(const Symbol *procedure)
{
    const Scope *module = procedure ? scope_module(procedure->scope) : NULL;
    return module &&
           (g_str_has_prefix(module->name, "cudafor") || text_equal(module->name, "openacc"));
}

bool is_sequence(const Symbol *dummy)
{
    return dummy->shape == SHAPE_EXPLICIT || dummy->shape == SHAPE_ASSUMED_SIZE ||
           takes_bare_address(dummy, dummy->scope->procedure);
}

// NO_ARG_CHECK ignores everything, so it would leave nothing to tell a generic's specifics by.
static bool tells_specifics_apart(const Symbol *dummy, const Stmt *block)
{
    return block->interface.name.name && block->interface.bodies.count + block->body.count > 1 &&
           (~dummy->ignored & (IGNORE_TYPE | IGNORE_RANK));
}

bool is_unchecked(const Symbol *dummy, const Symbol *procedure)
{
    const Unit *unit = procedure->unit;
    return (dummy->ignored & (IGNORE_TYPE | IGNORE_KIND | IGNORE_RANK)) && unit &&
           unit->interface && !tells_specifics_apart(dummy, unit->interface) &&
           !symbol_has(procedure, ATTR_MODULE) && procedure->runs == RUNS_ON_HOST &&
           dummy->type.class != TYPE_CHARACTER &&
           (dummy->shape == SHAPE_SCALAR || dummy->shape == SHAPE_ASSUMED_SIZE ||
            takes_bare_address(dummy, procedure)) &&
           dummy->intent != INTENT_OUT && !symbol_has(dummy, ATTR_VALUE) &&
           !symbol_is_indirect(dummy);
}

bool loses_contiguous(const Symbol *symbol)
{
    return symbol && symbol->is_dummy && symbol_has(symbol, ATTR_CONTIGUOUS) &&
           !symbol_has(symbol, ATTR_POINTER) &&
           !(symbol->scope->procedure && symbol->scope->procedure->runs == RUNS_ON_BOTH) &&
           (symbol->space > SPACE_PINNED || (symbol->ignored & IGNORE_DEVICE));
}

// Without an interface, a device scalar still gets a host copy if the definition is at hand and
// does more with its dummy than hand the address on.
const Symbol *dummy_of_operand(const Value *call, int position)
{
    const Symbol *procedure = call->kind == VALUE_CALL ? call->symbol : NULL;
    if (procedure && procedure->dummies.count == call->operands.count)
        return procedure->dummies.items[position];
    const Symbol *definition = procedure ? procedure->definition : NULL;
    if (!definition || position >= definition->dummies.count)
        return NULL;
    const Symbol *dummy = definition->dummies.items[position];
    const Value *actual = call->operands.items[position];
    return dummy && dummy->is_host_scalar && actual->rank == 0 && value_on_device(actual) ? dummy
                                                                                          : NULL;
}

// ---- Actuals that do not fit ----

static bool differs_from_dummy(const Value *actual, const Symbol *dummy)
{
    if (!type_is_known(actual->type) || actual->rank < 0 || dummy->rank < 0)
        return false;
    return (dummy->type.class != TYPE_ANY && !dummy->type.polymorphic &&
            !type_equal(actual->type, dummy->type)) ||
           actual->rank != dummy->rank;
}

// nvfortran lets an element of any array start a sequence; gfortran wants to know it contiguous.
static bool is_doubtful_start(const Value *actual, const Symbol *dummy)
{
    if (actual->kind != VALUE_ELEMENT || actual->rank != 0 || !is_sequence(dummy) ||
        dummy->type.class == TYPE_ANY || dummy->type.class == TYPE_CHARACTER ||
        !type_equal(actual->type, dummy->type))
        return false;
    for (const Value *part = actual->base; part; part = part->base) {
        const Symbol *symbol = part->symbol;
        if (!symbol)
            continue;
        if (symbol->shape == SHAPE_ASSUMED ||
            (symbol->rank > 0 && symbol_has(symbol, ATTR_POINTER)))
            return true;
        if (storage_of(symbol) >= STORAGE_DEVICE_STATIC && is_reached_by_pointer(symbol))
            return true;
    }
    return false;
}

// The number of elements from an actual argument to the end of its array, or NOT_CONSTANT.
static int64_t sequence_length(const Value *actual)
{
    if (actual->rank != 0)
        return value_size(actual);
    if (actual->kind != VALUE_ELEMENT)
        return NOT_CONSTANT;
    const Symbol *array = actual->base->symbol;
    int64_t length = array ? symbol_size(array) : NOT_CONSTANT;
    int64_t stride = 1;
    for (int axis = 0; length >= 0 && axis < actual->subscripts.count; axis++) {
        int64_t index = 0;
        int64_t lower = 0;
        if (!value_integer(actual->subscripts.items[axis].index, &index) ||
            !symbol_lower_bound(array, axis, &lower) || index < lower ||
            index - lower >= array->extents[axis])
            return NOT_CONSTANT;
        length -= (index - lower) * stride;
        stride *= array->extents[axis];
    }
    return length;
}

bool is_too_short(const Value *actual, const Symbol *dummy)
{
    int64_t length = dummy->shape == SHAPE_EXPLICIT ? sequence_length(actual) : NOT_CONSTANT;
    return length >= 0 && length < symbol_size(dummy) && type_equal(actual->type, dummy->type) &&
           !dummy->type.polymorphic &&
           (actual->type.class != TYPE_CHARACTER || actual->type.length == dummy->type.length);
}

static bool needs_reinterpreting(const Value *actual, const Symbol *dummy, const Symbol *procedure)
{
    if (is_unchecked(dummy, procedure))
        return false;
    if (actual->is_sequence || dummy->ignored & (IGNORE_TYPE | IGNORE_KIND | IGNORE_RANK))
        return differs_from_dummy(actual, dummy) && !symbol_is_elemental(procedure);
    bool is_scalar_for_array = actual->rank == 0 && actual->kind != VALUE_ELEMENT &&
                               dummy->rank > 0 && is_sequence(dummy) &&
                               actual->type.class != TYPE_CHARACTER && !dummy->type.polymorphic &&
                               type_is_known(actual->type) && type_equal(actual->type, dummy->type);
    return (procedure->runs != RUNS_AS_KERNEL && is_too_short(actual, dummy)) ||
           is_doubtful_start(actual, dummy) || is_scalar_for_array;
}

static bool needs_converted_value(const Value *actual, const Symbol *dummy, const Symbol *procedure)
{
    // Under -i8 a program's integers are wider than the runtime's.
    if (is_runtime_procedure(procedure) && dummy->type.class == TYPE_INTEGER &&
        actual->type.class == TYPE_INTEGER &&
        (dummy->intent == INTENT_IN || symbol_has(dummy, ATTR_VALUE)))
        return dummy->type.kind != actual->type.kind;
    if (!symbol_has(dummy, ATTR_VALUE) || !(dummy->ignored & (IGNORE_TYPE | IGNORE_KIND)))
        return false;
    return actual->kind == VALUE_PROCEDURE || differs_from_dummy(actual, dummy);
}

static bool is_undefinable(const Value *actual, const Symbol *dummy)
{
    if (dummy->intent < INTENT_OUT || dummy->space != SPACE_HOST || symbol_has(dummy, ATTR_VALUE) ||
        !type_is_known(actual->type) || actual->rank < 0 || actual->type.class == TYPE_DERIVED ||
        actual->intrinsic == INTRINSIC_NULL)
        return false;
    if (actual->kind == VALUE_CALL)
        return !actual->symbol->result || !symbol_has(actual->symbol->result, ATTR_POINTER);
    return !value_is_variable(actual) ||
           (actual->space == SPACE_HOST && value_has_vector_subscript(actual));
}

// Before release 15, gfortran passes an associate name to a sequence without packing it. On the
// host that is its own affair, unless generated code has made the name one for a pointer.
static bool is_associate_name_to_pack(const Scope *scope, const Value *actual)
{
    const Analysis *analysis = scope->names->analysis;
    Value *selector = value_root(actual) ? value_root(actual)->selector : NULL;
    return selector && selector->rank > 0 && !value_is_contiguous(selector) &&
           (actual->space >= SPACE_MANAGED ||
            (parts_have_strides(selector) && analysis->program->uses_cuda &&
             analysis->options->openacc));
}

// ---- The choice ----

// Strided sections need nothing for a sequence: the runtime takes over gfortran's packing of them.
ActualPassing actual_passing(const Scope *scope, Value *actual, const Symbol *dummy,
                             const Symbol *procedure)
{
    bool is_dual = scope_unit(scope)->is_device_code,
         on_device = !is_dual && value_on_device(actual);
    if (dummy && needs_converted_value(actual, dummy, procedure))
        return ACTUAL_CONVERTED;
    if (actual->kind == VALUE_PROCEDURE)
        return ACTUAL_PROCEDURE;
    if (!is_dual && is_temporary_object(actual) &&
        (scope->names->analysis->program->uses_cuda ||
         type_has(actual->type, HAS_RECURSIVE_COMPONENT)))
        return ACTUAL_OBJECT;
    if (dummy && symbol_has(dummy, ATTR_VALUE))
        return ACTUAL_VALUE;
    if (dummy && procedure->runs != RUNS_AS_KERNEL && is_undefinable(actual, dummy))
        return ACTUAL_DEFINABLE;
    bool wants_host_data = dummy &&
                           (dummy->space == SPACE_HOST || procedure->runs == RUNS_ON_BOTH) &&
                           !(dummy->ignored & IGNORE_DEVICE) && dummy->type.class != TYPE_ANY;
    if (on_device && wants_host_data)
        return dummy->intent == INTENT_IN || !is_in_place(actual) ? ACTUAL_VALUE : ACTUAL_ON_HOST;

    bool is_elsewhere =
        on_device || (actual->space == SPACE_MANAGED && dummy && dummy->space != SPACE_HOST);
    bool is_expression = actual->space == SPACE_HOST && !value_is_variable(actual) &&
                         actual->rank >= 0 && type_is_known(actual->type) &&
                         actual->intrinsic != INTRINSIC_NULL;
    bool wants_only_device_data = dummy && procedure->runs != RUNS_ON_BOTH &&
                                  (dummy->space == SPACE_DEVICE || dummy->space == SPACE_MANAGED) &&
                                  !dummy->implicitly_managed &&
                                  !(dummy->ignored & (IGNORE_DEVICE | IGNORE_MANAGED));
    if ((is_elsewhere && value_has_vector_subscript(actual)) ||
        (!is_dual && is_expression && wants_only_device_data))
        return ACTUAL_ON_DEVICE;
    if (dummy && dummy->type.class == TYPE_ANY && dummy->rank == RANK_ASSUMED &&
        is_runtime_procedure(procedure))
        return ACTUAL_ADDRESS;
    if (dummy && needs_reinterpreting(actual, dummy, procedure))
        return ACTUAL_REINTERPRETED;
    bool may_be_strided = value_is_variable(actual) && actual->rank > 0 &&
                          !value_is_contiguous(actual) && !actual->type.polymorphic;
    if (!is_dual && actual->rank > 0 && is_in_place(actual) && !actual->type.polymorphic &&
        (!dummy || is_sequence(dummy)) && is_associate_name_to_pack(scope, actual))
        return ACTUAL_PACKED;
    return (is_elsewhere && array_of_parts(actual)) ||
                   (may_be_strided && loses_contiguous(dummy) && !is_sequence(dummy))
               ? ACTUAL_PACKED
               : ACTUAL_ADDRESS;
}

bool is_passed_object(const Value *call, const Value *actual)
{
    return actual && call->base && actual->syntax == call->base->syntax;
}

// A binding cannot be selected from the result of the function that would fetch the object.
bool needs_copy_of_object(const Scope *scope, const Value *call, int position)
{
    Value *actual = call->operands.items[position];
    return is_passed_object(call, actual) && !scope_unit(scope)->is_device_code &&
           is_out_of_reach(actual) &&
           actual_passing(scope, actual, dummy_of_operand(call, position), call->symbol) ==
               ACTUAL_VALUE;
}
