// A function's survey is the slice of it that sizes arrays, as a function of its own. The launcher
// runs it on the host, with intervals in place of integers
// (runtime/include/cufc/launchers/survey.hpp).
#ifndef CUFC_IR_SURVEY_SURVEY_H
#define CUFC_IR_SURVEY_SURVEY_H

#include "ir/facts.h"

// What has been charged for one trip of the innermost loop.
typedef struct {
    const IrStmt *loop;         // NULL outside all loops
    const IrPipeline *pipeline; // of that loop, or of one round it
    const IrStmt *strip;        // likewise, the loop that is strip-mined
    IrExprList loaded;
    bool has_waited;
} Trip;

typedef struct {
    const IrUnit *unit;
    const IrFunction *function; // that is being sliced
    GHashTable *ranges;         // its variables -> their intervals; see survey_variable()
    IrExpr *result;
    IrStmtList *out;
    Trip *trip;
    IrLanes by;     // that run the statement in hand
    int conditions; // between the statement in hand and the nearest loop around it
} Surveyor;

// ---- What a survey must follow (slice.c) ----

// Marks the variables and results that are `surveyed`.
void survey_find_slice(IrUnit *unit);
// The launcher's interval function for a library call, or NULL.
const char *survey_range_function(const IrExpr *call);
// The operands from whose intervals the launcher computes that of `expr`.
IrExprList survey_operands(const IrExpr *expr);
// Whether the launcher must know how far offsets into this view of an input can reach.
bool survey_span_matters(const IrVariable *view);

// ---- Intervals (ranges.c) ----

extern const IrType SURVEY_RANGE;

// A call of the header's `name` that gives an interval, or nothing.
IrExpr *survey_call(const char *name, IrExprList arguments);
IrExpr *survey_unknown(void);
// The interval of a scalar (IR_VARIABLE), or of an array's IR_LOWER, IR_EXTENT or IR_STRIDE.
IrExpr *survey_variable(Surveyor *surveyor, const IrVariable *variable, IrExprKind part,
                        int dimension);
// The interval that `expr` lies in, which may be NULL. Reading device memory makes the launch wait,
// which only the size of scratch is worth: that is `may_peek`.
IrExpr *survey_range(Surveyor *surveyor, const IrExpr *expr, bool may_peek);
// The call of the callee's survey.
IrExpr *survey_callee(Surveyor *surveyor, const IrExpr *call);

// ---- The work of an item (costs.c) ----

bool survey_counts_work(const IrFunction *function);
// The call that counts the statements, but not those within them; NULL if they cost nothing.
IrExpr *survey_charge(const Surveyor *surveyor, IrStmtList list);

// ---- What a survey cannot tell (foresight.c) ----

// Finds the scratch that `is_unforeseen`, once the surveys are built.
void survey_find_unforeseen(const IrUnit *unit);

#endif
