// Builds, compares and measures C's types.
#include "sema/c/type.h"

#include "base/arena.h"
#include "base/text.h"

#include <float.h>

static const CType BASIC_TYPES[] = {
    [C_INVALID] = {C_TYPE_INVALID, "an unknown type", .bytes = 1},
    [C_VOID] = {C_TYPE_VOID, "void", .bytes = 1},
    [C_BOOL] = {C_TYPE_BOOL, "_Bool", 1, .is_unsigned = true},
    [C_CHAR] = {C_TYPE_INTEGER, "char", 1, .rank = 1},
    [C_CHAR_WITHOUT_SIGN] = {C_TYPE_INTEGER, "char", 1, 1, .is_unsigned = true},
    [C_SIGNED_CHAR] = {C_TYPE_INTEGER, "signed char", 1, .rank = 2},
    [C_UNSIGNED_CHAR] = {C_TYPE_INTEGER, "unsigned char", 1, 2, .is_unsigned = true},
    [C_SHORT] = {C_TYPE_INTEGER, "short", 2, .rank = 3},
    [C_UNSIGNED_SHORT] = {C_TYPE_INTEGER, "unsigned short", 2, 3, .is_unsigned = true},
    [C_INT] = {C_TYPE_INTEGER, "int", 4, .rank = 4},
    [C_UNSIGNED] = {C_TYPE_INTEGER, "unsigned int", 4, 4, .is_unsigned = true},
    [C_LONG] = {C_TYPE_INTEGER, "long", 8, .rank = 5},
    [C_UNSIGNED_LONG] = {C_TYPE_INTEGER, "unsigned long", 8, 5, .is_unsigned = true},
    [C_LONG_LONG] = {C_TYPE_INTEGER, "long long", 8, .rank = 6},
    [C_UNSIGNED_LONG_LONG] = {C_TYPE_INTEGER, "unsigned long long", 8, 6, .is_unsigned = true},
    [C_INT128] = {C_TYPE_INTEGER, "__int128", 16, .rank = 7},
    [C_UNSIGNED_INT128] = {C_TYPE_INTEGER, "unsigned __int128", 16, 7, .is_unsigned = true},
    [C_FLOAT] = {C_TYPE_REAL, "float", 4, .rank = 8},
    [C_DOUBLE] = {C_TYPE_REAL, "double", 8, .rank = 9},
    [C_LONG_DOUBLE] = {C_TYPE_REAL, "long double", 16, .rank = 10},
};

const CType *c_basic(CBasicType type)
{
    return &BASIC_TYPES[type];
}

const CType *c_integer_of(int64_t bytes, bool is_unsigned)
{
    int type = C_SIGNED_CHAR;
    while (type < C_INT128 && BASIC_TYPES[type].bytes < bytes)
        type += 2;
    return &BASIC_TYPES[type + is_unsigned];
}

CType *c_copy_type(const CType *type)
{
    CType *copy = NEW(CType);
    *copy = *type;
    return copy;
}

const CType *c_opaque(const char *name)
{
    return c_copy_type(&(CType){C_TYPE_OPAQUE, name, .bytes = 1});
}

const CType *c_complex_of(const CType *part)
{
    const char *name = text_format("%s _Complex", c_type_text(part));
    if (part->kind != C_TYPE_REAL)
        return c_opaque(name);
    return c_copy_type(&(CType){C_TYPE_COMPLEX, name, 2 * part->bytes, part->rank, .target = part});
}

const CType *c_pointer_to(const CType *target)
{
    return c_copy_type(
        &(CType){C_TYPE_POINTER, .bytes = C_POINTER_BYTES, .is_unsigned = true, .target = target});
}

CType *c_array_of(const CType *element, int64_t count)
{
    return c_copy_type(&(CType){C_TYPE_ARRAY, .qualifiers = element->qualifiers, .target = element,
                                .count = count});
}

const CType *c_qualified(const CType *type, unsigned qualifiers)
{
    if ((qualifiers & C_SPEC_QUALIFIERS & ~type->qualifiers) == 0)
        return type;
    CType *copy = c_copy_type(type);
    copy->qualifiers |= qualifiers & C_SPEC_QUALIFIERS;
    if (type->kind == C_TYPE_ARRAY)
        copy->target = c_qualified(type->target, qualifiers);
    return copy;
}

const CType *c_unqualified(const CType *type)
{
    if (!type->qualifiers)
        return type;
    CType *copy = c_copy_type(type);
    copy->qualifiers = 0;
    if (type->kind == C_TYPE_ARRAY)
        copy->target = c_unqualified(type->target);
    return copy;
}

bool c_is_integer(const CType *type)
{
    return type->kind == C_TYPE_BOOL || type->kind == C_TYPE_INTEGER;
}

bool c_is_floating(const CType *type)
{
    return type->kind == C_TYPE_REAL || type->kind == C_TYPE_COMPLEX;
}

bool c_is_extended(const CType *type)
{
    return LDBL_MANT_DIG == 64 && c_is_floating(type) &&
           c_real_type(type)->rank == c_basic(C_LONG_DOUBLE)->rank;
}

bool c_is_arithmetic(const CType *type)
{
    return c_is_integer(type) || c_is_floating(type);
}

bool c_is_scalar(const CType *type)
{
    return c_is_arithmetic(type) || type->kind == C_TYPE_POINTER;
}

bool c_is_aggregate(const CType *type)
{
    return type->kind == C_TYPE_ARRAY || type->kind == C_TYPE_RECORD;
}

bool c_is_complete(const CType *type)
{
    if (type->kind == C_TYPE_ARRAY)
        return (type->length || type->count != C_UNKNOWN_COUNT) && c_is_complete(type->target);
    if (type->kind == C_TYPE_RECORD)
        return type->record->is_complete && !type->record->unknown_layout;
    return c_is_scalar(type);
}

bool c_has_variable_size(const CType *type)
{
    return type->kind == C_TYPE_ARRAY && (type->length || c_has_variable_size(type->target));
}

bool c_compatible(const CType *left, const CType *right)
{
    if (left->kind != right->kind || left->qualifiers != right->qualifiers ||
        left->rank != right->rank || left->is_unsigned != right->is_unsigned ||
        left->record != right->record)
        return false;
    if (left->kind == C_TYPE_ARRAY && left->count != right->count &&
        left->count != C_UNKNOWN_COUNT && right->count != C_UNKNOWN_COUNT)
        return false;
    if (left->is_prototype && right->is_prototype) {
        if (left->parameters.count != right->parameters.count ||
            left->is_variadic != right->is_variadic)
            return false;
        for (int i = 0; i < left->parameters.count; i++)
            if (!c_compatible(c_unqualified(left->parameters.items[i]),
                              c_unqualified(right->parameters.items[i])))
                return false;
    }
    return !left->target || c_compatible(left->target, right->target);
}

const CType *c_leaf_type(const CType *type)
{
    while (type->kind == C_TYPE_ARRAY)
        type = type->target;
    return type;
}

const CType *c_real_type(const CType *type)
{
    return type->kind == C_TYPE_COMPLEX ? type->target : type;
}

int64_t c_size_of(const CType *type)
{
    int64_t bytes = type->kind == C_TYPE_RECORD ? type->record->bytes : type->bytes;
    if (type->kind == C_TYPE_ARRAY &&
        __builtin_mul_overflow(MAX(type->count, 0), c_size_of(type->target), &bytes))
        return 0;
    return bytes;
}

int64_t c_align_of(const CType *type)
{
    if (type->alignment)
        return type->alignment;
    if (type->kind == C_TYPE_ARRAY || type->kind == C_TYPE_COMPLEX)
        return c_align_of(type->target);
    return MAX(type->kind == C_TYPE_RECORD ? type->record->alignment : type->bytes, 1);
}

const CType *c_promoted(const CType *type)
{
    if (c_is_integer(type) && type->rank < c_basic(C_INT)->rank)
        return c_basic(C_INT);
    return c_unqualified(type);
}

const CType *c_common_type(const CType *left, const CType *right)
{
    if (left->kind == C_TYPE_COMPLEX || right->kind == C_TYPE_COMPLEX)
        return c_complex_of(c_common_type(c_real_type(left), c_real_type(right)));
    left = c_promoted(left);
    right = c_promoted(right);
    const CType *higher = left->rank >= right->rank ? left : right;
    const CType *lower = higher == left ? right : left;
    if (c_is_integer(higher) && lower->is_unsigned && lower->bytes == higher->bytes) {
        int counterpart = C_UNSIGNED;
        while (BASIC_TYPES[counterpart].rank < higher->rank)
            counterpart += 2;
        return &BASIC_TYPES[counterpart];
    }
    return higher;
}

static int64_t round_up(int64_t value, int64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// Returns the bit after the field.
static int64_t place_field(const CRecord *record, CField *field, int64_t bit)
{
    bool is_packed = record->is_packed || field->is_packed;
    int64_t natural = c_align_of(field->type), requested = field->alignment;
    field->alignment = MAX(is_packed ? 1 : natural, requested);
    if (record->packing)
        field->alignment = MIN(field->alignment, record->packing);
    int64_t unit = 8 * natural;
    if (!field->is_bit_field || requested)
        bit = round_up(bit, 8 * field->alignment);
    bool may_straddle = is_packed || record->packing;
    if (field->is_bit_field &&
        (field->bit_width == 0 || (!may_straddle && bit % unit + field->bit_width > unit)))
        bit = round_up(bit, unit);
    field->bit_offset = bit;
    return bit + (field->is_bit_field ? field->bit_width : 8 * c_size_of(field->type));
}

void c_lay_out(CRecord *record)
{
    int64_t bits = 0;
    record->alignment = MAX(record->alignment, 1);
    VEC_EACH (field, record->fields) {
        field->position = (int)(field - record->fields.items);
        int64_t end = place_field(record, field, record->is_union ? 0 : bits);
        bits = MAX(bits, end);
        if (field->name || !field->is_bit_field)
            record->alignment = MAX(record->alignment, field->alignment);
    }
    record->bytes = round_up(bits, 8 * record->alignment) / 8;
    record->is_complete = true;
}

const CField *c_find_field(const CRecord *record, const char *name)
{
    VEC_EACH (field, record->fields)
        if (field->name == name ||
            (!field->name && field->type->record && c_find_field(field->type->record, name)))
            return field;
    return NULL;
}

const char *c_type_text(const CType *type)
{
    switch (type->kind) {
    case C_TYPE_POINTER:
        return text_format("%s *", c_type_text(type->target));
    case C_TYPE_ARRAY:
        return text_format("%s[]", c_type_text(type->target));
    case C_TYPE_FUNCTION:
        return text_format("%s ()", c_type_text(type->target));
    case C_TYPE_RECORD:
        return text_format("%s %s", type->record->is_union ? "union" : "struct",
                           type->record->name ? type->record->name : "{...}");
    default:
        return type->name;
    }
}
