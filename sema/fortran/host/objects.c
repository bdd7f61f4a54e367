// Finds which copies of objects involve CUDA memory, and describes their types for the runtime.
#include "sema/fortran/analysis.h"
#include "sema/fortran/host/host.h"

bool owns_cuda_components(Type type)
{
    return type_has(type, HAS_ALLOCATABLE_COMPONENT) &&
           type_has(type, HAS_DEVICE_COMPONENT | HAS_MANAGED_COMPONENT | HAS_PINNED_COMPONENT);
}

bool may_own_cuda_components(Type type)
{
    return type.polymorphic || owns_cuda_components(type) ||
           (type_has(type, HAS_POLYMORPHIC_COMPONENT) && type_has(type, HAS_ALLOCATABLE_COMPONENT));
}

bool has_implicitly_managed_component(Type type)
{
    if (type.class != TYPE_DERIVED)
        return false;
    VEC_EACH (each, type.derived->components) {
        const Symbol *component = *each;
        if (symbol_has(component, ATTR_POINTER))
            continue;
        if (symbol_has(component, ATTR_ALLOCATABLE)
                ? component->implicitly_managed && component->type.class != TYPE_CHARACTER
                : has_implicitly_managed_component(component->type))
            return true;
    }
    return false;
}

static bool is_cuda_allocatable(const Symbol *component)
{
    return symbol_has(component, ATTR_ALLOCATABLE) && component->space != SPACE_HOST &&
           !component->implicitly_managed;
}

// gfortran's constructors fill a CUDA component on the heap and may share a polymorphic one, and
// its intrinsics and parentheses may share any.
static bool hides_components(const Value *value)
{
    bool found = (value->kind == VALUE_INTRINSIC || value->kind == VALUE_PARENTHESES) &&
                 owns_cuda_components(value->type);
    for (int i = 0; value->kind == VALUE_STRUCTURE && i < value->operands.count; i++) {
        const Symbol *component = value->type.derived->components.items[i];
        const Value *given = value->operands.items[i];
        found |= given && given->intrinsic != INTRINSIC_NULL &&
                 symbol_has(component, ATTR_ALLOCATABLE) &&
                 (is_cuda_allocatable(component) ||
                  (component->type.polymorphic &&
                   component->scope->names->analysis->program->uses_cuda));
    }
    return found;
}

bool copy_needs_layout(Value *source)
{
    bool found = type_has(source->type, HAS_RECURSIVE_COMPONENT) ||
                 (may_own_cuda_components(source->type) && value_any(source, hides_components));
    return found && (source->kind != VALUE_CALL || source->type.polymorphic);
}

bool is_temporary_object(const Value *value)
{
    bool is_constructed =
        (value->kind == VALUE_STRUCTURE || value->kind == VALUE_ARRAY) && !value->type.polymorphic;
    return !value_is_variable(value) && value->kind != VALUE_CALL && value->rank >= 0 &&
           value->intrinsic != INTRINSIC_NULL &&
           (is_constructed ? may_own_cuda_components(value->type) ||
                                 type_has(value->type, HAS_RECURSIVE_COMPONENT)
                           : owns_cuda_components(value->type));
}

bool may_be_assigned_in_copy(const Symbol *dummy, const Symbol *procedure)
{
    return procedure->is_subroutine && procedure->dummies.count == 2 && dummy->rank == 0 &&
           !symbol_has(dummy, ATTR_OPTIONAL) && !symbol_is_indirect(dummy) &&
           find_member(dummy->type.derived, intern("assignment(=)"));
}

// As in runtime/interpose/layout.h.
enum { FORM_STORED, FORM_ALLOCATABLE, FORM_CLASS, FORM_UNLIMITED, FORM_POINTER, FIELDS = 6 };
enum { HEAP, DEVICE, MANAGED, PINNED };

// Returns where the type starts in the layout, or -1 if its size is not known.
static int describe(ObjectLayout *layout, GHashTable *starts, DerivedType *type, bool with_pointers)
{
    const unsigned traits = HAS_ALLOCATABLE_COMPONENT | (with_pointers ? HAS_POINTER_COMPONENT : 0);
    if (g_hash_table_contains(starts, type))
        return GPOINTER_TO_INT(g_hash_table_lookup(starts, type));
    int start = layout->count;
    g_hash_table_insert(starts, type, GINT_TO_POINTER(start));
    SymbolList walked = {0};
    VEC_EACH (each, type->components)
        if (symbol_has(*each, ATTR_POINTER)
                ? with_pointers && (*each)->kind == SYMBOL_COMPONENT && !(*each)->type.polymorphic
                : symbol_has(*each, ATTR_ALLOCATABLE) || type_has((*each)->type, traits))
            VEC_PUSH(walked, *each);
    VEC_PUSH(*layout, type_stored_bytes(type_derived(type)));
    for (int i = 0; i <= FIELDS * walked.count; i++)
        VEC_PUSH(*layout, walked.count);
    for (int i = 0; i < walked.count; i++) {
        const Symbol *part = walked.items[i];
        bool is_stored = !symbol_is_indirect(part);
        bool has_parts = !part->type.polymorphic && type_has(part->type, traits);
        int inner = has_parts ? describe(layout, starts, part->type.derived, with_pointers) : -1;
        if ((has_parts && inner < 0) || part->type.class == TYPE_UNKNOWN)
            return -1;
        int64_t *fields = &layout->items[start + 2 + FIELDS * i];
        fields[0] = part->offset;
        fields[1] = is_stored                        ? FORM_STORED
                    : symbol_has(part, ATTR_POINTER) ? FORM_POINTER
                    : part->type.class == TYPE_ANY   ? FORM_UNLIMITED
                    : part->type.polymorphic         ? FORM_CLASS
                                                     : FORM_ALLOCATABLE;
        fields[2] = is_stored ? symbol_size(part) : part->rank;
        fields[3] =
            !is_cuda_allocatable(part)    ? HEAP
            : part->space == SPACE_PINNED ? PINNED
            : part->space == SPACE_DEVICE && part->rank > 0 && !type_needs_host_access(part->type)
                ? DEVICE
                : MANAGED;
        fields[4] = inner;
        fields[5] = part->type.polymorphic ? -1 : type_stored_bytes(part->type);
    }
    return layout->items[start] < 0 ? -1 : start;
}

ObjectLayout object_layout(Type type, bool with_pointers)
{
    ObjectLayout layout = {0};
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    return type.class == TYPE_DERIVED && describe(&layout, starts, type.derived, with_pointers) == 0
               ? layout
               : (ObjectLayout){0};
}
