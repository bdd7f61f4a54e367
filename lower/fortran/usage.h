// What statements name and define, and what the procedures that they call may do.
#ifndef CUFC_LOWER_FORTRAN_USAGE_H
#define CUFC_LOWER_FORTRAN_USAGE_H

#include "lower/fortran/routine.h"
#include "sema/fortran/expressions/association.h"

// ---- references.c ----

// Visits the outermost values of one statement, or of it and all those within it.
void each_own_value(const Stmt *stmt, ValueVisitor *visit, void *context);
void each_nested_value(const Stmt *stmt, ValueVisitor *visit, void *context);

// Visits the designators whose data the expression reads, and those in their subscripts.
void each_reference(const Value *value, ValueVisitor *visit, void *context);
// The same as a list, which lasts until transient_release().
ValueList references_of(const Value *value);

// The indices of a do concurrent may come in either order. Returns the first or the last, whichever
// neighbouring threads should differ in to take neighbouring elements.
const LoopControl *fastest_control(const Stmt *loop);

// ---- definitions.c ----

struct Effects {
    Lowering *lowering;
    ValueList definitions; // the designators that may be changed, or whose addresses are needed
    GHashTable *defined;   // their roots, seen through associate names
    GHashTable *assigned;  // those of the designators that intrinsic assignments define
    GHashTable *repointed; // the whole pointers that they give a target
    GHashTable *labels;    // the numbers of those that the statements bear
    GHashTable *targets;   // and of those that they jump to
};

// The result lasts until transient_release().
Effects *effects_of(Lowering *lowering, StmtList statements);

// Of a procedure that has a body; NULL if it is being worked out, as in a recursion.
const Effects *body_effects(Lowering *lowering, const Symbol *procedure);

bool effects_define(const Effects *effects, const Symbol *symbol);

// Whether they may change the value of the expression.
bool effects_change(const Effects *effects, const Value *value);

// Whether it is contained in a kernel or a device procedure.
bool is_internal_procedure(const Symbol *procedure);

// Whether it is an allocatable dummy with intent(out).
bool is_freed_on_entry(const Symbol *symbol);

// Whether it is a function of the device header.
bool is_library_procedure(const Symbol *procedure);

// Whether the expression reads anything that may share storage with the designator.
bool reads_storage_of(const Routine *r, const Value *value, const Value *designator);

// ---- callees.c ----

// Whether it may change the actual argument, or needs its address.
bool may_define(Lowering *lowering, const Symbol *procedure, const Symbol *dummy);
// Whether it may change the association or allocation of a pointer or an allocatable.
bool may_repoint(Lowering *lowering, const Symbol *procedure, const Symbol *dummy);
// Whether other threads' writes may show while it runs.
bool may_synchronise(Lowering *lowering, const Symbol *procedure);
// Whether it uses shared data, waits for other threads, or calls something that reads threadIdx.
bool needs_own_thread(Lowering *lowering, const Symbol *kernel);

// The exporter through which procedures reach the variable, or NULL.
const char *exporter_behind(const Symbol *variable);

// Whether the call, or any in the expression, can see the designator without its being passed.
bool callee_may_read(Lowering *lowering, const Value *call, const Value *designator);
bool calls_may_read(Lowering *lowering, const Value *value, const Value *designator);

// Whether the statements call a routine that changes a variable of `declare`, or reads one that
// they define. It uses the device's copy, so they cannot work on a value that a launch gives them.
bool is_shared_with_routines(Lowering *lowering, StmtList statements, const Symbol *variable,
                             bool is_defined);

#endif
