// Making, converting and storing constants.
#include "sema/fortran/fold/constant.h"

#include "base/arena.h"
#include "sema/fortran/fold/fold.h"

#include <math.h>
#include <string.h>

int64_t extents_size(int rank, const int64_t *extents)
{
    int64_t size = rank < 0 ? NOT_CONSTANT : 1;
    for (int d = 0; d < rank; d++)
        if (extents[d] < 0 || __builtin_mul_overflow(size, extents[d], &size))
            return NOT_CONSTANT;
    return size;
}

Constant *constant_new(Type type, int rank, const int64_t *extents)
{
    Constant *constant = NEW(Constant);
    constant->type = type;
    constant->rank = rank;
    if (rank > 0)
        constant->extents = memcpy(NEW_ARRAY(int64_t, rank), extents, sizeof(int64_t) * rank);
    constant->count = extents_size(rank, extents);
    constant->elements = NEW_ARRAY(Scalar, MAX(constant->count, 1));
    return constant;
}

const Constant *constant_scalar(Type type, Scalar scalar)
{
    Constant *constant = constant_new(type, 0, NULL);
    constant->elements[0] = scalar;
    return constant;
}

const Constant *constant_integer(int64_t integer, int kind)
{
    if (!integer_fits(integer, kind))
        return NULL;
    const Type type = type_make(TYPE_INTEGER, kind);
    // Most literals of a source are small default integers, and share these.
    static struct {
        Constant constant;
        Scalar scalar;
    } small[256];
    if (kind != 4 || integer < 0 || integer >= (int64_t)G_N_ELEMENTS(small))
        return constant_scalar(type, (Scalar){.integer = integer});
    small[integer].scalar.integer = integer;
    small[integer].constant = (Constant){type, .count = 1, .elements = &small[integer].scalar};
    return &small[integer].constant;
}

const Constant *constant_conform(const Constant *constant, int rank, const int64_t *extents)
{
    int64_t count = extents_size(rank, extents);
    if (!constant || count < 0)
        return NULL;
    if (constant->rank == rank)
        return rank == 0 || !memcmp(constant->extents, extents, sizeof *extents * rank) ? constant
                                                                                        : NULL;
    if (constant->rank != 0 || count > CONSTANT_LIMIT)
        return NULL;
    Constant *array = constant_new(constant->type, rank, extents);
    for (int64_t i = 0; i < count; i++)
        array->elements[i] = constant->elements[0];
    return array;
}

// ---- Conversion ----

long double round_to_kind(long double value, int kind)
{
    if (kind == 4)
        return (float)value;
    return kind == 8 ? (double)value : value;
}

uint64_t integer_bits(int64_t integer, int kind)
{
    return kind >= 8 ? (uint64_t)integer : (uint64_t)integer & ((UINT64_C(1) << 8 * kind) - 1);
}

int64_t integer_from_bits(uint64_t bits, int kind)
{
    int unused = kind >= 8 ? 0 : 64 - 8 * kind;
    return (int64_t)(bits << unused) >> unused;
}

bool integer_fits(int64_t integer, int kind)
{
    return kind > 0 && integer_from_bits((uint64_t)integer, kind) == integer;
}

Scalar wrapped_integer(int64_t exact, int kind)
{
    int64_t integer = integer_from_bits((uint64_t)exact, kind);
    return (Scalar){.integer = integer, .excess = (int64_t)((uint64_t)exact - (uint64_t)integer)};
}

int64_t exact_integer(Scalar scalar)
{
    return (int64_t)((uint64_t)scalar.integer + (uint64_t)scalar.excess);
}

static const char *pad_text(const char *text, int64_t length, int64_t wanted)
{
    char *padded = memset(NEW_ARRAY(char, wanted + 1), ' ', wanted);
    return memcpy(padded, text, MIN(length, wanted));
}

bool scalar_convert(Scalar scalar, Type from, Type to, Scalar *result)
{
    *result = scalar;
    if (!type_is_known(to))
        return false;
    switch (to.class) {
    case TYPE_INTEGER:
        if (from.class == TYPE_INTEGER || from.class == TYPE_LOGICAL) {
            int64_t exact = from.class == TYPE_LOGICAL ? -scalar.integer : exact_integer(scalar);
            *result = wrapped_integer(
                from.kind == to.kind ? exact : integer_from_bits(exact, to.kind), to.kind);
            return true;
        }
        if (!type_is_numeric(from) || !(scalar.real >= -0x1p63L && scalar.real < 0x1p63L))
            return false;
        *result = (Scalar){.integer = (int64_t)scalar.real};
        return integer_fits(result->integer, to.kind);
    case TYPE_REAL:
    case TYPE_COMPLEX:
        if (!type_is_numeric(from))
            return false;
        if (from.class == TYPE_INTEGER)
            scalar.real = (long double)exact_integer(scalar);
        *result = (Scalar){.real = round_to_kind(scalar.real, to.kind)};
        if (from.class == TYPE_COMPLEX && to.class == TYPE_COMPLEX)
            result->imaginary = round_to_kind(scalar.imaginary, to.kind);
        return true;
    case TYPE_LOGICAL:
        *result = (Scalar){.integer = scalar.integer != 0};
        return from.class == TYPE_LOGICAL || from.class == TYPE_INTEGER;
    case TYPE_CHARACTER:
        if (!type_equal(from, to) || to.length < 0 || to.length > CONSTANT_LIMIT)
            return false;
        if (to.length != from.length)
            result->text = pad_text(scalar.text, from.length, to.length);
        return true;
    default:
        return type_equal(from, to);
    }
}

const Constant *constant_convert(const Constant *constant, Type type)
{
    if (!constant)
        return NULL;
    if (type_equal(constant->type, type) &&
        (type.length < 0 || type.length == constant->type.length))
        return constant;
    Constant *converted = constant_new(type, constant->rank, constant->extents);
    for (int64_t i = 0; i < constant->count; i++)
        if (!scalar_convert(constant->elements[i], constant->type, type, &converted->elements[i]))
            return NULL;
    return converted;
}

// ---- Storage ----

static bool store_real(long double real, int kind, unsigned char *bytes)
{
    float single = (float)real;
    double twice = (double)real;
    if (kind != 4 && kind != 8)
        return false;
    memcpy(bytes, kind == 4 ? (void *)&single : (void *)&twice, kind);
    return true;
}

static bool load_real(long double *real, int kind, const unsigned char *bytes)
{
    float single = 0;
    double twice = 0;
    if (kind != 4 && kind != 8)
        return false;
    memcpy(kind == 4 ? (void *)&single : (void *)&twice, bytes, kind);
    *real = kind == 4 ? single : twice;
    return true;
}

static bool store_scalar(Scalar scalar, Type type, unsigned char *bytes)
{
    switch (type.class) {
    case TYPE_INTEGER:
    case TYPE_LOGICAL:
        memcpy(bytes, &scalar.integer, MIN(type.kind, 8));
        return type.kind <= 8;
    case TYPE_REAL:
        return store_real(scalar.real, type.kind, bytes);
    case TYPE_COMPLEX:
        return store_real(scalar.real, type.kind, bytes) &&
               store_real(scalar.imaginary, type.kind, bytes + type.kind);
    case TYPE_CHARACTER:
        memcpy(bytes, scalar.text, type.length);
        return true;
    default:
        return false;
    }
}

static bool load_scalar(Scalar *scalar, Type type, const unsigned char *bytes)
{
    uint64_t bits = 0;
    switch (type.class) {
    case TYPE_INTEGER:
    case TYPE_LOGICAL:
        memcpy(&bits, bytes, MIN(type.kind, 8));
        scalar->integer = integer_from_bits(bits, type.kind);
        return type.kind <= 8 && (type.class == TYPE_INTEGER || bits <= 1);
    case TYPE_REAL:
        return load_real(&scalar->real, type.kind, bytes);
    case TYPE_COMPLEX:
        return load_real(&scalar->real, type.kind, bytes) &&
               load_real(&scalar->imaginary, type.kind, bytes + type.kind);
    case TYPE_CHARACTER:
        scalar->text = pad_text((const char *)bytes, type.length, type.length);
        return true;
    default:
        return false;
    }
}

bool constant_store(const Constant *constant, unsigned char *bytes)
{
    int64_t step = type_bytes(constant->type);
    for (int64_t i = 0; i < constant->count; i++)
        if (!store_scalar(constant->elements[i], constant->type, bytes + i * step))
            return false;
    return true;
}

bool constant_load(Constant *constant, const unsigned char *bytes)
{
    int64_t step = type_bytes(constant->type);
    for (int64_t i = 0; i < constant->count; i++)
        if (!load_scalar(&constant->elements[i], constant->type, bytes + i * step))
            return false;
    return true;
}
