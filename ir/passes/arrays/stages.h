// A list of statements, as the fusion of sweeps sees it. A *sweep* is a counted loop along the
// levels of some arrays. A *stage* is a sweep or any other statement; one that uses a single level,
// as `flux(0) = 0` does, counts as a sweep of one trip. A *group* is the stages that become one
// loop. Everything here is working data, but for the statements.
#ifndef CUFC_IR_PASSES_ARRAYS_STAGES_H
#define CUFC_IR_PASSES_ARRAYS_STAGES_H

#include "ir/passes/arrays/arrays.h"

enum { IR_LONGEST_LAG = 8 };

#define NEW_PASSING(Type, count) ((Type *)arena_alloc_passing(sizeof(Type) * (size_t)((count) + 1)))

// ---- Stages (stages.c) ----

typedef struct {
    IrStmt *statement; // a sweep's index is the list's `level`, and its step 1 or -1
    IrExpr *condition; // a scalar without which it does not run, or NULL
    IrSpan span;       // its lowest and highest level; NULL if it has none
    bool is_sweep;
} IrStage;

typedef struct {
    const IrTrial *trial;
    IrVariable *level;
    IrKnowledge known;
    IrVariableList scalars; // to be declared before all stages
    IrVariableList arrays;  // the long plain ones that the list declares
    bool sweeps_last_axis;  // of those that have several long ones; else the first
    VEC(IrStage) all;
} IrStages;

// Of a copy of the statements, which have liveness and no labels.
IrStages ir_read_stages(const IrTrial *trial, IrStmtList list, bool sweeps_last_axis);
IrStages ir_copy_stages(const IrStages *stages);
// Those from `first` to `last`, each under its condition.
IrStmtList ir_stage_statements(const IrStages *stages, int first, int last);
// -1 unless it is one of the list's `arrays`.
int ir_swept_axis(const IrStages *stages, const IrVariable *array);
// With `n` for each `max(n, 0)`: a guide to choices, on which no result may depend.
IrExpr *ir_usual_value(IrExpr *level);
// Whether the level is constant or close to an end of an array, and so sane on every path.
bool ir_is_near_end(const IrStages *stages, IrExpr *level);
// Sets the span of a stage that is no sweep.
void ir_find_level(const IrStages *stages, IrStage *stage);
// The test of whether the level lies in the span, without the parts that are known.
IrExpr *ir_is_within(const IrKnowledge *known, IrExpr *level, IrSpan span);
// Whether nothing may move past statements with these effects: they wait, print, stop or jump.
bool ir_is_immovable(IrStmtList list, const IrEffects *effects);
// Whether a trip of the loop may use what another assigns.
bool ir_carries_values(const IrTrial *trial, IrStmt *loop);

// ---- Streams and dependences (streams.c) ----

// The elements of a local array, or those of other memory that a sweep passes along.
typedef struct {
    IrVariable *array; // NULL for other memory
    IrSweptAccess sample;
    VEC(int) stages;             // that use it, in order
    const IrStmt *irregular_use; // a statement whose element is at no fixed distance from its level
    bool is_written;
} IrStream;

typedef struct {
    const IrAccess *access;
    IrStream *stream; // or NULL
    IrExpr *element;
    int64_t offset; // from the stage's level
} IrStreamUse;

typedef struct {
    VEC(IrStreamUse) uses; // of what is declared outside it, each once
    int direction;         // 1 or -1 if its trips must run that way, else 0
    bool is_immovable, has_loops;
    bool is_quadratic; // an inner loop is about as long as the sweep
} IrStageFacts;

enum { IR_NO_LAG = INT32_MAX };

// Between a stage and a later one.
typedef struct {
    bool exists;
    // In one loop that goes up [0] or down [1], the later one must run this many trips behind.
    int lag[2];
    const IrAccess *overlap[2]; // accesses under different names that are to blame, or NULL
} IrDependence;

typedef struct {
    IrStages stages;
    IrKnowledge known;
    IrStageFacts *facts;
    IrDependence *dependences; // a row for each earlier stage
    VEC(IrStream *) streams;
} IrStageGraph;

IrStageGraph ir_link_stages(IrStages stages);
// Adds that the elements which a stage of one level is sure to use exist.
void ir_assume_elements_exist(const IrStageGraph *graph, int stage, IrKnowledge *known);

// ---- Groups (groups.c) ----

typedef struct {
    IrStageGraph graph;
    int *group;     // of each stage: its first member
    int *direction; // of each stage's group
    int *lag;       // the trips by which a stage runs behind its group's index
    double cost;    // the elements that a level moves, or their equivalent
} IrGrouping;

// Fuses so as to keep the least in memory; without `fuses`, each stage is a group.
IrGrouping ir_group_stages(IrStages stages, bool fuses);
// The groups, in an order that keeps all dependences; -1 follows the last.
int *ir_order_groups(const IrGrouping *grouping);
// The lowest and highest offset from a group's index at which it uses a stream. False if it does
// not.
bool ir_find_window(const IrGrouping *grouping, const IrStream *stream, int group, int64_t ends[2]);
// Whether it is a local array that sliding scalars can replace.
bool ir_is_contracted(const IrGrouping *grouping, const IrStream *stream);
// For an array that is not.
const char *ir_why_kept(const IrGrouping *grouping, const IrStream *stream);

// ---- Changes ----

// Computes the array's elements where they are read; with `only_ends`, those at fixed subscripts.
// Returns the operations that this adds to a level, or -1 if nothing changed (recompute.c).
int ir_recompute(IrStages *stages, IrVariable *array, bool only_ends);
// Drops assignments to the list's variables that nothing reads (dead_stores.c).
void ir_drop_dead_assignments(IrStages *stages);
// Whether it can be dropped or repeated (dead_stores.c).
bool ir_is_pure(IrExpr *expr);
// The variable that the statement declares or assigns, in whole or an element (dead_stores.c).
IrVariable *ir_assigned_by(const IrStmt *statement);
// A real value as memory would hold it, so that no product is fused with a later sum (fused.c).
IrExpr *ir_rounded(IrExpr *value);

// Appends the loop, or the one statement, of a group. Adds to `merged` the name of other memory
// that several sweeps had stored, and that is now stored once (fused.c).
void ir_append_group(IrStmtList *out, const IrGrouping *grouping, int group, IrExprList *merged);
// Moves arrays into the room of others that are no longer needed. Returns a table from each guest
// to its host (share.c).
GHashTable *ir_share_room(const IrGrouping *grouping, const int *order, IrStmtList *list);

#endif
