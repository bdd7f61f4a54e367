// The passes that turn regions into kernels and launch plans, and what they share.
#ifndef CUFC_IR_PASSES_REGIONS_REGIONS_H
#define CUFC_IR_PASSES_REGIONS_REGIONS_H

#include "ir/analysis/effects.h"
#include "ir/arithmetic.h"
#include "ir/rewrite.h"

// ---- The passes, in order ----

// Inlines the procedures whose loops or queries belong to the region itself (routines.c).
void ir_inline_routines(IrUnit *unit);

// Lets one gang and one thread stand for all, unless the program could tell (gangs.c).
void ir_resolve_gangs(IrFunction *function);

// Makes one nest of neighbouring reductions over whole arrays (joins.c).
void ir_join_reductions(IrFunction *region);

// Moves into the loops that use them the loads for which the host would wait (forward.c).
void ir_forward_loads(IrFunction *region);

// Settles which variables are private to the region or its loops, and drops the starting values
// that nothing reads (privates.c).
void ir_settle_privates(IrFunction *region);

// Adds a parallel form of the loops that only pointers which might be equal keep in order
// (in_place.c).
void ir_allow_in_place(IrFunction *region);

// Gives each statement a place: many threads, the host, or at worst one thread. Afterwards all that
// is outside an IR_LAUNCH can run on the host (parallelise.c).
void ir_parallelise(IrFunction *region);

// Leaves to the host a statement on device arrays whose loops one thread would run (give_back.c).
void ir_give_back(IrFunction *function);

// Lets a library try a launch first, which remains for what the library turns down (libraries.c).
void ir_offer_to_libraries(IrFunction *region);

// Makes one launch of a host loop round launches that keep to their own columns (interchange.c).
void ir_interchange(IrFunction *region);

// Gives threads to the `seq` loops of a narrow launch whose trips are independent (relax.c).
void ir_relax_order(IrFunction *function);

// Makes a kernel of each launch, and moves the regions to the unit's plans (split.c).
void ir_split_regions(IrUnit *unit);

// Leaves in a routine what one of so many gangs does. Returns false, and changes nothing, if it
// does more than share out loops (gangs.c).
bool ir_keep_gangs_part(IrFunction *routine, IrExpr *gang, IrExpr *gangs);

// The first statement that asks about OpenMP's teams or threads, or NULL (gangs.c).
const IrStmt *ir_find_query(IrStmtList list);

// ---- Threads that wait for one another (phases.c) ----

bool ir_has_teamwork(IrStmtList list, IrTeamwork teamwork);

// Appends loops that do the work of the one over threads, but need no barriers. Returns false, and
// changes nothing, if a jump, a view or a reference reaches across a barrier.
bool ir_split_into_phases(const IrStmt *threads, IrStmtList *out);

// ---- Private scalars (privates.c) ----

// Whether one that has no clause in OpenACC's `parallel` or `serial` outlasts the region all the
// same, because the region reduces into it or updates it atomically.
bool ir_leaves_result(const IrFunction *region, const IrAccessGroup *group);

// ---- Further levels (parallelise.c) ----

// Without fetching them.
bool ir_host_has_bounds(const IrStmt *loop);
// Whether little stands between the loops, for every iteration of the whole nest repeats that.
bool ir_repeats_little(IrStmtList levels);

// ---- Host statements (host.c) ----

typedef enum {
    IR_HOST_CAN,
    IR_HOST_MUST_FETCH, // from device memory, which takes a wait
    IR_HOST_CANNOT,
} IrHostAbility;

// Of the statement's own expressions.
IrHostAbility ir_host_ability(const IrStmt *statement);

// Makes the statement's own expressions fetch what they read from the device.
void ir_add_fetches(IrStmt *statement);

// A call of a method of the plan's cufc::region.
IrExpr *ir_plan_call(const char *method, const IrType *result, IrExprList arguments);

// ---- Kernels (scalars.c, tracking.c) ----

// A kernel in the making.
typedef struct {
    IrFunction *kernel;
    IrStmtList start, end;    // of each iteration
    IrStmtList before, after; // the launch, on the host
    IrRewriter rewriter;      // from the region's variables to the kernel's
    IrExprList arguments;
    IrExpr *order; // of an iteration in the serial loop, from 1
} IrKernelBuilder;

// Adds a parameter that is like `model`, for which the plan passes `argument`.
IrVariable *ir_add_parameter(IrKernelBuilder *builder, const IrVariable *model, IrExpr *argument);

// Gives the kernel its own variable for the scalar, and adds what brings its value back. Returns a
// cufc::tracker that must follow the scalar's accesses, or NULL.
IrVariable *ir_share_scalar(IrKernelBuilder *builder, const IrSharing *sharing);

// Appends a host statement that gives a value to a variable of the host or of the device.
void ir_append_store(IrStmtList *list, IrVariable *variable, IrExpr *value);

// Has each tracker note the accesses to its variable, in callees too.
void ir_track_accesses(IrStmtList statements, GHashTable *trackers);

// The pointer whose element the place is, as in C, directly or through a view; or NULL.
IrExpr *ir_pointer_indexed(const IrExpr *place);

// Add to what the source claims of a loop.
void ir_claim_order(IrStmt *loop, IrOrder order);
void ir_claim_reduction(IrStmt *loop, IrVariable *variable, ReductionKind operation);

// Rewrites the updates as atomic ones.
void ir_accumulate_atomically(const IrLoopFacts *facts);

// A call of one of the device header's templates on a reduction.
IrExpr *ir_reducing(const char *function, ReductionKind operation, const IrType *result,
                    IrExprList arguments);

#endif
