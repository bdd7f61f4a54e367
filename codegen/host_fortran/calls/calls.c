// Gets each actual argument to its dummy without letting gfortran read device memory. Strided
// sections need nothing here: the runtime takes over gfortran's packing of them.
#include "codegen/host_fortran/calls/calls.h"

#include "codegen/host_fortran/calls/externals.h"
#include "codegen/host_fortran/calls/generics.h"
#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/calls/mismatches.h"
#include "codegen/host_fortran/calls/packing.h"
#include "codegen/host_fortran/data/allocation.h"
#include "codegen/host_fortran/data/storage.h"
#include "codegen/host_fortran/data/twins.h"
#include "codegen/host_fortran/lenient/lenient.h"
#include "codegen/host_fortran/statements/expressions.h"

static bool takes_device_data(const Symbol *dummy, const Symbol *procedure)
{
    return !dummy || (dummy->space != SPACE_HOST && procedure->runs != RUNS_ON_BOTH) ||
           (dummy->ignored & IGNORE_DEVICE) || dummy->type.class == TYPE_ANY;
}

// Passes the actual's memory as if it had the dummy's type and rank.
static void reinterpret(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    bool takes_any_type = dummy->type.class == TYPE_ANY;
    if (takes_any_type && dummy->rank == 0 && value_is_variable(actual) &&
        !array_of_parts(actual) && (value_is_whole_array(actual) || value_is_contiguous(actual))) {
        rewrite(patcher, actual, first_element(patcher, actual));
        return;
    }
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
    rewrite(
        patcher, actual,
        overlay(patcher, address, takes_any_type ? actual->type : dummy->type, dummy->rank, like));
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
    else if (dummy && needs_reinterpreting(patcher, actual, dummy, procedure))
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
        rewrite(patcher, actual, converted(patcher, text, type));
    } else {
        reinterpret(patcher, actual, dummy);
    }
}

// A host dummy that gets device data may define it, unless it says otherwise or is called where
// nothing could be copied back.
static bool is_only_read(const Patcher *patcher, const Symbol *dummy)
{
    return dummy->intent == INTENT_IN ||
           (dummy->intent == INTENT_NONE && patcher->frame->when != WHEN_BETWEEN);
}

// nvfortran only warns of this.
static void pass_copy(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    warning_at(actual->at, "the dummy '%s' may be changed, so it gets a copy of this", dummy->name);
    patch_read(patcher, actual);
    if (require_evaluation(patcher, WHEN_ENTERING, actual, "a copy"))
        rewrite(patcher, actual, hoist_variable(patcher, actual));
}

void patch_actual(Patcher *patcher, Value *actual, const Symbol *dummy, const Symbol *procedure)
{
    if (!actual)
        return;
    bool is_defined = dummy && dummy->intent >= INTENT_OUT && !symbol_has(dummy, ATTR_VALUE) &&
                      procedure->runs != RUNS_AS_KERNEL;
    if (is_defined)
        note_definition(patcher, actual);
    bool needs_host_copy = on_device(patcher, actual) && !takes_device_data(dummy, procedure);
    if (dummy && needs_converted_value(actual, dummy, procedure)) {
        pass_converted_value(patcher, actual, dummy);
    } else if (actual->kind == VALUE_PROCEDURE) {
        patch_inquired(patcher, actual->base);
        patch_kernel_actual(patcher, actual, procedure);
        note_external_reference(patcher, actual->symbol);
    } else if (dummy && (symbol_has(dummy, ATTR_VALUE) ||
                         (needs_host_copy && is_only_read(patcher, dummy)))) {
        patch_read(patcher, actual);
    } else if (is_defined && is_undefinable(actual, dummy)) {
        pass_copy(patcher, actual, dummy);
    } else if (needs_temporary(patcher, actual, dummy, procedure)) {
        pass_temporary(patcher, actual, dummy);
    } else if (needs_host_copy) {
        patch_written(patcher, actual, true);
    } else {
        patch_by_reference(patcher, actual, dummy, procedure);
    }
}

// nvfortran converts the arguments of a statement function.
static void patch_converted(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    patch_read(patcher, actual);
    if (actual && dummy && needs_numeric_conversion(dummy->type, actual->type))
        rewrite(patcher, actual, converted(patcher, text_of(patcher, actual), dummy->type));
}

// Both sides of a cudaMemcpy of objects would otherwise release the same components.
static void expect_sharing(Patcher *patcher, const Value *call)
{
    const char *name = is_runtime_procedure(call->symbol) ? call->symbol->name : "";
    Value *const *operands = call->operands.items;
    if ((!text_equal(name, "cudamemcpy") && !text_equal(name, "cudamemcpyasync")) || !operands[0] ||
        !operands[1] || !operands[2] || !owns_cuda_components(operands[0]->type) ||
        !type_equal(operands[0]->type, operands[1]->type) ||
        !require_evaluation(patcher, WHEN_ENTERING, call,
                            "a note of the components that it shares"))
        return;
    add_layer(patcher,
              text_format("call cufc_expect_sharing(%s, %s, %s, %s)", site(patcher),
                          text_of(patcher, operands[0]), text_of(patcher, operands[1]),
                          text_of(patcher, operands[2])),
              NULL);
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
            patch_converted(patcher, actual, has_dummies ? procedure->dummies.items[i] : NULL);
        else
            patch_actual(patcher, actual, has_dummies ? procedure->dummies.items[i] : NULL,
                         procedure);
    }
    if (!passes_object)
        patch_inquired(patcher, call->base);
    name_specific(patcher, call);
    expect_sharing(patcher, call);
    note_external_call(patcher, call);
    note_callee(patcher, procedure);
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
        forgive_library_statement(patcher, stmt);
}
