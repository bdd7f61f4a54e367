// The pass that removes a thread's local arrays, and the steps that prepare a function for it.
// The steps work on a trial copy, which replaces the function only if something is gained. In
// order:
//
//     trial.c, views.c, propagate.c         inline, and name elements by their arrays and indices
//     clearing.c, species.c, subscripts.c   leave vectors that are used a level at a time
//     localise.c                            give each list of statements arrays of its own
//     remove.c                              for each list: stages.c reads it, recompute.c,
//     streams.c and
//                                           groups.c choose, and windows.c, fused.c and share.c
//                                           rewrite
#ifndef CUFC_IR_PASSES_ARRAYS_ARRAYS_H
#define CUFC_IR_PASSES_ARRAYS_ARRAYS_H

#include "ir/analysis/sections.h"
#include "ir/passes/inline.h"
#include "ir/rewrite.h"

// Fuses sweeps, so that arrays become sliding scalars, are computed again, or share room. Each
// element gets the same operations in the same order (remove.c).
void ir_remove_arrays(IrUnit *unit);

// ---- Trial copies (trial.c) ----

typedef struct {
    IrFunction *function;
    IrKnowledge known; // the scalars that have one value in a call, and the arrays declared once
    GHashTable *addressed; // the facts of the variables that are not only read and assigned by name
    bool has_unstructured_jumps; // backwards, or into a construct
    const IrUnit *unit;          // for ir_forced()
} IrTrial;

// +1 if a test insists on the transformation, -1 if it forbids it, else 0.
int ir_forced(const IrUnit *unit, const char *transformation);

// A copy with fresh facts, in which the procedures that are handed its long arrays are inlined; or,
// with `inlines_all`, those that have or are handed any local array. Their dummies have given way
// to the actual arguments. Making one outdates the unit's facts, so a pass that does must end with
// ir_find_usage().
IrTrial ir_begin_trial(const IrFunction *function, bool inlines_all);
// After a change to its statements.
void ir_refresh_trial(IrTrial *trial);
void ir_adopt(IrFunction *function, const IrTrial *trial);

// A local array with fixed bounds, of numbers or small structures, that nothing reaches but through
// its elements.
bool ir_is_plain_array(const IrTrial *trial, const IrVariable *array);
// Likewise a scalar, which nothing reaches but by its name.
bool ir_is_own_number(const IrTrial *trial, const IrVariable *scalar);

enum { IR_LONGEST_SHORT_AXIS = 16 };

// An axis that is too long for its loops to be unrolled, or may be.
bool ir_is_long_axis(const IrVariable *array, int axis);
int ir_count_long_axes(const IrVariable *array);
// One with memory of its own, and so no view; these two accept NULL.
bool ir_is_local_array(const IrVariable *variable);
bool ir_is_long_local(const IrVariable *variable);

// Whether they may change a pointer that stands for its target, which effects do not show
// (stages.c).
bool ir_moves_pointer(IrStmtList list);

// ---- The steps ----

// Inlines the procedures that declare a local array, or are handed one (trial.c).
bool ir_inline_array_users(IrFunction *function);
// Names elements by their own arrays, and returns whether it changed any (views.c).
bool ir_resolve_views(const IrTrial *trial);
// The array whose element is at the address, with that element's subscripts; or NULL (views.c).
IrVariable *ir_array_pointed_into(const IrExpr *address, IrExprList *subscripts);
// Of scalars and views (views.c).
void ir_drop_unused_declarations(IrFunction *function);

// Clears long arrays by loops, in place of `= {0}` and `memset` (clearing.c).
void ir_spell_out_clearing(const IrTrial *trial, IrStmtList *list);
// Loops over all elements of the array; returns the innermost body, and their subscripts.
IrStmtList *ir_append_element_loops(IrStmtList *out, Location at, const IrVariable *array,
                                    IrExprList *subscripts);
// Sets `may_alias` of each procedure's pointer parameters from its calls (callers.c).
void ir_find_parameter_aliases(const IrUnit *unit);
// Writes subscripts and bounds in terms of loop indices and fixed scalars (propagate.c).
void ir_propagate_integers(const IrTrial *trial);
// Unrolls the short loops round or inside sweeps, and splits arrays along short axes (species.c).
void ir_separate_species(IrTrial *trial);
// Puts the elements that sweeps read at fixed distances from their levels (subscripts.c).
void ir_regularise_subscripts(IrTrial *trial);
// Gives each use of a plain array that needs no earlier values an array of its own, declared as
// deep as it can be (localise.c).
void ir_localise_arrays(const IrTrial *trial);
// The same for numbers, in a function that has liveness.
void ir_localise_scalars(const IrTrial *trial);

#endif
