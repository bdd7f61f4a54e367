// Each copy is made round the statement, in the memory where the callee expects it.
#include "codegen/host_fortran/calls/calls.h"

#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"

const char *contiguous_address(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    if (!value_is_variable(actual) || value_has_vector_subscript(actual))
        return text_format("cufc_loc(%s)", hoist_value(patcher, actual));
    if (actual->rank == 0 || value_is_contiguous(actual))
        return text_format("cufc_loc(%s)", text_of(patcher, actual));
    const Symbol *root = value_root(actual);
    bool is_only_read =
        (dummy && dummy->intent == INTENT_IN) ||
        (root->intent == INTENT_IN && !type_has(root->type, HAS_POINTER_COMPONENT) &&
         !symbol_has(root, ATTR_POINTER));
    const char *operand = operand_text(patcher, actual);
    const char *address = fresh_name(patcher, "packed");
    add_layer(patcher,
              text_format("block\ninteger(cufc_intptr) :: %s\ntype(cufc_described) :: %s_origin\n"
                          "call cufc_begin_packed(%s, %s, %s_origin, %s)",
                          address, address, site(patcher), operand, address, address),
              text_format("call cufc_end_packed(%s, %s_origin, %s, %s)\nend block", site(patcher),
                          address, address, logical_text(!is_only_read)));
    return address;
}

const char *packed_array(Patcher *patcher, Value *actual, const Symbol *dummy)
{
    const Value *array = array_of_parts(actual);
    const char *like = text_of(patcher, array ? array : actual);
    if (array && actual->type.class == TYPE_CHARACTER && actual->type.length == NOT_CONSTANT)
        error_at(actual->at, "substrings of a device array can be passed only with constant "
                             "bounds; pass the whole strings");
    const char *address = contiguous_address(patcher, actual, dummy);
    return add_overlay(patcher, address, actual->type, actual->rank, like);
}

void pass_temporary(Patcher *patcher, Value *actual, MemorySpace space)
{
    if (space != SPACE_MANAGED && is_left_on_device(patcher, actual)) {
        rewrite(patcher, actual, offloaded_value(patcher, actual));
        return;
    }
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
    add_layer(patcher,
              text_format("block\n%s\n%s\n%s", declare_empty_like(patcher, data, name),
                          allocate_in(patcher,
                                      runtime_space(space == SPACE_MANAGED ? space : SPACE_DEVICE,
                                                    data->type),
                                      what, data->at),
                          copy_call(patcher, data->type, to != name, to, from)),
              "end block");
    rewrite(patcher, actual, name);
}
