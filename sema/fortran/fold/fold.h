// The constant evaluator. Private to this folder.
//
// A product that overflows 64 bits or the range of a real, a division by zero, and whatever else is
// undefined has no value here, and is left for run time.
#ifndef CUFC_SEMA_FORTRAN_FOLD_FOLD_H
#define CUFC_SEMA_FORTRAN_FOLD_FOLD_H

#include "sema/fortran/expressions/value.h"

// The most elements that folding builds where a constant is required, and elsewhere.
enum { CONSTANT_LIMIT = 1 << 22, OPTIONAL_CONSTANT_LIMIT = 1 << 14 };

// One element of each operand of an elemental operation.
typedef struct {
    const Value *value;
    Type result;
    int count;
    const Type *types; // TYPE_NONE for an absent operand
    const Scalar *scalars;
} Operands;

typedef bool ElementFolder(const Operands *operands, Scalar *result);

// ---- constant.c ----

// The product of the extents; NOT_CONSTANT if one is, or on overflow.
int64_t extents_size(int rank, const int64_t *extents);

const Constant *constant_integer(int64_t integer, int kind);

// A scalar repeated to a shape, or an array of that shape itself; otherwise NULL.
const Constant *constant_conform(const Constant *constant, int rank, const int64_t *extents);

bool scalar_convert(Scalar scalar, Type from, Type to, Scalar *result);
bool integer_fits(int64_t integer, int kind);

// An integer with its excess, and the reverse.
Scalar wrapped_integer(int64_t exact, int kind);
int64_t exact_integer(Scalar scalar);

// The low bits of a pattern as a signed integer of the kind, and the reverse.
int64_t integer_from_bits(uint64_t bits, int kind);
uint64_t integer_bits(int64_t integer, int kind);

// The storage of a constant, `type_bytes` for each element. False for types with addresses.
bool constant_store(const Constant *constant, unsigned char *bytes);
bool constant_load(Constant *constant, const unsigned char *bytes);

// ---- fold.c ----

// The value of an expression from those of its children, or NULL.
const Constant *fold_value(const Value *value, int64_t limit);

// Calls `visit` for each trip of an implied do, with its index and all that depends on it given
// constants. Stops and returns false if `visit` does, or the bounds are not constant.
typedef bool ItemVisitor(Value *item, void *context);
bool each_implied_item(Value *implied_do, ItemVisitor *visit, void *context);

// Applies `element` throughout the operands; NULL unless they are all constant.
const Constant *fold_elementwise(const Value *value, Type result, ElementFolder *element);

// The positions in its base array of the elements of a VALUE_ELEMENT, as an integer array.
const Constant *selected_positions(const Value *element);

// The number of values from `first` to `last`.
int64_t constant_trips(int64_t first, int64_t last, int64_t step);

// Likewise for a triplet, whose first value and step are stored. NOT_CONSTANT if it lacks a limit.
int64_t triplet_trips(const Subscript *triplet, int64_t *first, int64_t *step);

// ---- operator.c ----

const Constant *fold_operator(const Value *value, bool is_required);

// Both operands and the result are of `type`.
bool scalar_arithmetic(Operator op, Type type, Scalar left, Scalar right, Scalar *result);

// Negative, zero or positive; nonzero for unequal complex values and for NaNs.
int scalar_compare(Scalar left, Type left_type, Scalar right, Type right_type);

// ---- elemental.c, inquiry.c, array.c ----

const Constant *fold_elemental(const Value *call);
int64_t trimmed_length(const char *text, int64_t length);
const Constant *fold_inquiry(const Value *call);
int selected_kind(const Value *call); // all its arguments are constant
const Constant *fold_transformation(const Value *call, int64_t limit);

typedef struct {
    int kind, digits, precision, range, min_exponent, max_exponent;
} RealModel;

// NULL if there is no such kind.
const RealModel *real_model(int kind);

// The constant lower bound that lbound gives for a dimension of nonzero extent.
bool value_lower_bound(const Value *array, int dimension, int64_t *bound);

#endif
