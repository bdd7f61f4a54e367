// A loop's subscripts and addresses as sums that the host can evaluate: a base, a multiple of each
// mapped index, and spans for inner loops and for what is not known exactly.
#ifndef CUFC_IR_PASSES_LAUNCHES_FORMS_H
#define CUFC_IR_PASSES_LAUNCHES_FORMS_H

#include "ir/analysis/sums.h"

// As in runtime/launch/batches/batches.h.
enum { MOST_AXES = 4, MOST_SPANS = 4 };

// An integer, or with a base an address in bytes. Its parts are 64-bit expressions of the plan.
typedef struct {
    IrExpr *base, *offset;
    IrExpr *multiples[MOST_AXES]; // NULL for none
    struct {
        IrExpr *stride, *count;
    } spans[MOST_SPANS];
    int span_count;
} IrForm;

// Where an expression of the kernel stands.
typedef struct {
    IrExprList arguments;
    const IrFunction *kernel;
    const IrEffects *effects;
    const IrContext *context;
    int depth;
} IrFormSite;

// These fail where there is no such sum (forms.c).
bool ir_form_of(IrFormSite site, IrExpr *expr, IrForm *form);
// A member stands for all of its structure, so `bytes` may be more than the place's own.
bool ir_form_of_address(IrFormSite site, IrExpr *place, IrForm *form, int64_t *bytes);
bool ir_add_to_form(IrForm *form, const IrForm *part, IrExpr *factor);
// NULL unless they are the same in all iterations.
IrExpr *ir_form_of_trips(IrFormSite site, const IrStmt *loop, IrForm *first, IrExpr **step);
bool ir_form_is_fixed(const IrForm *form);

// Appends the calls that tell the runtime which threads of a grid access anything (guards.c).
void ir_append_thread_limits(IrFormSite site, IrStmtList *calls);

#endif
