// What statements read and define, and whether two designators may meet in memory.
#ifndef CUFC_LOWER_FORTRAN_USAGE_H
#define CUFC_LOWER_FORTRAN_USAGE_H

#include "lower/fortran/routine.h"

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

// Whether it calls a function that is not declared pure.
bool value_has_side_effect(const Value *value);

// ---- effects.c ----

struct Effects {
    ValueList definitions; // the designators that may be changed, or whose addresses are needed
    GHashTable *defined;   // their roots, seen through associate names
    GHashTable *assigned;  // those of the designators that intrinsic assignments define
    GHashTable *repointed; // the whole pointers that they give a target
    GHashTable *labels;    // the numbers of those that the statements bear
    GHashTable *targets;   // and of those that they jump to
    bool synchronises;     // a barrier or warp operation may run, so other threads' writes show
    bool repoints_dummy;   // or allocates or frees one
    bool reads_position;   // they name threadIdx or one of its kin
    // They use shared data or wait for other threads, or call something that reads its position.
    bool needs_own_thread;
    // They print, or call a procedure that changes more than its own variables. Of a whole
    // procedure, its own assignments count too.
    bool is_observable;
};

// The result lasts until transient_release().
Effects *effects_of(Lowering *lowering, StmtList statements);

// Of a procedure that has a body; NULL if it is being worked out, as in a recursion.
const Effects *body_effects(Lowering *lowering, const Symbol *procedure);

// Likewise, but it lasts, and has only what a caller sees: the flags, and the dummies in `defined`.
const Effects *call_effects(Lowering *lowering, const Symbol *procedure);

bool effects_define(const Effects *effects, const Symbol *symbol);

// Whether they may change the value of the expression.
bool effects_change(const Effects *effects, const Value *value);

// Whether it is contained in a kernel or a device procedure.
bool is_internal_procedure(const Symbol *procedure);

// Whether it is an allocatable dummy with intent(out).
bool is_freed_on_entry(const Symbol *symbol);

// Whether it is a function of the device header.
bool is_library_procedure(const Symbol *procedure);

// ---- overlap.c ----

// Whether they are written alike. Accepts NULL.
bool same_value(const Value *left, const Value *right);

// Whether two designators may have memory in common, whatever their subscripts.
bool may_share_storage(const Value *left, const Value *right);

// Whether the expression calls a function that can see the designator without its being passed.
bool calls_may_read(const Value *value, const Value *designator);

// Whether the expression reads anything that may share storage with the designator.
bool reads_storage_of(const Value *value, const Value *designator);

// What an array assignment must do so as not to overwrite elements that it has yet to read.
typedef struct {
    bool needs_copy;
    unsigned forward_axes, backward_axes; // a bit for each axis that must run that way
} Dependence;

Dependence dependence_of(const Value *target, const Value *value);

#endif
