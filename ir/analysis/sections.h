// Symbolic comparisons of integers, and what they tell about the elements that statements use.
// Results last until arena_release_passing().
#ifndef CUFC_IR_ANALYSIS_SECTIONS_H
#define CUFC_IR_ANALYSIS_SECTIONS_H

#include "ir/analysis/sums.h"

// ---- Inequalities (inequalities.c) ----

typedef struct IrInequality {
    const struct IrInequality *outer;
    IrSum sum; // is not negative
} IrInequality;

// What holds throughout some statements. A scalar has one value there if its facts are in `fixed`,
// or if `effects` leave it alone. Any member may be NULL.
typedef struct {
    GHashTable *fixed;
    const IrEffects *effects;
    const IrVariable *index; // varies, although `effects` do not say so
    const IrInequality *inequalities;
    bool only_index_varies;
} IrKnowledge;

// Whether it is integer arithmetic, which cannot fail, on things that have one value.
bool ir_is_fixed(const IrKnowledge *known, IrExpr *expr);
void ir_assume_at_most(IrKnowledge *known, IrExpr *less, IrExpr *more);
// False means only that no proof was found. `min` and `max` are understood.
bool ir_proves_at_most(const IrKnowledge *known, IrExpr *less, IrExpr *more);
bool ir_proves_below(const IrKnowledge *known, IrExpr *less, IrExpr *more);
// Whether `left - right` is a constant.
bool ir_differ_by(IrExpr *left, IrExpr *right, int64_t *difference);
// `min` or `max`, or the operand that is known to win.
IrExpr *ir_extreme(const IrKnowledge *known, IrOperator op, IrExpr *left, IrExpr *right);
// The same value, with like terms gathered and known extremes chosen.
IrExpr *ir_simplified(const IrKnowledge *known, IrExpr *expr);
// The multiple of the variable in the sum; INT64_MAX if it is there in any other way.
int64_t ir_multiple_of(const IrVariable *variable, IrExpr *expr);

// ---- Sections (sections.c) ----

typedef struct {
    IrExpr *first, *last;
} IrSpan;

typedef VEC(IrSpan *) IrBoxList; // each box has a span for each axis of the array

typedef struct {
    IrBoxList exposed; // all elements that may be read before they are assigned
    IrBoxList written; // all that may be assigned
    IrBoxList killed;  // only elements that are sure to be, if the statements run to their end
} IrSections;

// As declared.
IrSpan ir_axis_span(const IrVariable *array, int axis);
// Of an array with fixed bounds, of which nothing but elements is named.
IrSections ir_sections(const IrKnowledge *known, const IrVariable *array, IrStmtList statements);
// Boxes that hold at least those elements of `boxes` that are in none of `removed`.
IrBoxList ir_boxes_without(const IrKnowledge *known, const IrVariable *array, IrBoxList boxes,
                           IrBoxList removed);

// ---- Separation (separation.c) ----

// A subscript of an access among some statements, which are the body of `loop` unless that is NULL.
typedef struct {
    IrExpr *value;
    const IrAccess *access;
    const IrEffects *effects;
    const IrStmt *loop;
} IrSubscript;

// Whether they differ in all trips of all loops round them. Both must see the same values in the
// variables that their own statements leave alone.
bool ir_are_separated(IrSubscript one, IrSubscript other);
// Likewise, whether they always differ by less than the distance.
bool ir_lie_within(IrSubscript one, IrSubscript other, IrExpr *distance);

// ---- Distances (dependence.c) ----

// An access in a loop over the `index` of an IrKnowledge, which runs over `span`. In a statement
// that stands for one trip, both ends are the same expression. Elsewhere they are NULL.
typedef struct {
    const IrAccess *access;
    IrSpan span;
} IrSweptAccess;

typedef struct {
    bool are_apart; // they never meet
    bool is_known;  // they can meet only where the right one's index is `distance` greater...
    bool is_exact;  // ...and there they are the same element
    int64_t distance;
    IrExpr *stride; // all of which holds only if this is not zero; or NULL
} IrDistance;

// Returns the subscript's multiple of the stride, and stores what is left.
IrExpr *ir_divided(IrExpr *subscript, IrExpr *stride, IrExpr **rest);
IrDistance ir_find_distance(const IrKnowledge *known, IrSweptAccess left, IrSweptAccess right);
// Of two subscripts of one axis, each with its span, in which nothing varies but the index.
IrDistance ir_subscript_distance(const IrVariable *index, IrExpr *const *subscripts,
                                 const IrSpan *spans);

#endif
