// Regions: what a directive hands to the device, lowered whole before any kernel is chosen.
//
// A region is an IR_REGION function. Its inputs are the host's variables, and its loops carry what
// the source claims about them. The passes turn it into kernels and a launch plan: the same
// function, in which only host statements and launches remain.
#ifndef CUFC_IR_REGION_H
#define CUFC_IR_REGION_H

#include "ir/ir.h"

// ---- From the front ends ----

typedef enum {
    IR_ORDER_UNKNOWN,
    IR_ORDER_INDEPENDENT,
    IR_ORDER_ELEMENTWISE, // an array statement's: no trip's own stores reach another trip
    IR_ORDER_SEQUENTIAL,
} IrOrder;

typedef struct {
    IrVariable *variable;
    ReductionKind operation;
} IrReductionUse;

typedef VEC(IrReductionUse) IrReductionList;

// Who runs a construct: OpenACC's gangs, which are OpenMP's teams, or the threads of one.
typedef enum { IR_NO_LEVEL, IR_GANGS, IR_THREADS } IrLevel;

// How many there are, for a program that asks and does not say.
enum { IR_DEFAULT_GANGS = 1024, IR_DEFAULT_THREADS = 128 };

// What the threads of an OpenMP team do about a block.
typedef enum {
    IR_EACH_THREAD,
    IR_BARRIER,      // which is empty
    IR_FIRST_THREAD, // `single`, `masked`, `sections` and `workshare`
    IR_IN_TURN,      // `critical` and `ordered`
} IrTeamwork;

struct IrClaims {
    IrOrder order;
    bool has_directive, asks_worker, asks_vector;
    bool is_collapsed; // with the loop round it, whose directive's private variables are its own
    IrReductionList reductions;
    // If the nest is a matmul: the first element and two strides of its result and of each factor,
    // and then the numbers of rows, columns and terms.
    IrExprList product;
    bool reduces_array; // it counts from 1 over an axis, for an intrinsic such as sum

    // Until the pass `gangs`.
    bool asks_gang, asks_thread; // `gang` or `distribute`; OpenMP's `do`
    IrExpr *chunks[2];           // of its schedules for gangs and for threads, or NULL
    // Of a block from ir_append_executors().
    IrLevel executors;
    IrExpr *count;     // or NULL
    bool synchronises; // they wait for one another or differ in what they do
    // Of a block from ir_append_teamwork().
    IrTeamwork teamwork;
};

// Appends the block of an OpenMP `teams` or `parallel` construct, and returns its body, in which
// the construct's private variables are to be declared. Its executors answer the library calls
// cufc_omp_get_team_num, _num_teams, _thread_num, _num_threads and _thread_limit.
IrStmtList *ir_append_executors(IrStmtList *list, Location at, IrLevel level, IrExpr *count);
// Likewise a block for the threads of the nearest `parallel`.
IrStmtList *ir_append_teamwork(IrStmtList *list, Location at, IrTeamwork teamwork);

// The kinds differ in what becomes of a loop that carries a value in a scalar.
typedef enum {
    IR_REGION_LOOP,       // `!$cuf` and C: an error
    IR_REGION_CONCURRENT, // do concurrent: the region is given back to the host
    IR_REGION_KERNELS,    // the loop runs in order
    IR_REGION_PARALLEL,   // likewise, but one that only may carry is private, with no check
    IR_REGION_SERIAL,     // every loop runs in order
} IrRegionKind;

// What host code must do about one thing that the region names.
typedef struct {
    int position;      // among the cufc_arguments that it passes; -1 if it need not be passed
    bool is_needed;    // a front end may insist
    bool is_written;   // and the change outlasts the region
    bool is_on_device; // a kernel takes it
    bool is_private;   // the region works on a copy of the host's own value
    bool may_go_stale; // a scalar that travels by value may be part of an array that is written
    VEC(int) arrays;   // of a scalar that travels by value: the arguments that it must lie outside
} IrArgument;

struct IrRegion {
    IrRegionKind kind;
    const char *procedure; // that holds it, after which its kernels are named
    int most_levels;       // to map; 0 for any number
    bool gives_grid;       // the directive gives a grid extent
    bool gives_axes;       // it gives extents axis by axis, so they suit only `most_levels`
    bool gives_block;
    bool is_implicit;    // a host statement on device arrays, which the host may take back
    bool is_alternative; // it stands in for a copy or another version, which -Minfo reports instead
    bool needs_device;   // such a statement calls a procedure that the host lacks
    bool is_openmp;      // so its private scalars leave no results, and it has its own executors
    IrExpr *gang_count, *thread_limit; // from OpenACC's num_gangs, and OpenMP's clause; or NULL
    int64_t vector_length;             // a hint, or 0
    IrReductionList reductions;        // of all its loops
    VEC(IrArgument) arguments;         // by IrSource.argument

    // Found by the passes.
    int passed_count;
    bool stays_on_host;
    bool routines_only_read; // it calls some, and none of them changes module data
};

// ---- From the passes ----

typedef enum {
    IR_ROLE_PRIVATE,
    IR_ROLE_REDUCED,
    IR_ROLE_SHARED, // one location that all threads reach
} IrRole;

// What becomes of a scalar from outside that a loop assigns.
typedef struct {
    IrVariable *variable;
    IrRole role;
    ReductionKind operation;
    bool restarts; // a reduction whose updates do not combine: each iteration starts afresh
    // Of a private one.
    bool needs_value;      // each iteration starts with the one from before the loop
    bool is_result;        // afterwards it has what the serial loop would leave
    bool is_always_set;    // by every iteration
    bool is_checked;       // an iteration that needs another's value stops the program
    bool is_set_in_unison; // by all iterations or by none
    uint64_t leaves;       // that are assigned
} IrSharing;

// The type that notes which leaves of a checked scalar an iteration has `assigned`, and which it
// has `missed` by reading them first.
#define IR_TRACKER "cufc::tracker"

// A statement that reduces into memory, which threads must do atomically.
typedef struct {
    IrStmt *statement;
    IrExpr *place;
    ReductionKind operation;
} IrAccumulation;

typedef struct {
    Location at;
    const char *text;
} IrFault;

// Whether a loop's iterations may run at the same time, and on what terms.
typedef struct {
    const char *obstacle; // NULL if they may
    VEC(IrFault) faults;  // the obstacles that are scalars
    const IrStmt *exit;   // a jump out of the loop
    IrFault misuse;       // of a reduction clause, which is no obstacle
    VEC(IrSharing) scalars;
    GHashTable *by_variable; // positions in `scalars`, from 1
    VEC(IrAccumulation) accumulations;
} IrLoopFacts;

// An IR_LAUNCH whose kernel has yet to be split off.
struct IrLaunch {
    IrStmtList levels; // the loops that become threads, outermost first; none for one thread
    IrLoopFacts *facts;
    bool is_interchanged;
};

#endif
