// Arithmetic on subscripts, bounds and lengths. Operands may be integers of any type, and are free
// of side effects. Whatever is known at compile time is folded, so that `x(i-1:i+1)` has extent 3.
#ifndef CUFC_IR_ARITHMETIC_H
#define CUFC_IR_ARITHMETIC_H

#include "ir/build.h"

typedef struct {
    IrExpr *factor;
    int64_t coefficient;
} IrTerm;

enum { IR_MOST_TERMS = 16 };

typedef struct {
    IrTerm terms[IR_MOST_TERMS];
    int count; // more than IR_MOST_TERMS once some have been lost
    int64_t constant;
} IrSum;

void ir_add_term(IrSum *sum, IrExpr *factor, int64_t coefficient);
// Of a sum that has lost no terms. A constant takes the width that it needs.
IrExpr *ir_spell_sum(const IrSum *sum, const IrType *type);

const IrType *int_type(void);
const IrType *long_type(void);
const IrType *byte_type(void);

// An int, or a 64-bit integer if it needs one.
IrExpr *number(int64_t value);
IrExpr *truth(bool value);
bool is_literal(const IrExpr *value, int64_t integer);

IrExpr *plus(IrExpr *left, IrExpr *right);
IrExpr *minus(IrExpr *left, IrExpr *right);
IrExpr *times(IrExpr *left, IrExpr *right);
// Any other operator, comparisons included.
IrExpr *combine(IrOperator op, IrExpr *left, IrExpr *right);
IrExpr *at_least_zero(IrExpr *value);

// The number of values in first:last:step; negative counts as zero.
IrExpr *trip_count(IrExpr *first, IrExpr *last, IrExpr *step);

// These take conditions, with or without side effects. choose() accepts values of any type.
IrExpr *both(IrExpr *left, IrExpr *right);
IrExpr *either(IrExpr *left, IrExpr *right);
IrExpr *negation(IrExpr *condition);
IrExpr *choose(IrExpr *condition, IrExpr *if_true, IrExpr *if_false);

IrExpr *zero_of(const IrType *type);
IrExpr *is_not_null(IrExpr *pointer);

#endif
