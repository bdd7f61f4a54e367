// Gets each actual argument to its dummy, in the way that actual_passing() says.
#include "codegen/host_fortran/calls/calls.h"

#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"

// Passes the actual's memory as if it had the dummy's type and rank.
static void reinterpret(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    bool takes_any_type = dummy->type.class == TYPE_ANY;
    if (takes_any_type && dummy->rank == 0 && value_is_variable(actual) &&
        !array_of_parts(actual) && (value_is_whole_array(actual) || value_is_contiguous(actual))) {
        rewrite(patcher, actual, first_element(patcher, actual));
        return;
    }
    const char *like = dummy->rank != 0 && !is_sequence(dummy) ? text_of(patcher, actual) : NULL;
    const char *address = contiguous_address(patcher, actual, dummy);
    Type type = takes_any_type ? actual->type : dummy->type;
    if (type.class == TYPE_CHARACTER && type.length == NOT_CONSTANT &&
        actual->type.class != TYPE_CHARACTER)
        type.length = 1;
    rewrite(patcher, actual, add_overlay(patcher, address, type, dummy->rank, like));
}

// A dummy that may be defined needs the view in a variable.
static void pass_view(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    use_runtime(patcher);
    const char *view = operand_text(patcher, actual);
    if (dummy->intent > INTENT_IN && !patcher->frame->is_specification) {
        const char *name = fresh_name(patcher, "view");
        add_layer(patcher,
                  text_format("block\ntype(cufc_described) :: %s\n%s = %s", name, name, view),
                  "end block");
        view = name;
    }
    rewrite(patcher, actual, view);
}

// Kernels take constant data from the host's copy, which cannot see what a library writes.
static void patch_lent_address(Patcher *patcher, Value *actual, const Symbol *dummy,
                               const Symbol *procedure)
{
    patch_address(patcher, actual);
    const Value *whole = actual->space == SPACE_CONSTANT ? shadow_of(patcher, actual) : NULL;
    bool is_seen = procedure &&
                   (procedure->runs == RUNS_AS_KERNEL ||
                    (is_runtime_procedure(procedure) && g_str_has_prefix(procedure->name, "cuda")));
    if (!whole || is_seen || (dummy && dummy->intent == INTENT_IN))
        return;
    const char *operand = object_operand(whole->type, text_of(patcher, whole));
    add_layer(patcher, text_format("call cufc_lend(%s, 1_4)", operand),
              text_format("call cufc_lend(%s, -1_4)", operand));
}

// Under ignore_tkr, a value dummy takes a number of another kind, and a C pointer takes whatever it
// should point at.
static void pass_converted_value(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    Type type = dummy->type;
    use_runtime(patcher);
    bool holds_address =
        actual->rank == 0 && (type_is_named(actual->type, "c_devptr") ||
                              (actual->type.class == TYPE_INTEGER && actual->type.kind == 8));
    if (type_is_named(type, "c_ptr") && !holds_address) {
        patch_lent_address(patcher, actual, NULL, NULL);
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

void patch_actual(Patcher *patcher, Value *actual, const Symbol *dummy, const Symbol *procedure)
{
    if (!actual)
        return;
    ActualPassing passing = actual_passing(patcher->frame->scope, actual, dummy, procedure);
    g_assert(passing < ACTUAL_VALUE || (dummy && procedure));
    switch (passing) {
    case ACTUAL_ADDRESS:
        patch_lent_address(patcher, actual, dummy, procedure);
        if (dummy && dummy->type.class == TYPE_ANY && dummy->rank == RANK_ASSUMED &&
            is_runtime_procedure(procedure) && needs_view(actual))
            pass_view(patcher, actual, dummy);
        break;
    case ACTUAL_PROCEDURE:
        patch_inquired(patcher, actual->base);
        patch_kernel_actual(patcher, actual, procedure);
        note_external_reference(patcher, actual->symbol);
        break;
    case ACTUAL_VALUE:
        patch_read(patcher, actual);
        // nvfortran converts the arguments of a statement function.
        if (procedure->kind == SYMBOL_STATEMENT_FUNCTION &&
            needs_numeric_conversion(dummy->type, actual->type))
            rewrite(patcher, actual, converted(patcher, text_of(patcher, actual), dummy->type));
        break;
    case ACTUAL_CONVERTED:
        pass_converted_value(patcher, actual, dummy);
        break;
    case ACTUAL_DEFINABLE:
        patch_read(patcher, actual);
        rewrite(patcher, actual, hoist_variable(patcher, actual));
        break;
    case ACTUAL_OBJECT:
        patch_temporary_object(patcher, actual);
        break;
    case ACTUAL_ON_HOST:
        patcher->frame->may_change_subscripts = true;
        if (dummy->intent == INTENT_NONE &&
            (patcher->frame->is_specification || patcher->frame->in_implied_do))
            patch_read(patcher, actual);
        else
            patch_written(patcher, actual, true);
        patcher->frame->may_change_subscripts = false;
        break;
    case ACTUAL_ON_DEVICE:
        pass_temporary(patcher, actual, dummy ? dummy->space : actual->space);
        break;
    case ACTUAL_PACKED:
        patch_address(patcher, actual);
        rewrite(patcher, actual, packed_array(patcher, actual, dummy));
        break;
    case ACTUAL_REINTERPRETED:
        patch_lent_address(patcher, actual, dummy, procedure);
        reinterpret(patcher, actual, dummy);
    }
}

// Both sides of a cudaMemcpy of objects would otherwise release the same components.
static void expect_sharing(Patcher *patcher, const Value *call)
{
    const char *name = is_runtime_procedure(call->symbol) ? call->symbol->name : "";
    Value *const *operands = call->operands.items;
    if ((!text_equal(name, "cudamemcpy") && !text_equal(name, "cudamemcpyasync")) || !operands[0] ||
        !operands[1] || !operands[2] || !owns_cuda_components(operands[0]->type) ||
        !type_equal(operands[0]->type, operands[1]->type))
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
    bool passes_object = false;
    for (int i = 0; i < call->operands.count; i++) {
        Value *actual = call->operands.items[i];
        passes_object |= is_passed_object(call, actual);
        if (needs_copy_of_object(patcher->frame->scope, call, i))
            patch_host_copy(patcher, actual);
        else
            patch_actual(patcher, actual, dummy_of_operand(call, i), procedure);
    }
    if (!passes_object)
        patch_inquired(patcher, call->base);
    name_specific(patcher, call);
    expect_sharing(patcher, call);
    note_external_call(patcher, call);
}

void patch_call_statement(Patcher *patcher, Stmt *stmt)
{
    Value *call = stmt->info->call;
    if (call && call->kind == VALUE_CALL) {
        patch_call(patcher, call);
    } else if (call && call->kind == VALUE_INTRINSIC) {
        patch_read(patcher, call);
    } else {
        VEC_EACH (argument, stmt->call.arguments)
            patch_actual(patcher, argument->value->info, NULL, NULL);
    }
    if (stmt->call.chevrons)
        patch_launch(patcher, stmt);
}
