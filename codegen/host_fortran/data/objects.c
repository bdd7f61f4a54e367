// gfortran copies objects, and the runtime follows it to put their components where they belong.
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"

#include <inttypes.h>

const char *layout_argument(Type type, bool with_pointers)
{
    ObjectLayout layout = object_layout(type, with_pointers);
    StringList numbers = {0};
    VEC_EACH (number, layout)
        VEC_PUSH(numbers, text_format("%" PRId64 "_8", *number));
    return numbers.count > 0 ? text_format(", layout=[%s]", comma_list(numbers)) : "";
}

static void expose_variable(Value *value, void *context)
{
    const Symbol *symbol = value->kind == VALUE_SYMBOL && value->syntax ? value->symbol : NULL;
    if (symbol && symbol->kind == SYMBOL_VARIABLE && owns_cuda_components(value->type) &&
        !value->type.polymorphic && value->rank >= 0 && symbol->shape != SHAPE_ASSUMED_SIZE &&
        !symbol_has(symbol, ATTR_OPTIONAL))
        g_string_append_printf(context, "\ncall cufc_expose(%s)", expr_text(value->syntax));
}

Layer follow_copy(Patcher *patcher, const Value *target, const char *name, Value *source,
                  bool is_allocated_anew)
{
    Type type = source->type;
    // A function's result brings components that are already where its type wants them.
    bool is_moved = source->kind == VALUE_CALL && !is_allocated_anew;
    bool has_layout =
        (copy_needs_layout(source) || (!is_moved && type_has(type, HAS_RECURSIVE_COMPONENT))) &&
        !patcher->frame->stages_everything && type.class == TYPE_DERIVED;
    bool is_known = has_layout || owns_cuda_components(type);
    bool is_managed = type_has(type, HAS_ALLOCATABLE_COMPONENT) && !owns_cuda_components(type) &&
                      (on_device(patcher, target) || is_declared_managed(target) ||
                       (!is_moved && has_implicitly_managed_component(type)));
    if (patcher->is_dual || !(is_known || is_managed || may_own_cuda_components(type)))
        return (Layer){0};
    use_runtime(patcher);
    GString *opening = text_buffer();
    g_string_printf(opening, "call cufc_begin_copy(cufc_copy_%s)",
                    is_managed ? "managed"
                    : is_known ? "cuda"
                               : "any");
    value_walk(source, expose_variable, opening);
    if (is_known)
        return (Layer){opening->str,
                       text_format("call cufc_end_copy(%s, %s%s)", site(patcher), name,
                                   has_layout ? layout_argument(type, false) : "")};
    // Polymorphic components are always allocated anew, so only a polymorphic target needs a size.
    bool is_kept = target->type.polymorphic && !is_allocated_anew;
    return (Layer){opening->str,
                   patcher->is_pure
                       ? "call cufc_end_copy_at(0_8, 0_8)"
                       : text_format("call cufc_end_copy_at(cufc_loc(%s), %s)", name,
                                     is_kept ? text_format("cufc_sizeof(%s)", name) : "0_8")};
}

const char *place_components(Patcher *patcher, Type type, const char *name)
{
    return text_format("call cufc_place_components(%s, %s%s)", site(patcher), name,
                       owns_cuda_components(type) ? layout_argument(type, false) : "");
}

const char *declare_box(const char *box, const char *component)
{
    return text_format("block\ntype :: %s_type\n%s\nend type\ntype(%s_type) :: %s", box, component,
                       box, box);
}

const char *move_to_own_space(Patcher *patcher, const Value *variable, const char *name)
{
    const char *box = fresh_name(patcher, "box");
    return text_format("%s\ncall cufc_move_alloc(%s, %s%%held)\ncall cufc_place(%s, %s, %s)\ncall "
                       "cufc_move_alloc(%s%%held, %s)\nend block",
                       declare_box(box, declare_allocatable_like(patcher, variable, "held")), name,
                       box, site(patcher), box, runtime_space(variable->space, variable->type), box,
                       name);
}

const char *pointer_to_parts(Patcher *patcher, Value *parts)
{
    const char *box = fresh_name(patcher, "box");
    const char *pointer =
        text_format("%s, pointer :: held%s", type_text(patcher, patcher->frame->scope, parts->type),
                    deferred_shape(parts->rank));
    use_runtime(patcher);
    add_layer(patcher,
              text_format("%s\ncall cufc_point(%s, %s)", declare_box(box, pointer), box,
                          operand_text(patcher, parts)),
              "end block");
    return text_format("%s%%held", box);
}

// gfortran gives a value dummy the very components of its actual. And it calls a component's
// defined assignment in the midst of a copy, with objects that are not yet placed.
Layer own_dummies(Patcher *patcher, Scope *scope)
{
    SymbolList dummies = scope->procedure ? scope->procedure->dummies : (SymbolList){0};
    Layer layer = {0};
    VEC_EACH (each, dummies) {
        Symbol *dummy = *each;
        if (!dummy || dummy->kind != SYMBOL_VARIABLE || !owns_cuda_components(dummy->type))
            continue;
        if (may_be_assigned_in_copy(dummy, scope->procedure))
            layer.opening =
                join_lines(layer.opening, text_format("call cufc_place_components(%s, %s)",
                                                      site(patcher), dummy->name));
        if (!symbol_has(dummy, ATTR_VALUE) || dummy->type.polymorphic)
            continue;
        Value value = {VALUE_SYMBOL, .type = dummy->type, .symbol = dummy};
        const char *copy = fresh_name(patcher, dummy->name);
        Layer copying = follow_copy(patcher, &value, copy, &value, true);
        layer.opening = join_lines(
            layer.opening,
            text_format("block\n%s\n%s\n%s\nallocate (%s, source=%s)\n%s\nassociate (%s => %s)",
                        declare_allocatable_like(patcher, &value, copy), release_saved(copy),
                        copying.opening, copy, dummy->name, copying.closing, dummy->name, copy));
        layer.closing = join_lines(layer.closing, "end associate\nend block");
    }
    return layer;
}
