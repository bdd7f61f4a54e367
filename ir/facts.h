// What the passes find out about a unit, for one another and for the printer.
#ifndef CUFC_IR_FACTS_H
#define CUFC_IR_FACTS_H

#include "ir/passes/passes.h"
#include "ir/region.h"

// What may happen to a piece of memory.
typedef enum {
    IR_MARK_WRITTEN = 1,
    IR_MARK_ADJACENT = 2,   // something relies on its elements being adjacent
    IR_MARK_PASSED_ON = 4,  // a procedure or another view indexes it
    IR_MARK_ESCAPES = 8,    // its address goes where the passes cannot follow
    IR_MARK_LENT = 16,      // its address goes to a procedure that `is_in_recursion`
    IR_MARK_ADDRESSED = 32, // a function of the device header takes its address
} IrMark;

typedef struct {
    unsigned own;    // the variable itself, what it refers to, or an array's elements
    unsigned target; // what a pointer points at
} IrMarks;

typedef enum {
    IR_EFFECT_BARRIER = 1,
    IR_EFFECT_WARP = 2,
    IR_EFFECT_FENCE = 4,
    IR_EFFECT_ATOMIC = 8,
    IR_EFFECT_LOCK = 16, // an atomic that a thread may spin on
    IR_EFFECT_GRID = 32,
    IR_EFFECT_CLUSTER = 64,
    IR_EFFECT_VOLATILE = 128,
    IR_EFFECT_RECURSION = 256,
    IR_EFFECT_EXTERNAL = 512,
    IR_EFFECT_WIDE_ACTUAL = 1024, // hands on an array whose size the launcher cannot see
    IR_EFFECT_HEAP = 2048,
    IR_EFFECT_OUTPUT = 4096, // prints, draws random numbers, or reads a clock
} IrEffect;

// What the device header's functions do whose names start with `prefix`.
typedef struct {
    const char *prefix;
    unsigned effects;
    // A letter for each pointer among the operands, the last of which stands for the rest: (r)ead,
    // (w)ritten, (f)illed as a sequence, (u)pdated, (a)tomically, (c)ommuting, or (e)scaping.
    const char *pointers;
} IrLibraryRow;

// An array whose memory is chosen at launch.
typedef struct IrScratch IrScratch;
typedef VEC(IrScratch *) IrScratchList;
struct IrScratch {
    IrVariable *array;
    int number;
    IrPlacement placement;
    int64_t compiled_bound; // the elements of a local array in the general kernel, or 0
    bool is_recursive, is_unconditional, is_unrollable, is_busy;
    bool is_splittable;      // nothing relies on its elements lying in one memory
    bool is_unforeseen;      // its size may be known only inside the kernel
    IrScratchList enclosing; // the arrays that may be live where it is declared
};

typedef struct {
    IrExpr *element, *guard; // the loop reads it in the trips in which the guard holds...
    const IrStmt *inner;     // ...for each trip of this short loop, unless that is NULL
    bool is_scratch;
} IrEarlyLoad;

typedef VEC(IrEarlyLoad) IrEarlyLoadList;

// What a loop can load some trips early.
struct IrPipeline {
    IrEarlyLoadList loads;
    int bytes;      // for each trip
    int most_trips; // that are worth unrolling
    bool is_alone;  // the first lane runs the loop while the others wait
};

// The bits of `surveyed` and `sizes_scratch`: a scalar's value, or the IR_LOWER, IR_EXTENT or
// IR_STRIDE of one dimension.
#define IR_SURVEY_VALUE UINT64_C(1)
#define IR_SURVEY_BOUND(kind, dimension) (UINT64_C(1) << (16 * ((kind)-IR_LOWER) + (dimension)))

struct IrVariableFacts {
    const IrVariable *owner; // its copies share them until the usage is found again
    IrMarks marks;
    int assignments;     // statements that assign it by name, counting its `initial`
    bool changed_unseen; // it may also be written through its address
    bool is_redirected;  // a pointer that may be made to point at another object
    bool is_lent;        // it must stay in place while its frame is set aside
    IrScratch *scratch;

    uint64_t surveyed;      // the parts that the launcher bounds before a launch
    uint64_t sizes_scratch; // those that a scratch extent depends on
    int key;                // its number, where a kernel may be compiled for its value; else -1

    // Sets of scratch arrays, by ir_scratch_bit.
    uint64_t reaches;     // whose memory it views or points into
    uint64_t indexes;     // whose subscripts depend on it
    IrStmt *current_loop; // while a pass is inside the IR_DO over it
};

typedef struct {
    IrVariable *variable;
    IrMarks marks; // by the function and its callees
    bool is_direct, used_by_callee;
    bool is_live; // the host may read it after the region
    bool is_read; // what it points at; found only under --check
} IrInputUse;

typedef struct {
    int number;
    const IrVariable *input; // NULL for an axis of the block size
    uint64_t loops;          // a bit for each inner loop that it bounds
    bool only_bounds_loops;
} IrKey;

struct IrFunctionFacts {
    const IrFunction *owner; // likewise
    IrStmtList statements;   // every one, in order
    IrExprList expressions;
    IrVariableList variables; // that it declares or names
    IrFunctionList reachable; // through calls, at any depth
    bool is_recursive;
    bool is_in_recursion;             // its frame may lie between two of a recursion's
    int64_t frame_bytes, stack_bytes; // of a procedure's variables; of one call of each it reaches

    // These include the callees'.
    unsigned effects;
    VEC(IrInputUse) inputs;
    GHashTable *input_positions; // from 1
    IrScratchList scratch;       // enclosing arrays first
    VEC(IrKey) keys;

    bool result_surveyed, result_sizes_scratch;
    IrFunction *survey; // NULL if it needs none
    bool is_survey;     // then its inputs are those of the launch's arguments, on the host

    // Of a directive loop.
    IrReductionList reductions;
};

struct IrUnitFacts {
    IrFunctionList functions; // all that are reachable, callees first
    IrScratchList scratch;
    int key_count;
    int block_size_keys[3]; // -1 where no extent depends on that axis
};

// ---- Walking (walk.c) ----

// The expressions that belong to the statement itself, a declared variable's included. The list is
// working data: do not keep it.
IrExprList ir_own_expressions(const IrStmt *statement);
// Appends `expr` and all below it, parents first.
void ir_flatten_expression(IrExpr *expr, IrExprList *all);
// Appends the statements and all below them, in order.
void ir_flatten_statements(IrStmtList list, IrStmtList *all);
// Every expression in the statement's own expressions, likewise.
IrExprList ir_all_own_expressions(const IrStmt *statement);
// Likewise for several statements, as a list that lasts.
IrExprList ir_all_expressions(IrStmtList statements);
// Every expression in the statements, at any depth. The list is working data.
IrExprList ir_expressions_within(IrStmtList list);
// Whether a jump may land on one of the statements themselves.
bool ir_has_labels(IrStmtList list);
// The statements, with those of their blocks in place of the blocks.
IrStmtList ir_without_blocks(IrStmtList list);
// Whether a statement of this kind is among them, at any depth.
bool ir_contains(IrStmtList list, IrStmtKind kind);
bool ir_is_loop(const IrStmt *statement);
// -1 unless it is a counted loop with constant bounds.
int64_t ir_constant_trips(const IrStmt *loop);
// The counted loop that the statements come to, apart from declarations; or NULL.
IrStmt *ir_only_loop(IrStmtList list);
// Whether it names memory.
bool ir_is_place(const IrExpr *expr);
bool ir_is_launched(const IrFunction *function);
IrExpr *ir_operand(const IrExpr *expr, int position);
// The variable that `expr` is, or NULL.
IrVariable *ir_plain_variable(const IrExpr *expr);
// The scalar variable that a place is, or is a member of; else NULL.
IrVariable *ir_enclosing_scalar(const IrExpr *place);
int ir_count_uses(const IrExpr *expr, const IrVariable *variable);
// Whether the statement, or one within it, uses the variable. Declaring it is no use.
bool ir_mentions(const IrStmt *statement, const IrVariable *variable);
// The scalar that a plain assignment or a declaration gives a value, which it stores; or NULL.
IrVariable *ir_assigned_scalar(const IrStmt *statement, IrExpr **value);
// Whether it holds no assignment or call, and so may be dropped or repeated.
bool ir_only_reads(const IrExpr *expr);
bool ir_same_expression(const IrExpr *left, const IrExpr *right);
// The expression declared for an IR_LOWER, IR_EXTENT or IR_STRIDE; it may be NULL.
const IrExpr *ir_declared_bound(const IrVariable *array, IrExprKind kind, int dimension);
// The extent that subscripts stay within. NULL for an assumed size, which old programs write as 1.
IrExpr *ir_reachable_extent(const IrVariable *array, int dimension);
// Whether a view's bounds and offsets have 64 bits in every launch.
bool ir_has_wide_bounds(const IrVariable *array);
// The number of elements, or -1 where an extent is not constant.
int64_t ir_constant_size(const IrVariable *array);
// These two need no facts. The listed functions, then those that they call.
IrFunctionList ir_all_functions(const IrUnit *unit);
// What a function names without declaring: parameters, inputs, tables and mapped variables.
IrVariableList ir_given_variables(const IrFunction *function);

// ---- Between passes (dump.c, verify.c) ----

const char *ir_dump(const IrUnit *unit);
// For messages.
const char *ir_expression_text(const IrExpr *expr);
// Reports each breach of the rules of ir.h as an internal error of `pass`.
void ir_verify(const IrUnit *unit, const char *pass);

// ---- The device header (library.c) ----

const IrLibraryRow *ir_library_row(const char *function);
// Whether a launch plan can call it too.
bool ir_runs_on_host(const char *function);
// Whether it takes about one instruction. Accepts NULL.
bool ir_is_quick_function(const char *function);

// ---- The passes, in order; those on regions are in passes/regions/regions.h ----

// Functions, effects, inputs and marks; any earlier facts are dropped (usage.c).
void ir_find_usage(IrUnit *unit);
// For a procedure whose callees have theirs, or are external: all but marks and `reachable`.
void ir_find_own_usage(IrFunction *function);
// The IrEffects of one node, without those of a callee's body.
unsigned ir_own_effects(const IrExpr *expr);
IrInputUse *ir_input_use(const IrFunction *function, const IrVariable *input);
// Whether `function` may promise that nothing else reaches the memory behind an input.
bool ir_is_unaliased(const IrFunction *function, const IrInputUse *use, const IrUnit *unit);

// As in messages, and after `cufc::reduce_` in the device header.
const char *ir_reduction_name(ReductionKind operation);

// Whether a local array needs nothing of the launch, being of a small constant size (scratch.c).
bool ir_is_plain_local(const IrVariable *array);
// Lists the scratch arrays and how they nest (scratch.c).
void ir_find_scratch(IrUnit *unit);
// Arrays whose numbers are 63 apart share a bit, which only makes unrolling less exact.
uint64_t ir_scratch_bit(const IrScratch *scratch);

// Finds what extents depend on, and makes keys of the inputs among it (survey/slice.c).
void ir_find_keys(IrUnit *unit);
// Finds the loops to unroll so that scratch can live in registers (unrolling.c).
void ir_find_unrolling(IrUnit *unit);
// Finds the arrays that inner loops work over many times (reuse.c).
void ir_find_reuse(IrUnit *unit);
// Builds the surveys, with which launchers bound the sizes of arrays (ir/survey).
void ir_build_surveys(IrUnit *unit);
void ir_find_lent_variables(IrUnit *unit); // recursion.c
void ir_check_limits(IrFunction *function);
// Finds the elements that counted loops should fetch some trips ahead (prefetch.c).
void ir_find_prefetches(IrFunction *function);
// Finds the elements that they can load into registers early (pipeline.c).
void ir_find_pipelines(IrFunction *function);
// Keeps the warps of a block together in very long loops (pace.c).
void ir_pace_warps(IrUnit *unit);
// Finds where the CPU back end must keep a warp's threads together (lockstep.c).
void ir_find_lockstep(IrFunction *function);
// For the CPU, splits kernels at their barriers into loops over threads (cpu/thread_loops.c).
void ir_form_thread_loops(IrUnit *unit);
// Before that, brings the barriers of their procedures into them.
void ir_inline_barriers(IrUnit *unit);

// Under --check, makes device code report its accesses (cpu/watch.c).
void ir_watch_accesses(IrUnit *unit);

#endif
