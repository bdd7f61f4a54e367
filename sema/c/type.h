// C's types, with the sizes and alignments of a 64-bit Linux host.
#ifndef CUFC_SEMA_C_TYPE_H
#define CUFC_SEMA_C_TYPE_H

#include "parser/c/tree.h"

typedef enum {
    C_TYPE_INVALID, // of a wrong expression, or of host code that analysis does not follow
    C_TYPE_VOID,
    C_TYPE_BOOL,
    C_TYPE_INTEGER, // enumerations too
    C_TYPE_REAL,
    C_TYPE_COMPLEX, // of two `target`s
    C_TYPE_POINTER,
    C_TYPE_ARRAY,
    C_TYPE_FUNCTION, // returning `target`
    C_TYPE_RECORD,
    C_TYPE_OPAQUE, // vectors, va_list and the like, which only host code may use
} CTypeKind;

struct CField {
    const char *name; // NULL for padding bits or an anonymous struct or union
    const CType *type;
    bool is_bit_field, is_packed;
    int bit_width;
    int64_t alignment; // as requested; after layout, as placed
    int64_t bit_offset;
    int position;
};

typedef struct {
    const char *name; // its tag, or else its first typedef name
    bool is_union, is_complete, is_packed;
    int packing; // from #pragma pack
    VEC(CField) fields;
    int64_t bytes, alignment;
    const char *unknown_layout; // what keeps its layout from being known
} CRecord;

enum { C_UNKNOWN_COUNT = -1, C_POINTER_BYTES = 8, C_LARGEST_ALIGNMENT = 16 };

struct CType {
    CTypeKind kind;
    const char *name;
    int64_t bytes;
    int rank; // orders the integer types, and the real ones
    bool is_unsigned;
    unsigned qualifiers; // C_SPEC_QUALIFIERS; an array's are those of its elements
    int64_t alignment;   // 0 unless an attribute sets it
    const CType *target;
    int64_t count;
    CExpr *length; // of a variable-length array, which has no count
    CRecord *record;
    VEC(const CType *) parameters;
    bool is_variadic, is_prototype;
};

typedef enum {
    C_INVALID,
    C_VOID,
    C_BOOL,
    C_CHAR,
    C_CHAR_WITHOUT_SIGN, // plain char, where the host's is unsigned
    C_SIGNED_CHAR,       // each signed type is followed by its unsigned counterpart
    C_UNSIGNED_CHAR,
    C_SHORT,
    C_UNSIGNED_SHORT,
    C_INT,
    C_UNSIGNED,
    C_LONG,
    C_UNSIGNED_LONG,
    C_LONG_LONG,
    C_UNSIGNED_LONG_LONG,
    C_INT128,
    C_UNSIGNED_INT128,
    C_FLOAT,
    C_DOUBLE,
    C_LONG_DOUBLE,
} CBasicType;

const CType *c_basic(CBasicType type);
const CType *c_integer_of(int64_t bytes, bool is_unsigned);
CType *c_copy_type(const CType *type);
const CType *c_opaque(const char *name);
const CType *c_complex_of(const CType *part);
const CType *c_pointer_to(const CType *target);
CType *c_array_of(const CType *element, int64_t count);
const CType *c_qualified(const CType *type, unsigned qualifiers);
const CType *c_unqualified(const CType *type);

bool c_is_integer(const CType *type);
bool c_is_floating(const CType *type);
// Whether it is long double or its complex type, on a host where that has x86's extended format.
bool c_is_extended(const CType *type);
bool c_is_arithmetic(const CType *type);
bool c_is_scalar(const CType *type);
bool c_is_aggregate(const CType *type);
bool c_is_complete(const CType *type);
// Whether it is an array whose size is known only at run time.
bool c_has_variable_size(const CType *type);
bool c_compatible(const CType *left, const CType *right);

// What is left of `type` after all its array dimensions.
const CType *c_leaf_type(const CType *type);
// The type itself, or the part of a complex one.
const CType *c_real_type(const CType *type);
int64_t c_size_of(const CType *type);
int64_t c_align_of(const CType *type);

const CType *c_promoted(const CType *type);
// The result of the usual arithmetic conversions.
const CType *c_common_type(const CType *left, const CType *right);

// Places the fields as the System V ABI does.
void c_lay_out(CRecord *record);
// The field of `record` that has this name, or the anonymous member that holds one that has.
const CField *c_find_field(const CRecord *record, const char *name);

// For messages.
const char *c_type_text(const CType *type);

#endif
