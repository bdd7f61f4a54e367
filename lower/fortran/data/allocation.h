// Allocation in device code. A local allocatable is scratch where it can be. If its bounds can be
// foreseen, it is an automatic array with a flag; otherwise its allocation declares scratch that
// lasts to the end of the list of statements that it stands in. Where neither will do, and for
// pointers and dummies, the memory comes from the device's heap.
#ifndef CUFC_LOWER_FORTRAN_DATA_ALLOCATION_H
#define CUFC_LOWER_FORTRAN_DATA_ALLOCATION_H

#include "lower/fortran/expressions/operand.h"

// ---- allocation_plan.c ----

typedef struct {
    // The object, such as `a(n)`, of the only allocate statement, if its bounds have the same
    // values when the variable's scope is entered.
    const Expr *foreseen;
    bool is_on_heap;
} AllocationPlan;

// Zeroed for anything but a local allocatable.
AllocationPlan allocation_plan(Lowering *lowering, const Symbol *symbol);

// ---- allocation.c ----

// As `stat=`, in an allocate or deallocate statement; NULL if it is not given.
const Value *allocation_option(const Stmt *stmt, const char *keyword);

IrDimension *requested_bounds(Routine *r, const Expr *object);

// Whether a local variable in scratch is allocated; NULL for other data.
IrExpr *allocation_flag(Routine *r, const Value *value);

// Whether it is an allocatable that may be reallocated. A dummy may be, in the instance of its
// procedure for such an actual.
bool owns_heap_memory(Routine *r, const Value *value);

void lower_allocate(Routine *r, const Stmt *stmt);
void lower_deallocate(Routine *r, const Stmt *stmt);

// Gives the target of an assignment the shape of the value, or checks that it has it. Returns the
// value, or a copy that outlasts the target's old memory.
Operand *allocate_on_assignment(Routine *r, const Value *target, const Value *value,
                                Operand *source);

// ---- heap.c ----

// Whether allocating it takes memory from the heap.
bool uses_heap(Routine *r, const Value *object);

// Frees a local allocatable's memory when its scope ends.
void free_at_exit(Routine *r, const Operand *variable);

// Without a `status` variable, a failure stops the program.
void heap_allocate(Routine *r, const Value *object, const IrDimension *bounds, IrExpr *status);
void heap_free(Routine *r, Operand *object);
void lower_move_alloc(Routine *r, const Value *call);

#endif
