// Lowers executable statements.
#ifndef CUFC_LOWER_FORTRAN_STATEMENTS_STATEMENTS_H
#define CUFC_LOWER_FORTRAN_STATEMENTS_STATEMENTS_H

#include "lower/fortran/expressions/operand.h"

// Reports the faults of each statement and goes on with the next.
void lower_statements(Routine *r, StmtList statements);

// One executable Stmt, without its label.
void lower_statement(Routine *r, void *subject);

// ---- jumps.c ----

// A construct that is being lowered, as exit and cycle see it.
struct Construct {
    const Stmt *stmt;
    Construct *outer;
    const char *exit_label, *cycle_label; // made when a jump first needs one
};

// Emits the statement's label if something jumps to it. Accepts NULL.
void emit_label(Routine *r, const Stmt *stmt);
void emit_named_label(Routine *r, const char *name);

void lower_goto(Routine *r, const Stmt *stmt); // or an arithmetic if
void lower_exit_or_cycle(Routine *r, const Stmt *stmt);

// ---- iteration.c ----

// Also for a do concurrent.
void lower_do(Routine *r, const Stmt *stmt);

IrStmtList *enter_counted_loop(Routine *r, Operand *variable, IrExpr *first, IrExpr *last,
                               IrExpr *step);

// Opens the loops of a forall or do concurrent, without its mask.
void enter_concurrent_loops(Routine *r, const Stmt *loop);

// ---- assignments.c ----

void lower_assignment(Routine *r, const Stmt *stmt);
void assign_scalar(Routine *r, Operand *target, Operand *value);

// An assignment's offer to let the intrinsic that is its whole right side store straight into its
// target.
struct Destination {
    const Value *target, *value;
    Operand *(*locate)(Routine *r, const Destination *destination, Operand **source);
    Operand *place; // once the offer is taken
};

// Lowers and assigns an array. `locate` lowers the target, given the source, which it may replace.
void assign_array(Routine *r, Destination destination);

// Where to store the result of an intrinsic, which has the bounds of `shape`: in a temporary,
// unless it has a destination.
bool has_destination(const Routine *r, const Value *call);
Operand *result_like(Routine *r, const Value *call, Operand *shape);

// The two must not overlap, and a scalar `value` must be held.
void assign_elements(Routine *r, Operand *target, Operand *value);

// Lowers the target of an array assignment, copying any vector subscript that it would change.
Operand *lower_target(Routine *r, const Value *target);

// ---- structures.c ----

bool is_copied_by_bits(Type type);

// For the types that are not.
void assign_structures(Routine *r, const Value *target, const Value *value);

// ---- masked.c and forall.c ----

void lower_where(Routine *r, const Stmt *stmt);
void lower_forall(Routine *r, const Stmt *stmt);

// ---- pointers.c ----

void lower_pointer_assignment(Routine *r, const Stmt *stmt);
void lower_nullify(Routine *r, const Stmt *stmt);
void lower_c_f_pointer(Routine *r, const Value *call);
void nullify(Routine *r, Operand *pointer);
void point_to(Routine *r, Operand *pointer, const Value *target);
void point_at_operand(Routine *r, Operand *pointer, Operand *target);

// Points at `first`, with the given bounds and strides.
void describe(Routine *r, Operand *pointer, IrExpr *first, const IrDimension *axes);

// The integer inside a c_ptr or c_devptr.
IrExpr *c_address(Routine *r, const Value *pointer);

// ---- output.c and atomics.c ----

void lower_output(Routine *r, const Stmt *stmt);
void lower_stop(Routine *r, const Stmt *stmt);

// `code` is an integer, or NULL.
void emit_stop(Routine *r, const char *message, const Value *code);

void lower_atomic(Routine *r, const Stmt *directive);

// ---- order.c ----

// What an array assignment must do so as not to overwrite elements that it has yet to read.
typedef struct {
    bool needs_copy;
    unsigned forward_axes, backward_axes; // a bit for each axis that must run that way
} Dependence;

Dependence dependence_of(Routine *r, const Value *target, const Value *value);

#endif
