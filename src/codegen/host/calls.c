// Gets each actual argument to its dummy without letting gfortran read device memory. Strided
// sections need nothing here: the runtime takes over gfortran's packing of them.
#include "codegen/host/calls.h"

#include "codegen/host/allocation.h"
#include "codegen/host/c_interfaces.h"
#include "codegen/host/expressions.h"
#include "codegen/host/generics.h"
#include "codegen/host/launch.h"
#include "codegen/host/leniency.h"
#include "codegen/host/storage.h"
#include "codegen/host/twins.h"

static bool takes_device_data(const Symbol *dummy, const Symbol *procedure)
{
    return !dummy || (dummy->space != SPACE_HOST && procedure->runs != RUNS_ON_BOTH) ||
           (dummy->ignored & IGNORE_DEVICE) || dummy->type.class == TYPE_ANY;
}

bool is_runtime_procedure(const Symbol *procedure)
{
    const Scope *module = procedure ? scope_module(procedure->scope) : NULL;
    return module && g_str_has_prefix(module->name, "cudafor");
}

static bool is_sequence(const Symbol *dummy)
{
    return dummy->shape == SHAPE_EXPLICIT || dummy->shape == SHAPE_ASSUMED_SIZE ||
           takes_bare_address(dummy, dummy->scope->procedure);
}

bool is_unchecked(const Symbol *dummy, const Symbol *procedure)
{
    const Unit *unit = procedure->unit;
    return (dummy->ignored & (IGNORE_TYPE | IGNORE_KIND | IGNORE_RANK)) && unit &&
           unit->interface && !symbol_has(procedure, ATTR_MODULE) &&
           procedure->runs == RUNS_ON_HOST && dummy->type.class != TYPE_CHARACTER &&
           (dummy->shape == SHAPE_SCALAR || dummy->shape == SHAPE_ASSUMED_SIZE ||
            takes_bare_address(dummy, procedure)) &&
           dummy->intent != INTENT_OUT && !symbol_has(dummy, ATTR_VALUE) &&
           !symbol_has(dummy, ATTR_POINTER) && !symbol_has(dummy, ATTR_ALLOCATABLE);
}

static const char *pack_on_host(Patcher *patcher, const Value *actual, Intent intent)
{
    use_runtime(patcher);
    const char *name = fresh_name(patcher, "packed");
    const char *text = text_of(patcher, actual);
    const Symbol *root = value_root(actual);
    bool is_copied_back = intent != INTENT_IN && root && root->intent != INTENT_IN &&
                          !symbol_has(root, ATTR_PROTECTED) && !value_has_vector_subscript(actual);
    add_layer(patcher,
              text_format("block\n%s\nallocate (%s%s, source=%s)",
                          declare_empty_like(patcher, actual, name), name,
                          bounds_like(actual, text), text),
              join_lines(is_copied_back ? text_format("%s = %s", text, name) : NULL, "end block"));
    return name;
}

// The address of contiguous data that stands for an actual argument which is already patched.
static const char *contiguous_address(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    if (!value_is_variable(actual))
        return text_format("cufc_loc(%s)", hoist_value(patcher, actual));
    if (actual->rank == 0 || value_is_contiguous(actual))
        return text_format("cufc_loc(%s)", text_of(patcher, actual));
    if (!require_evaluation(patcher, WHEN_BETWEEN, actual, "a contiguous copy"))
        return "0";
    Intent intent = dummy ? dummy->intent : INTENT_NONE;
    if (!on_device(patcher, actual) &&
        (actual->space != SPACE_MANAGED || !dummy || dummy->space == SPACE_HOST))
        return text_format("cufc_loc(%s)", pack_on_host(patcher, actual, intent));
    const char *operand = operand_text(patcher, actual);
    const char *address = fresh_name(patcher, "packed");
    add_layer(patcher,
              text_format("block\ninteger(cufc_intptr) :: %s\n%s = cufc_pack(%s, %s, .true._4)",
                          address, address, site(patcher), operand),
              text_format("call cufc_unpack(%s, %s, %s, %s)\nend block", site(patcher), operand,
                          address, logical_text(intent != INTENT_IN)));
    return address;
}

const char *packed_array(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    const Value *array = array_of_parts(actual);
    const char *like = text_of(patcher, array ? array : actual);
    const char *address = contiguous_address(patcher, actual, dummy);
    return overlay(patcher, address, actual->type, actual->rank, like);
}

// Passes the actual's memory as if it had the dummy's type and rank.
static void reinterpret(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    if (!require_evaluation(patcher, WHEN_ENTERING, actual, "a change of type or rank"))
        return;
    bool keeps_shape = dummy->rank != 0 && !is_sequence(dummy);
    if (keeps_shape && actual->rank != dummy->rank) {
        error_at(actual->at, "ignoring the rank of the assumed-shape dummy '%s' is not supported",
                 dummy->name);
        return;
    }
    const char *like = keeps_shape ? text_of(patcher, actual) : NULL;
    const char *address = contiguous_address(patcher, actual, dummy);
    rewrite(patcher, actual, overlay(patcher, address, dummy->type, dummy->rank, like));
}

static bool differs_from_dummy(const Value *actual, const Symbol *dummy)
{
    if (!type_is_known(actual->type) || actual->rank < 0 || dummy->rank < 0)
        return false;
    return (dummy->type.class != TYPE_ANY && !dummy->type.polymorphic &&
            !type_equal(actual->type, dummy->type)) ||
           actual->rank != dummy->rank;
}

// nvfortran lets an element of any array start a sequence; gfortran wants to know it contiguous.
static bool is_doubtful_start(const Patcher *patcher, const Value *actual, const Symbol *dummy)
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
        if (storage_of(symbol) >= STORAGE_DEVICE_STATIC && twin_is_pointer(patcher, symbol))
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

// gfortran refuses this, though the procedure may use only the elements that are there.
static bool is_too_short(const Value *actual, const Symbol *dummy)
{
    int64_t length = dummy->shape == SHAPE_EXPLICIT ? sequence_length(actual) : NOT_CONSTANT;
    return length >= 0 && length < symbol_size(dummy) && type_equal(actual->type, dummy->type) &&
           !dummy->type.polymorphic &&
           (actual->type.class != TYPE_CHARACTER || actual->type.length == dummy->type.length);
}

static bool needs_reinterpreting(const Patcher *patcher, const Value *actual, const Symbol *dummy,
                                 const Symbol *procedure)
{
    if (!dummy || is_unchecked(dummy, procedure))
        return false;
    if (dummy->ignored & (IGNORE_TYPE | IGNORE_KIND | IGNORE_RANK))
        return differs_from_dummy(actual, dummy) && !symbol_is_elemental(procedure);
    if (procedure->runs != RUNS_AS_KERNEL && is_too_short(actual, dummy)) {
        warning_at(actual->at, "'%s' has fewer elements than the dummy '%s'",
                   expr_text(actual->syntax), dummy->name);
        return true;
    }
    return is_doubtful_start(patcher, actual, dummy);
}

static bool takes_view(const Symbol *dummy, const Symbol *procedure)
{
    return dummy && dummy->type.class == TYPE_ANY && dummy->rank == RANK_ASSUMED &&
           is_runtime_procedure(procedure);
}

// A dummy that may be defined needs the view in a variable.
static void pass_view(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    use_runtime(patcher);
    const char *view = operand_text(patcher, actual);
    if (dummy->intent > INTENT_IN &&
        require_evaluation(patcher, WHEN_ENTERING, actual, "a description")) {
        const char *name = fresh_name(patcher, "view");
        add_layer(patcher,
                  text_format("block\ntype(cufc_described) :: %s\n%s = %s", name, name, view),
                  "end block");
        view = name;
    }
    rewrite(patcher, actual, view);
}

static void patch_by_reference(Patcher *patcher, Value *actual, const Symbol *dummy,
                               const Symbol *procedure)
{
    bool is_elsewhere = on_device(patcher, actual) ||
                        (actual->space == SPACE_MANAGED && dummy && dummy->space != SPACE_HOST);
    if (is_elsewhere && value_has_vector_subscript(actual)) {
        error_at(actual->at,
                 "a vector subscript in %s data that is passed to a procedure is not "
                 "supported; assign the elements to an array first",
                 space_spelling(actual->space));
        return;
    }
    patch_address(patcher, actual);
    if (takes_view(dummy, procedure) && needs_view(patcher, actual))
        pass_view(patcher, actual, dummy);
    else if (needs_reinterpreting(patcher, actual, dummy, procedure))
        reinterpret(patcher, actual, dummy);
    else if (is_elsewhere && array_of_parts(actual))
        rewrite(patcher, actual, packed_array(patcher, actual, dummy));
}

// Whether the actual is an expression whose value the dummy expects outside host memory.
static bool needs_temporary(const Patcher *patcher, const Value *actual, const Symbol *dummy,
                            const Symbol *procedure)
{
    return dummy && procedure->runs != RUNS_ON_BOTH && !patcher->is_dual &&
           (dummy->space == SPACE_DEVICE || dummy->space == SPACE_MANAGED) &&
           !dummy->implicitly_managed && !(dummy->ignored & (IGNORE_DEVICE | IGNORE_MANAGED)) &&
           actual->space == SPACE_HOST && !value_is_variable(actual) && actual->rank >= 0 &&
           type_is_known(actual->type) && actual->intrinsic != INTRINSIC_NULL;
}

static void pass_temporary(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    if (!require_evaluation(patcher, WHEN_ENTERING, actual, "a copy for the device"))
        return;
    Value *data = actual;
    while (data->kind == VALUE_PARENTHESES)
        data = data->operands.items[0];
    const char *from = NULL;
    const char *like = NULL;
    if (value_is_variable(data) && !value_has_vector_subscript(data)) {
        from = patch_operand(patcher, data);
        like = text_of(patcher, array_of_parts(data) ? array_of_parts(data) : data);
    } else {
        patch_read(patcher, actual);
        like = hoist_value(patcher, actual);
        from = object_operand(actual->type, like);
    }
    const char *name = fresh_name(patcher, "copy");
    const char *what = text_format("%s%s", name, bounds_like(actual, like));
    const char *to = object_operand(data->type, name);
    add_layer(
        patcher,
        text_format("block\n%s\n%s\n%s", declare_empty_like(patcher, data, name),
                    allocate_in(patcher, runtime_space(dummy->space, data->type), what, data->at),
                    copy_call(patcher, data->type, to != name, to, from)),
        "end block");
    rewrite(patcher, actual, name);
}

static bool holds_address(const Value *actual)
{
    return actual->rank == 0 && (type_is_named(actual->type, "c_devptr") ||
                                 (actual->type.class == TYPE_INTEGER && actual->type.kind == 8));
}

// Under ignore_tkr, a value dummy takes a number of another kind, and a C pointer takes whatever it
// should point at.
static void pass_converted_value(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    Type type = dummy->type;
    use_runtime(patcher);
    if (type_is_named(type, "c_ptr") && !holds_address(actual)) {
        patch_address(patcher, actual);
        rewrite(patcher, actual,
                text_format("cufc_pointer(%s)", contiguous_address(patcher, actual, NULL)));
        return;
    }
    patch_read(patcher, actual);
    const char *text = text_of(patcher, actual);
    if (type_is_named(type, "c_ptr")) {
        rewrite(patcher, actual, text_format("cufc_pointer(%s)", text));
    } else if (type_is_named(type, "c_funptr")) {
        add_use(patcher, "iso_c_binding, only: cufc_c_funloc => c_funloc");
        rewrite(patcher, actual, text_format("cufc_c_funloc(%s)", text));
    } else if (type.class == actual->type.class &&
               (type.class == TYPE_INTEGER || type.class == TYPE_REAL)) {
        rewrite(patcher, actual, converted(text, type));
    } else {
        reinterpret(patcher, actual, dummy);
    }
}

static bool needs_converted_value(const Value *actual, const Symbol *dummy, const Symbol *procedure)
{
    // Under -i8 a program's integers are wider than the runtime's.
    if (dummy && is_runtime_procedure(procedure) && dummy->type.class == TYPE_INTEGER &&
        actual->type.class == TYPE_INTEGER &&
        (dummy->intent == INTENT_IN || symbol_has(dummy, ATTR_VALUE)))
        return dummy->type.kind != actual->type.kind;
    if (!dummy || !symbol_has(dummy, ATTR_VALUE) || !(dummy->ignored & (IGNORE_TYPE | IGNORE_KIND)))
        return false;
    return actual->kind == VALUE_PROCEDURE || differs_from_dummy(actual, dummy);
}

void patch_actual(Patcher *patcher, Value *actual, const Symbol *dummy, const Symbol *procedure)
{
    if (!actual)
        return;
    if (needs_converted_value(actual, dummy, procedure)) {
        pass_converted_value(patcher, actual, dummy);
    } else if (actual->kind == VALUE_PROCEDURE) {
        patch_inquired(patcher, actual->base);
        patch_kernel_actual(patcher, actual, procedure);
    } else if (dummy && symbol_has(dummy, ATTR_VALUE)) {
        patch_read(patcher, actual);
    } else if (needs_temporary(patcher, actual, dummy, procedure)) {
        pass_temporary(patcher, actual, dummy);
    } else if (!on_device(patcher, actual) || takes_device_data(dummy, procedure)) {
        patch_by_reference(patcher, actual, dummy, procedure);
    } else if (dummy->intent == INTENT_IN ||
               (dummy->intent == INTENT_NONE && patcher->frame->when != WHEN_BETWEEN)) {
        patch_read(patcher, actual);
    } else {
        patch_written(patcher, actual, true);
    }
}

void patch_call(Patcher *patcher, Value *call)
{
    const Symbol *procedure = call->symbol;
    bool has_dummies = procedure && procedure->dummies.count == call->operands.count;
    bool passes_object = false;
    for (int i = 0; i < call->operands.count; i++) {
        Value *actual = call->operands.items[i];
        passes_object |= actual && call->base && actual->syntax == call->base->syntax;
        if (procedure && procedure->kind == SYMBOL_STATEMENT_FUNCTION)
            patch_read(patcher, actual);
        else
            patch_actual(patcher, actual, has_dummies ? procedure->dummies.items[i] : NULL,
                         procedure);
    }
    if (!passes_object)
        patch_inquired(patcher, call->base);
    name_specific(patcher, call);
}

void patch_call_statement(Patcher *patcher, Stmt *stmt)
{
    Value *call = stmt->info->call;
    if (call && call->kind == VALUE_CALL) {
        patch_call(patcher, call);
    } else if (call && call->kind == VALUE_INTRINSIC) {
        patch_read(patcher, call);
    } else {
        check_unresolved(call);
        VEC_EACH (argument, stmt->call.arguments)
            patch_actual(patcher, argument->value->info, NULL, NULL);
    }
    if (stmt->call.chevrons)
        patch_launch(patcher, stmt);
    else
        forgive_called_function(patcher, stmt);
}
