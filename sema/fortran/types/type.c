// Comparing, measuring and spelling types.
#include "sema/fortran/types/type.h"

#include "base/text.h"
#include "sema/fortran/fold/fold.h"

#include <inttypes.h>

enum { ADDRESS_BYTES = 8 };

// Marks DerivedType.traits as computed.
enum { TRAITS_KNOWN = 1 << 30 };

Type type_make(TypeClass class, int kind)
{
    return (Type){.class = class, .kind = kind};
}

DescriptorType type_code(Type type)
{
    static const DescriptorType CODES[TYPE_NONE + 1] = {
        [TYPE_INTEGER] = DESCRIPTOR_INTEGER, [TYPE_LOGICAL] = DESCRIPTOR_LOGICAL,
        [TYPE_REAL] = DESCRIPTOR_REAL,       [TYPE_COMPLEX] = DESCRIPTOR_COMPLEX,
        [TYPE_DERIVED] = DESCRIPTOR_DERIVED, [TYPE_CHARACTER] = DESCRIPTOR_CHARACTER,
    };
    return CODES[type.class];
}

Type type_character(int64_t length)
{
    return (Type){.class = TYPE_CHARACTER,
                  .kind = 1,
                  .length = length > INT_MAX ? NOT_CONSTANT : (int)length};
}

Type type_derived(DerivedType *derived)
{
    return (Type){.class = TYPE_DERIVED, .derived = derived};
}

bool type_is_numeric(Type type)
{
    return type.class == TYPE_INTEGER || type.class == TYPE_REAL || type.class == TYPE_COMPLEX;
}

bool type_is_known(Type type)
{
    return type.class != TYPE_UNKNOWN && (type.class > TYPE_CHARACTER || type.kind != 0);
}

bool type_equal(Type left, Type right)
{
    if (left.class != right.class)
        return false;
    if (left.class == TYPE_DERIVED)
        return left.derived->canonical == right.derived->canonical;
    return left.kind == right.kind;
}

bool type_extends(const DerivedType *type, const DerivedType *ancestor)
{
    for (; type; type = type->parent)
        if (type->canonical == ancestor->canonical)
            return true;
    return false;
}

Type type_common(Type left, Type right)
{
    if (left.class == TYPE_INTEGER && right.class != TYPE_INTEGER)
        return right;
    if (right.class == TYPE_INTEGER && left.class != TYPE_INTEGER)
        return left;
    Type common = right.class == TYPE_COMPLEX ? right : left;
    common.kind = left.kind && right.kind ? MAX(left.kind, right.kind) : 0;
    return common;
}

bool type_is_named(Type type, const char *name)
{
    return type.class == TYPE_DERIVED && text_equal(type.derived->name, name);
}

// ---- Traits ----

// `seen` ends the recursion of types that own their like.
static unsigned gather_traits(DerivedType *type, GHashTable *seen)
{
    if (type->traits & TRAITS_KNOWN)
        return type->traits;
    if (!g_hash_table_add(seen, type))
        return 0;
    unsigned traits = type->has_finalizer ? HAS_FINALIZER : 0;
    VEC_EACH (cursor, type->components) {
        const Symbol *component = *cursor;
        if (component->space == SPACE_DEVICE)
            traits |= HAS_DEVICE_COMPONENT;
        if (component->space == SPACE_MANAGED && !component->implicitly_managed)
            traits |= HAS_MANAGED_COMPONENT;
        if (component->space == SPACE_PINNED)
            traits |= HAS_PINNED_COMPONENT;
        if (symbol_has(component, ATTR_ALLOCATABLE))
            traits |= HAS_ALLOCATABLE_COMPONENT;
        if (symbol_has(component, ATTR_POINTER))
            traits |= HAS_POINTER_COMPONENT;
        if (component->initial)
            traits |= HAS_DEFAULT_VALUE;
        if (component->type.polymorphic)
            traits |= HAS_POLYMORPHIC_COMPONENT;
        else if (component->type.derived == type && symbol_has(component, ATTR_ALLOCATABLE))
            traits |= HAS_RECURSIVE_COMPONENT;
        if (component->type.class == TYPE_DERIVED && !symbol_has(component, ATTR_POINTER))
            traits |= gather_traits(component->type.derived, seen);
    }
    return traits;
}

bool type_has(Type type, unsigned traits)
{
    if (type.class != TYPE_DERIVED)
        return false;
    if (!(type.derived->traits & TRAITS_KNOWN)) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        type.derived->traits = gather_traits(type.derived, seen) | TRAITS_KNOWN;
    }
    return type.derived->traits & traits;
}

// ---- Layout ----

static int64_t component_bytes(const Symbol *component)
{
    if (component->kind == SYMBOL_PROCEDURE)
        return ADDRESS_BYTES;
    // A polymorphic one is followed by its dynamic type and, if unlimited, by a length.
    if (symbol_is_indirect(component))
        return (component->rank == 0 ? ADDRESS_BYTES : DESCRIPTOR_BYTES(component->rank)) +
               ADDRESS_BYTES * (component->type.polymorphic + (component->type.class == TYPE_ANY));
    return extents_size(2, (int64_t[]){type_stored_bytes(component->type), symbol_size(component)});
}

static int64_t round_up(int64_t bytes, int64_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static void lay_out(DerivedType *type)
{
    if (type->alignment)
        return;
    type->alignment = 1;
    type->bytes = NOT_CONSTANT;      // stands if the type contains itself
    int64_t offset = 0, lengths = 0; // deferred lengths follow all the components
    VEC_EACH (cursor, type->components) {
        int64_t bytes = component_bytes(*cursor);
        if (bytes < 0 || bytes > INT64_MAX / 2 - offset)
            return;
        int64_t alignment =
            symbol_is_indirect(*cursor) ? ADDRESS_BYTES : type_alignment((*cursor)->type);
        Type held = (*cursor)->type;
        bool has_deferred_length =
            held.length == NOT_CONSTANT && (*cursor)->kind != SYMBOL_PROCEDURE;
        lengths += has_deferred_length ? ADDRESS_BYTES : 0;
        type->is_host_only |=
            has_deferred_length || (held.polymorphic && (*cursor)->kind != SYMBOL_PROCEDURE) ||
            (held.derived && !symbol_is_indirect(*cursor) && held.derived->is_host_only);
        (*cursor)->offset = round_up(offset, alignment);
        offset = (*cursor)->offset + bytes;
        type->alignment = MAX(type->alignment, alignment);
    }
    if (!type->is_partial)
        type->bytes = round_up(offset, type->alignment) + lengths;
}

int64_t type_alignment(Type type)
{
    if (type.class == TYPE_DERIVED) {
        lay_out(type.derived);
        return type.derived->alignment;
    }
    return type.kind == 10 ? 16 : MAX(type.kind, 1);
}

int64_t type_stored_bytes(Type type)
{
    if (type.class == TYPE_DERIVED) {
        lay_out(type.derived);
        return type.derived->bytes;
    }
    if (type.kind == 0)
        return NOT_CONSTANT;
    if (type.class == TYPE_CHARACTER)
        return type.length < 0 ? NOT_CONSTANT : (int64_t)type.length * type.kind;
    return type_alignment(type) * (type.class == TYPE_COMPLEX ? 2 : 1);
}

int64_t type_bytes(Type type)
{
    int64_t bytes = type_stored_bytes(type);
    return type.polymorphic || (type.derived && type.derived->is_host_only) ? NOT_CONSTANT : bytes;
}

const char *type_spelling(Type type)
{
    static const char *const names[] = {[TYPE_INTEGER] = "integer",
                                        [TYPE_REAL] = "real",
                                        [TYPE_COMPLEX] = "complex",
                                        [TYPE_LOGICAL] = "logical"};
    const char *keyword = type.polymorphic ? "class" : "type";
    switch (type.class) {
    case TYPE_UNKNOWN:
        return "an unknown type";
    case TYPE_NONE:
        return "a subroutine";
    case TYPE_ANY:
        return text_format("%s(*)", keyword);
    case TYPE_DERIVED:
        return text_format("%s(%s)", keyword, type.derived->name);
    case TYPE_CHARACTER:
        return text_format("character(len=%s%s)",
                           type.length < 0 ? "*" : text_format("%d", type.length),
                           type.kind > 1 ? text_format(", kind=%d", type.kind) : "");
    default:
        return type.kind ? text_format("%s(%d)", names[type.class], type.kind) : names[type.class];
    }
}
