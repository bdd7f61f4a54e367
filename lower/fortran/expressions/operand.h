// Lowered values. An array is a recipe for its elements, so array expressions compose without
// temporaries, and loops appear only where a statement or a reduction sweeps over one.
#ifndef CUFC_LOWER_FORTRAN_EXPRESSIONS_OPERAND_H
#define CUFC_LOWER_FORTRAN_EXPRESSIONS_OPERAND_H

#include "ir/arithmetic.h"
#include "lower/fortran/data/types.h"

typedef struct Operand Operand;

// Gives one element, by subscripts within the array's own bounds. It may emit statements.
typedef IrExpr *ElementRecipe(Routine *r, const Operand *array, IrExpr *const *subscripts);

struct Operand {
    Type type;
    int rank;
    IrExpr *scalar; // of rank 0
    IrExpr *length; // of a string; never negative

    // As in a view, except that strides are all given where there is a `base`, and none otherwise.
    IrDimension *axes;
    ElementRecipe *element;
    const void *data; // the recipe's
    const char *name; // for subscript checks, where the recipe makes no IR_ELEMENT

    bool is_stored;     // its elements are lvalues
    IrExpr *base;       // the first element, if the others lie at regular strides from it
    IrVariable *view;   // that holds the elements, if any
    bool is_sequence;   // in array element order, each lies one first stride after the last
    bool is_contiguous; // that stride is 1 too, once `view` is told that it needs_adjacent
    IrExpr *step;       // from an array element to the next, for sequence association

    IrExpr *holder;    // the address or descriptor of a pointer or allocatable, as an lvalue
    IrExpr *present;   // of an optional dummy
    IrExpr *allocated; // a flag, for an allocatable whose scratch exists from the start
};

typedef VEC(Operand *) OperandList;

Operand *scalar_operand(Type type, IrExpr *value);
Operand *place_operand(Type type, IrExpr *lvalue);

// An array with lower bounds of 1. The caller fills in the extents.
Operand *array_operand(Type type, int rank, ElementRecipe *element, const void *data);
Operand *array_like(Type type, const Operand *shape, ElementRecipe *element, const void *data);

Operand *copy_operand(const Operand *operand);
Operand *view_operand(Type type, IrVariable *view);

// Adjacent elements in `storage`, which is a pointer or a fixed array.
Operand *packed_operand(Type type, IrExpr *storage, int rank, const IrDimension *bounds);

// What a pointer or allocatable refers to at the moment of each use.
Operand *holder_operand(const Symbol *symbol, IrExpr *holder);

// The address that a pointer or allocatable holds, as an lvalue, and whether it is not null.
IrExpr *memory_of(const Operand *object);
IrExpr *has_memory(const Operand *object);

// Scratch with the bounds of `shape`, or a scalar if that is one.
Operand *temporary_like(Routine *r, Type type, const Operand *shape);
Operand *temporary_vector(Routine *r, Type type, IrExpr *count);

// The operand itself if it has a base; otherwise a copy that has one.
Operand *in_memory(Routine *r, Operand *operand);
Operand *copied(Routine *r, Operand *operand);

// A scalar that keeps its value while an array is assigned; see hold().
Operand *held(Routine *r, Operand *operand);

// `value`, or zero if the operand is an optional dummy that is absent.
IrExpr *zero_if_absent(const Operand *operand, IrExpr *value);

// The address of a scalar or of an array's first element, for code that takes the elements to be
// adjacent.
IrExpr *raw_address(Routine *r, Operand *operand);

IrExpr *extent_of(const Operand *array, int axis); // never negative
IrExpr *upper_of(const Operand *array, int axis);
IrExpr *size_of(const Operand *operand);

// Zero if the array is a sequence at run time and, on request, contiguous; otherwise positive.
IrExpr *gaps_of(const Operand *array, bool is_adjacent);

// ---- Sweeps ----

// The element at a position, which counts from 1 on each axis. A scalar stands everywhere.
Operand *operand_at(Routine *r, const Operand *operand, IrExpr *const *position);
IrExpr *element_at(Routine *r, const Operand *operand, IrExpr *const *position);
OperandList operands_at(Routine *r, OperandList operands, IrExpr *const *position);

typedef struct {
    IrStmtList *outer; // to be assigned to `r->out` at the end
    IrExpr *position[MAX_RANK];
} Sweep;

// Opens the loops over an array in array element order; none for a scalar.
Sweep begin_sweep(Routine *r, const Operand *shape);

// For stores that no other element's trip reads.
Sweep begin_elementwise_sweep(Routine *r, const Operand *shape);
// Runs the axes whose bits are set from the last position to the first.
Sweep begin_directed_sweep(Routine *r, const Operand *shape, unsigned backward_axes);

// Gives the claims to each loop of a sweep that has just begun.
void claim_sweep(const Sweep *sweep, int rank, IrClaims *claims);

// Whether the sweeps of the present statement may each become a launch. If `surely`, nothing can
// put them in a thread instead, and the launch plan may be asked for help between them.
bool may_share_sweeps(const Routine *r, bool surely);

// The number of elements before a position, in array element order.
IrExpr *offset_in(const Operand *array, IrExpr *const *position);

// Opens one loop from 1 to `count`, and returns its variable.
IrExpr *enter_count(Routine *r, IrExpr *count, bool is_backward);

// ---- Elemental operations ----

// `arguments` are scalars, or NULL where absent.
typedef IrExpr *ScalarRule(Routine *r, const Value *operation, OperandList arguments);

// Applies the rule at once to scalars, or to arrays as their elements are asked for.
Operand *map_elements(Routine *r, const Value *operation, OperandList arguments, ScalarRule *rule);

// True if two arrays of one rank differ in shape.
IrExpr *shapes_differ(const Operand *left, const Operand *right);

// The shape that conforming operands share, with constant extents where any has them.
Operand *common_shape(Routine *r, OperandList operands);

#endif
