// Each copy is made round the statement, in the memory where the callee expects it.
#include "codegen/host_fortran/calls/packing.h"

#include "codegen/host_fortran/data/allocation.h"
#include "codegen/host_fortran/data/storage.h"
#include "codegen/host_fortran/data/twins.h"
#include "codegen/host_fortran/statements/expressions.h"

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

const char *contiguous_address(Patcher *patcher, Value *actual, const Symbol *dummy)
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

void pass_temporary(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    if (!require_evaluation(patcher, WHEN_ENTERING, actual, "a copy for the device"))
        return;
    Value *data = actual;
    while (data->kind == VALUE_PARENTHESES)
        data = data->operands.items[0];
    const char *from = NULL;
    const char *like = NULL;
    if (is_in_place(data)) {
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
