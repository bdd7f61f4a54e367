// What statements read and write, through calls too; and the analyses that are built on that.
// They need the facts of ir_find_usage(). What they return lasts until arena_release_passing().
#ifndef CUFC_IR_ANALYSIS_EFFECTS_H
#define CUFC_IR_ANALYSIS_EFFECTS_H

#include "ir/facts.h"

// ---- Accesses (accesses.c) ----

typedef enum {
    IR_READS = 1,
    IR_WRITES = 2,
    IR_ATOMICALLY = 4,
    IR_IN_ANY_ORDER = 8, // an atomic update whose result nothing sees
    IR_ESCAPES = 16,     // its address is kept, so it may be read or written at any later time
    IR_IN_CALLEE = 32,
    IR_IN_PART = 64, // through subscripts that are not constant, or the like
} IrHow;

// How values flow through one variable. Each bit stands for a leaf: a member or element that has no
// parts. Those past the 63rd share a bit, as do the elements of an array that is not small.
typedef struct {
    unsigned how;
    uint64_t exposed;   // may be read before they are assigned
    uint64_t unreached; // are read where nothing can have assigned them
    uint64_t written;   // may be assigned
    uint64_t killed;    // are sure to be
    uint64_t partial;   // may be assigned in part
} IrFlow;

// A selection on the way from a variable to the memory that is accessed.
typedef struct IrStep {
    const struct IrStep *outer;
    const IrExpr *part; // a member, an element, or a reference that is bound elsewhere
    unsigned axes;      // a bit for each subscript that is exact
} IrStep;

// A view, reference or pointer that stands between the source text and the memory.
typedef struct IrName {
    const struct IrName *next; // what it is bound to, unless that is the root
    IrVariable *variable;
} IrName;

// The constructs round a statement, from the innermost out.
typedef struct IrContext {
    const struct IrContext *outer;
    IrStmt *statement;
} IrContext;

typedef struct {
    // The variable that owns the memory, or NULL if that is unknown. A pointer that is a parameter
    // or a launcher's address stands for its target.
    IrVariable *root;
    bool is_indirect;      // the memory lies behind one of its components
    const IrExpr *pointer; // the last that is followed, unless it owns its target
    const IrStep *path;    // from there, or from the root
    const IrName *names;
    IrExpr *place; // as written; NULL if it is reached through an address
    int first_leaf;
    uint64_t leaves;
    IrFlow flow;
    const IrContext *context; // which starts with its own statement
} IrAccess;

typedef void IrAccessVisitor(const IrAccess *access, void *context);

// Visits the accesses of the statement's own expressions, in the order in which they happen. Views
// and references in `declared`, which may be NULL, are seen through.
void ir_visit_accesses(const IrStmt *statement, GHashTable *declared, IrAccessVisitor *visit,
                       void *context);

// What the place is, or the pointer points at.
IrAccess ir_locate(IrExpr *place);
IrAccess ir_locate_target(IrExpr *pointer);
// Visits a read of each thing that the pointer may point into.
void ir_visit_targets(IrExpr *pointer, IrAccessVisitor *visit, void *context);

// Whether accesses whose root it is are to what it points at.
bool ir_stands_for_target(const IrVariable *variable);

// Whether it is a value that threads can have copies of, rather than memory that they share.
bool ir_is_scalar(const IrVariable *variable);
uint64_t ir_all_leaves(const IrType *type);

// ---- Effects and aliasing (effects.c) ----

typedef VEC(const IrAccess *) IrAccessList;

// The accesses to one root, or to all memory behind pointers.
typedef struct {
    IrVariable *root;
    IrAccessList all, writes;
    uint64_t written; // its own leaves
} IrAccessGroup;

typedef struct {
    IrAccessList all;
    VEC(IrAccessGroup *) groups;
    VEC(IrAccessGroup *) exposed; // those whose memory may have other names
    GHashTable *by_root;
    GHashTable *declared;
    unsigned kinds; // IrEffects
    bool has_jumps;
    IrStmtList escapes; // the jumps that lead out of the statements
} IrEffects;

IrEffects *ir_effects(IrStmtList statements);
const IrAccessGroup *ir_accesses_to(const IrEffects *effects, const IrVariable *root);

enum { IR_MOST_STEPS = 8 };

// Lists the first steps of its path, from the root on, and returns how many.
int ir_path_steps(const IrAccess *access, const IrStep **steps);
// Whether two steps after equal paths select in the same way: members, or elements of one view.
bool ir_steps_match(const IrStep *left, const IrStep *right);
// Whether they may be to the same memory, whatever their subscripts.
bool ir_may_alias(const IrAccess *left, const IrAccess *right);
// Whether the statements may change what the access reads.
bool ir_may_change(const IrEffects *effects, const IrAccess *access);
// Whether the expression has one value wherever it stands among the statements. Accepts NULL.
bool ir_is_invariant(const IrEffects *effects, IrExpr *expr);

// ---- Flow (flow.c) ----

typedef struct {
    IrVariable *root; // NULL for unknown memory
    IrFlow own;
    unsigned how_indirect;         // for the memory behind its components
    const IrStmt *first_unreached; // the statement that gave `unreached`
} IrVariableFlow;

struct IrFlows {
    VEC(IrVariableFlow *) all;
    GHashTable *by_root;
};

// Of one pass through the statements, for the variables that are declared outside them.
IrFlows *ir_flows(IrStmtList statements);
// All zero for a variable that they do not touch.
const IrVariableFlow *ir_flow_of(const IrFlows *flows, const IrVariable *root);
// Of a whole function, and lasting; NULL if it has no body, or is being worked out in a recursion.
IrFlows *ir_function_flows(IrFunction *function);

// ---- Liveness (liveness.c) ----

// Sets `live` in the statements of every region, following host code round them.
void ir_find_liveness(IrUnit *unit);
// The same for a kernel or a procedure.
void ir_find_own_liveness(IrFunction *function);
// Whether a scalar that the statement mentions may be read after it.
bool ir_is_live_after(const IrStmt *statement, const IrVariable *variable);

// ---- Reductions (reductions.c) ----

// The update that a write is part of; its `operation` is REDUCE_NONE if it is no reduction's.
IrAccumulation ir_update_at(const IrAccess *write);
// Whether `expr` converts `place` in a way that changes the order of its values.
bool ir_reorders(const IrExpr *expr, const IrExpr *place);
// The one operator by which the accesses to what the group writes all update it, or REDUCE_NONE.
ReductionKind ir_infer_reduction(const IrAccessGroup *group);

// ---- Dependence (dependence.c) ----

// Why two iterations of the loop may meet in the group's memory, or NULL if they cannot. `effects`
// are those of its body.
const char *ir_find_dependence(const IrStmt *loop, const IrEffects *effects,
                               const IrAccessGroup *group, bool atomics_commute);
// Whether every iteration accesses the same elements.
bool ir_has_fixed_subscripts(const IrEffects *effects, const IrAccess *access);
// For messages.
const char *ir_access_text(const IrAccess *access);
// A write to the same elements in every iteration, of values that differ and are read; or NULL.
const IrAccess *ir_find_work_array(const IrEffects *effects, const IrAccessGroup *group);

// Accesses that neighbouring trips of a loop make to neighbouring elements, and to distant ones.
typedef struct {
    int near, far;
} IrLocality;

// Of one access as the index takes a step. Scalars that `effects` assign once are seen through.
IrLocality ir_locality(const IrEffects *effects, const IrAccess *access, const IrVariable *index);
// Whether neighbouring trips of the loop make any access to neighbouring elements.
bool ir_runs_along_columns(const IrStmt *loop);

// ---- Whole loops (sharing.c) ----

typedef struct {
    IrRegionKind kind;
    IrReductionList reductions; // from clauses round the loop
    GHashTable *privates;       // variables from outside that are each iteration's own; or NULL
    bool keeps_races;           // the user gave the grid, and may rely on who runs which iteration
} IrLoopSetting;

// The effects of a loop's iterations, in which its index counts as declared.
IrEffects *ir_loop_effects(const IrStmt *loop);
// The result lasts. Needs liveness.
IrLoopFacts *ir_analyse_loop(const IrStmt *loop, const IrEffects *effects, IrLoopSetting setting);
// The terms on which one thread runs the statements.
IrLoopFacts *ir_analyse_serial(IrStmtList statements);
// NULL if the loop does not assign it.
const IrSharing *ir_sharing_of(const IrLoopFacts *facts, const IrVariable *variable);
const IrClaims *ir_claims(const IrStmt *loop);

// ---- Nests (nests.c) ----

typedef struct {
    IrStmtList levels; // outermost first; none if even that one must run in order
    IrLoopFacts *facts;
    IrEffects *effects;
    const IrStmt *unmapped;   // the next loop inside, if there is one...
    const char *why_unmapped; // ...and why its iterations are not the nest's
    bool is_dependent;        // the reason lies in that loop itself
} IrNest;

// The loop, and as many of those directly inside it as can run at the same time too. `accepts` may
// be NULL, or rule out a level for the sake of its bounds.
IrNest ir_find_nest(IrStmt *loop, IrLoopSetting setting, int most_levels,
                    bool (*accepts)(const IrStmt *loop));
// The statements of one iteration, without the loops or their indices' declarations. They are the
// loops' own, in which each `continue` has become a copy of `end`.
IrStmtList ir_take_iteration(IrStmtList levels, const IrStmt *end);
// Whether the trips of the loops, multiplied, are known to be at most `limit`.
bool ir_has_few_trips(IrStmtList loops, int limit);

#endif
