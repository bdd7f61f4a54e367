// The passes that map a directive loop's kernel by its accesses, and what they share. None changes
// a grid that the user gave.
#ifndef CUFC_IR_PASSES_MAPPING_MAPPING_H
#define CUFC_IR_PASSES_MAPPING_MAPPING_H

#include "ir/mapping.h"
#include "ir/passes/regions/regions.h"

// ---- The passes, in order ----

// Adds a version of a kernel for pointers that lie apart (apart.c).
void ir_version_for_pointers(IrUnit *unit);

// Maps only the loops of a nest that pick the elements into which it reduces (margins.c).
void ir_find_margins(IrUnit *unit);

// Puts first the mapped loop that runs along memory (loop_order.c).
void ir_order_loops(IrFunction *loop);

// Adds a form of an inner loop for rows that lie apart, behind pointers in memory (rows.c).
void ir_check_rows(IrUnit *unit);
// Passes on the test for that form, so that the other counts for little.
#define IR_USUALLY "cufc::usually"

// Keeps in a scalar the element that an inner loop reduces into (accumulators.c).
void ir_promote_accumulators(IrUnit *unit);

// Makes reductions of the inner loops that seek an extreme and its place (searches.c).
void ir_reduce_searches(IrUnit *unit);

// Prepares the blocks of points that threads take in a large launch (points.c).
void ir_plan_blocks(IrUnit *unit);

// Lets several threads share an iteration, where that pays (team_choice.c).
void ir_form_teams(IrUnit *unit);

// Gives each block a copy of the arrays that the loop only updates atomically (copies.c).
void ir_copy_for_blocks(IrUnit *unit);

// Evaluates costly invariants once before their loop, in all device code (hoisting.c).
void ir_hoist_invariants(IrUnit *unit);

// Moves through shared memory the lines along which each thread sweeps (tiles.c).
void ir_tile_sweeps(IrUnit *unit);

// Loads several trips ahead in the other sweeps (load_ahead.c).
void ir_load_ahead(IrUnit *unit);

// Chooses the order of the threads, and the work of each (loop_shape.c).
void ir_shape_loop(IrFunction *loop);

// Adds the form of the body that runs several points together (points.c).
void ir_jam_points(IrUnit *unit);

// Lets the launch that ends a region send its arrays of totals to the host (returns.c).
void ir_find_returns(IrUnit *unit);

// Makes keys of the inputs that bound inner loops, in all kernels (short_loops.c).
void ir_find_short_loops(IrUnit *unit);

// ---- What they share (measures.c) ----

// A loop with no more trips than this is not worth dividing.
enum { IR_FEW_TRIPS = 11 };

// Applies `change` to each loop's kernel, and brings the facts up to date if it says that it did.
void ir_change_loops(IrUnit *unit, bool (*change)(IrFunction *loop, const IrUnit *unit));

// Whether a loop's blocks have many threads, so that teams and tiles can gain anything.
bool ir_has_threads(const IrUnit *unit);

// The effects of one iteration, in which the mapped indices count as declared.
IrEffects *ir_iteration_effects(const IrFunction *loop);
// Whether it is to an element of an array that the iteration does not own.
bool ir_is_to_array(const IrEffects *iteration, const IrAccess *access);
// Whether iterations that run side by side may make it to different elements.
bool ir_differs(const IrFunction *loop, const IrEffects *iteration, const IrAccess *access);
// Whether the element, or the value, changes with the index.
bool ir_follows(const IrEffects *effects, const IrAccess *access, const IrVariable *index);
bool ir_moves_with(const IrEffects *effects, IrExpr *expr, const IrVariable *index);
// Whether the subscript that follows `index` is another in the two elements, or follows `inner`
// too.
bool ir_shifts(const IrEffects *effects, const IrAccess *access, const IrAccess *other,
               const IrVariable *index, const IrVariable *inner);
// Whether an element's array, or C's pointer, is the same throughout the statements.
bool ir_has_fixed_base(const IrEffects *effects, const IrExpr *element);

// Of the first that is the same expression, or -1.
int ir_position_of(IrExprList list, const IrExpr *expr);
// Whether its statement lies within no construct but blocks.
bool ir_is_outermost(const IrAccess *access);
bool ir_lies_within(const IrAccess *access, const IrStmt *construct);
// Whether the node evaluates its later operands only if the first says so.
bool ir_is_conditional(const IrExpr *expr);
// Rewrites in place only what every pass through the statements evaluates, if they have no jumps.
void ir_rewrite_sure_parts(IrRewriter *rewriter, IrStmtList list);

// The expression with the values of the scalars that the statements declare and assign once.
IrExpr *ir_without_temporaries(const IrEffects *effects, IrExpr *expr);

// The expression in the kernel's inputs, if the launcher can evaluate it without fail; or NULL.
IrExpr *ir_for_launcher(IrExpr *expr);
// Stands there for the middle value of the mapped index whose level it is given.
#define IR_MIDDLE_INDEX "CUFC_MIDDLE_INDEX"
// Whether the loop runs at all; NULL if its bounds cannot be evaluated again for that.
IrExpr *ir_has_trips(const IrStmt *loop);

// Whether neither the user nor the body cares which thread runs an iteration.
bool ir_may_reshape(const IrFunction *loop);
// Exchanges a mapped loop with the second.
void ir_make_second(IrFunction *loop, int level);

// A copy in which each short loop has become a block for each trip (jam.c).
IrStmtList ir_written_out(IrStmtList list);

// Whether it or a callee has an array that is placed at launch.
bool ir_declares_scratch(const IrFunction *function);
// Whether the expression changes nothing. Unlike ir_only_reads(), it may call.
bool ir_has_no_effect(IrExpr *expr);
// Whether the node is a mathematical function, a real division or a call.
bool ir_is_costly(const IrExpr *expr);
// The nodes that the statements evaluate, with short loops unrolled. IR_UNBOUNDED if they hold any
// other loop, or a call.
enum { IR_MOST_UNROLLED_TRIPS = 16, IR_UNBOUNDED = 1 << 20, IR_LIGHT_NODES = 160 };
int ir_weight(IrStmtList list);

#endif
