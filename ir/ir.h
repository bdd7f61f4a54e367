// The kernel IR: typed, structured and close to C. Both front ends lower device code to it, and
// the passes and the CUDA printer see nothing else. Conversions are explicit, so operators mean
// what they mean in C. Arrays are views: a base address and, for each dimension, a lower bound,
// an extent and a stride. Nodes live in the arena; expressions and types may be shared.
#ifndef CUFC_IR_IR_H
#define CUFC_IR_IR_H

#include "base/diagnostics.h"
#include "base/vector.h"
#include "parser/directives/vocabulary.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct IrType IrType;
typedef struct IrVariable IrVariable;
typedef struct IrExpr IrExpr;
typedef struct IrStmt IrStmt;
typedef struct IrFunction IrFunction;
// See ir/region.h.
typedef struct IrClaims IrClaims;
typedef struct IrRegion IrRegion;
typedef struct IrLaunch IrLaunch;
typedef struct IrLaunching IrLaunching; // see ir/launching.h
typedef struct IrMapping IrMapping;     // see ir/mapping.h
// What the passes find out; see ir/facts.h.
typedef struct IrFlows IrFlows;
typedef struct IrPipeline IrPipeline;
typedef struct IrVariableFacts IrVariableFacts;
typedef struct IrFunctionFacts IrFunctionFacts;
typedef struct IrUnitFacts IrUnitFacts;
typedef VEC(IrExpr *) IrExprList;
typedef VEC(IrStmt *) IrStmtList;
typedef VEC(IrVariable *) IrVariableList;
typedef VEC(IrFunction *) IrFunctionList;

// ---- Types ----

typedef enum {
    IR_VOID,
    IR_BOOL,
    IR_INT, // Fortran's logicals too, holding 0 or 1
    IR_UNSIGNED,
    IR_INDEX, // cufc::index: 32 bits, or 64 in a launch that has an array of 2^31 elements
    IR_REAL,
    IR_COMPLEX,     // cufc::complex<part>; `bytes` counts both parts
    IR_POINTER,     // to `element`
    IR_FIXED_ARRAY, // `count` of `element`, as in C
    IR_STRUCT,
    IR_DESCRIPTOR, // cufc::descriptor<element, count>: gfortran's, for an array of rank `count`
    IR_NAMED,      // a type that the device header defines; `name` is its spelling
} IrTypeKind;

typedef struct {
    const char *name;
    const IrType *type;
    int bit_width;     // 0 unless a bit field
    int64_t alignment; // 0 unless raised above the type's own
    bool owns_target;  // an allocatable: nothing else reaches its memory but through a pointer
} IrField;

struct IrType {
    IrTypeKind kind;
    int64_t bytes, alignment;
    const IrType *element;
    int64_t count;
    bool is_volatile; // of a pointer's target
    const char *name; // the user's; the printer makes it unique
    VEC(IrField) fields;
    bool is_union, is_packed;
};

// ---- Variables ----

typedef enum {
    IR_LOCAL,          // declared by IR_DECLARE; an array without `base` is scratch
    IR_PARAMETER,      // of a device procedure; never an array, which travels as its parts
    IR_INPUT,          // filled in by the launcher from `source`; never an array; not declared
    IR_SHARED,         // declared by IR_DECLARE, with constant extents
    IR_SHARED_SIZED,   // arrays that follow one another in the launch's dynamic shared memory
    IR_SHARED_ASSUMED, // an array at the start of the dynamic shared memory
    IR_TABLE,          // read-only, with a constant `initial`; not declared
} IrStorage;

typedef enum { IR_PLACE_AUTO, IR_PLACE_FIXED, IR_PLACE_SHARED, IR_PLACE_POOL } IrPlacement;

// The members of a cufc_argument (runtime/include/cufc/launch.h).
typedef enum {
    IR_PART_VALUE,   // the bytes at `value`
    IR_PART_ADDRESS, // for a pointer, or a variable that is `by_reference`
    IR_PART_LOWER,
    IR_PART_EXTENT,
    IR_PART_STRIDE,
    IR_PART_BOUND, // of a region's loop, from its cufc_config: first, last and step for each
} IrPart;

// Where the launcher finds an input. Inputs with an exporter (module data) may be used by any
// function; the others only by their kernel or region. Unused inputs cost nothing.
typedef struct {
    const char *exporter; // symbol of the cufc_exporter to call, or NULL
    int argument;         // otherwise, the position in the launcher's arguments
    IrPart part;
    int dimension;      // from 0
    bool is_constant;   // the value of constant data, which a graph must keep up to date
    IrExpr *image;      // of a saved local, whose exporter is generated: its initial bytes
    const char *common; // the name of a common block, whose exporter is generated too
    int64_t common_bytes;
} IrSource;

typedef struct {
    IrExpr *lower;
    IrExpr *extent; // the view counts a negative one as zero; NULL for the last of an assumed size
    IrExpr *stride; // in elements; NULL follows on from the previous dimension, or is 1
} IrDimension;

struct IrVariable {
    const char *name; // the user's, or a hint; the printer makes it legal and unique
    Location at;
    IrStorage storage;
    const IrType *type; // of an element, for an array
    bool by_reference;  // an input, a parameter or a local (bound to the lvalue `initial`)
    bool is_volatile;
    int alignment;   // of its own storage; 0 unless raised above its type's
    bool may_alias;  // an address that is, or may be reached through, a pointer or a target
    IrExpr *initial; // of a scalar, or of a table or constant-size local array as an IR_AGGREGATE
    IrSource source;

    // Arrays. Their expressions are evaluated once, at the IR_DECLARE.
    int rank;
    IrDimension *dimensions;
    const char *c_name; // of a view of C's array or pointer, whose subscripts C writes in reverse
    IrExpr *base;       // the address of the first element of existing memory
    bool wide_index;    // 64-bit offsets in every launch, because the launcher cannot see its size
    bool is_open_ended; // subscripts may pass its last extent, as in an old program's `a(0:1)`
    // Scratch is interleaved between threads, so its first stride is not known to be 1: read it
    // with IR_STRIDE. Set this on any array whose elements must be adjacent; a pass carries it
    // back, through views and calls, to the scratch behind.
    bool needs_adjacent;
    IrPlacement placement; // from the scratch directive
    int64_t max_elements;  // likewise; 0 for no bound
    bool is_temporary;     // scratch that the user did not declare
    bool is_movable;       // a launch may put it in shared memory, whatever its size
    bool is_team_share;    // one lane's part of an array that its team shares

    bool is_output; // a parameter whose value on entry means nothing
    bool is_input;  // one that is taken to be only read, where the body cannot be followed

    // In regions.
    ReductionKind reduction; // of a kernel's input
    bool is_private;         // by a clause, or by OpenACC's rule for scalars
    IrVariable *tracker;     // of a kernel's copy that an iteration must assign before it reads it
    bool is_mapped;          // a data clause names it
    bool is_visible;         // other files may read it
    IrVariable *host;        // what stands for it in the outline of its host procedure
    bool is_whole;           // it is all of `host`
    const char *exported_by; // module data that procedures may also reach through this exporter
    bool knows_aliases;      // no other variable that knows its own overlaps it, but for `aliases`
    IrVariableList aliases;

    IrExpr *use; // the node that ir_use() hands out
    IrVariableFacts *facts;
};

// ---- Expressions ----

typedef enum {
    IR_INTEGER_LITERAL, // `integer`; of any integer, boolean or pointer type
    IR_REAL_LITERAL,    // `real`, already rounded to the type
    IR_STRING_LITERAL,  // `text` holds `integer` bytes, not yet escaped
    IR_VARIABLE,        // `variable`; an array appears only as operand 0 of the next five
    IR_ELEMENT,         // operand 0 (an array or a descriptor) at the subscripts that follow
    IR_BASE,            // the address of an array's first element
    IR_LOWER,           // of an array in dimension `integer`, from 0
    IR_EXTENT,
    IR_STRIDE,
    IR_SUBSCRIPT, // operand 0 (a pointer or a fixed array) [operand 1]
    IR_MEMBER,    // field `text` of operand 0
    IR_ADDRESS,   // of a section's start, `integer` has a bit for each axis that is kept fixed
    IR_DEREFERENCE,
    IR_CAST, // to `type`; constructs, where that is complex
    IR_UNARY,
    IR_BINARY,
    IR_ASSIGN,      // `op` is IR_OP_NONE, or makes it compound; its value is the new one
    IR_POST_ASSIGN, // operand 0 += operand 1 (1 or -1); its value is the old one
    IR_CONDITIONAL,
    IR_AGGREGATE, // `type` built from its members or elements in order; the rest are zero
    IR_CALL,      // `function`; a by-reference parameter takes an lvalue
    // The device header's function `text`; ir/analysis/library.c says what it does.
    IR_LIBRARY_CALL,
    IR_THREAD_INDEX, // these four are CUDA C's, from 0, as int, on axis `integer`
    IR_BLOCK_INDEX,
    IR_BLOCK_SIZE,
    IR_GRID_SIZE,
} IrExprKind;

typedef enum {
    IR_OP_NONE,
    IR_OP_NEGATE,
    IR_OP_NOT,
    IR_OP_COMPLEMENT,
    IR_OP_GROUP, // parentheses that the user wrote
    IR_OP_ADD,
    IR_OP_SUBTRACT,
    IR_OP_MULTIPLY,
    IR_OP_DIVIDE,
    IR_OP_REMAINDER,
    IR_OP_MIN, // of integers or reals; with a NaN operand, the other one
    IR_OP_MAX,
    IR_OP_SHIFT_LEFT,
    IR_OP_SHIFT_RIGHT,
    IR_OP_BIT_AND,
    IR_OP_BIT_OR,
    IR_OP_BIT_XOR,
    IR_OP_EQUAL,
    IR_OP_NOT_EQUAL,
    IR_OP_LESS,
    IR_OP_LESS_EQUAL,
    IR_OP_GREATER,
    IR_OP_GREATER_EQUAL,
    IR_OP_AND, // the logical operators take any integer as a truth value
    IR_OP_OR,
    IR_OP_EQV,
    IR_OP_NEQV,
    IR_OP_COMMA,
} IrOperator;

struct IrExpr {
    IrExprKind kind;
    IrOperator op;
    const IrType *type;
    IrExprList operands;
    const char *text;
    union {
        int64_t integer;
        double real;
    };
    union {
        IrVariable *variable;
        IrFunction *function;
    };
};

// ---- Statements ----

typedef enum {
    IR_BLOCK,    // `body`, which is a scope, like every `body` and `otherwise`
    IR_DECLARE,  // `variable`; no jump may pass one that has `initial` or is an array
    IR_EVALUATE, // `value`
    IR_IF,       // `value`, `body`, `otherwise`
    // A counted loop as in Fortran: `first`, `last` and `step` are evaluated once, the body does
    // not assign `variable`, and `variable` is left one step past the last iteration.
    IR_DO,
    IR_WHILE,    // for (; `value`; `step`) `body`; either may be NULL
    IR_DO_WHILE, // do `body` while (`value`)
    IR_SWITCH,   // `value`; `body` holds IR_CASE labels
    IR_CASE,     // `value`, or NULL for the default
    IR_BREAK,
    IR_CONTINUE,
    IR_LABEL,  // `text`, unique in the function and made of letters, digits and underscores
    IR_GOTO,   // `text`
    IR_RETURN, // `value` or NULL; in a directive loop, ends the iteration
    IR_STOP,   // fails the launch with the message `text`, followed by the integer `value` if any
    // In a region: `body` runs on the device. In a launch plan: the call `value` starts a kernel,
    // with the cufc_config `first`.
    IR_LAUNCH,
} IrStmtKind;

// Which of an item's lanes run a statement; see passes/lanes/lanes.h.
typedef enum {
    IR_EACH_LANE,  // that reaches it
    IR_FIRST_LANE, // a block, whose `results` the other lanes then get
    IR_DIVIDED,    // a counted loop, whose trips they divide
} IrLanes;

// The library call at which they wait for one another.
#define IR_LANES_BARRIER "cufc::item::barrier"

struct IrStmt {
    IrStmtKind kind;
    Location at;
    IrVariable *variable;
    IrExpr *value, *first, *last, *step;
    IrStmtList body, otherwise;
    const char *text;
    int unroll;       // of a loop, from a directive: a factor, -1 for all, 0 for no request
    IrClaims *claims; // of a counted loop, or NULL

    // Found by the passes.
    IrLaunch *launch;
    IrLanes lanes;
    IrVariableList results;
    IrVariableList live;     // the scalars that it mentions, and that may be read after it
    bool is_bare;            // a declaration whose initial value a launch assigns
    bool is_simd;            // a loop over threads, whose trips may run as the lanes of a vector
    bool in_lockstep;        // an `if` that picks a thread to set a shared scalar
    bool diverges;           // a branch or a loop with a warp operation that may have no mask
    bool iteration_diverges; // such a loop, in which some lanes may skip part of an iteration
    bool unrolls_in_lanes;   // a loop over their arrays, in a part that the first runs once
    int unrolls_up_to;    // a loop to unroll in a kernel compiled for bounds no greater than this
    bool has_fixed_trips; // a loop with a `held_store` whose bounds depend on no other
    IrExpr *held_store;   // the assignment that ends its body, and can wait for later trips
    IrPipeline *pipeline;
    uint64_t indexed_scratch; // the arrays whose subscripts depend on this loop
    IrExprList prefetches;    // the elements that this loop should fetch some trips ahead
    bool computes_long;       // between its loads, so that it prefetches on a full card too
};

// ---- Functions ----

typedef enum {
    IR_KERNEL,
    IR_LOOP,           // split off a region; `body` is one iteration, `parameters` its inputs
    IR_PROCEDURE,      // compiled into each file that calls it
    IR_EXTERNAL,       // only declared, under `symbol`; needs relocatable device code
    IR_FOREIGN_KERNEL, // a CUDA C kernel `symbol`; `parameters` lists its inputs in order
    IR_REGION,         // see ir/region.h
    IR_HOST,           // the outline of a host procedure: only what it reads and assigns
} IrFunctionKind;

// The host evaluates the bounds of a mapped loop and hands them over in the cufc_config.
typedef struct {
    IrVariable *variable;  // a local that is not declared in the body
    int64_t constant_step; // 0 where it is known only at run time
} IrMappedLoop;

// A kernel's twin, for launches in which each written address has its allocation to itself.
typedef struct {
    IrFunction *kernel;
    IrVariableList addresses; // the inputs to compare, of which the first `written` are written
    int written;
} IrVersion;

struct IrFunction {
    IrFunctionKind kind;
    const char *name; // the user's, as profilers should show it
    Location at;
    // The extern "C" name that other files may link to. A procedure that has one gets a
    // relocatable definition too; a kernel gets a CUDA C entry that takes `parameters` (inputs).
    const char *symbol;
    bool is_weak;          // another file's definition of `symbol` takes its place
    const char *gpu_alias; // a second such name, which on the host belongs to the host's version
    // One by which C's device code calls it. On the CPU, an external function is called by that if
    // some file defines it, since `symbol` is then the host's version.
    const char *c_alias;
    // Of a kernel or a region: the cufc_launcher to define. A kernel gets `LAUNCHER_handle` too.
    const char *launcher;
    const IrType *result;
    IrVariableList parameters;
    IrStmtList body;

    IrRegion *region;         // of a region, and of the loops split off it
    VEC(IrMappedLoop) mapped; // innermost first
    bool explicit_grid;       // the directive gives a grid extent, or asks for serial execution
    IrStmtList prologue;      // of a loop: runs once in each thread, and declares its array views
    bool allows_teams;
    IrMapping *mapping;    // see ir_mapping_of()
    bool has_vector_loops; // an OpenACC routine that a team may enter
    bool has_gang_loops;   // one that all gangs may

    bool runs_block;   // a kernel for the CPU whose body is the work of a whole block
    bool may_regroup;  // its threads owe one another nothing, so blocks may be formed afresh
    bool allows_lanes; // several threads may share each item
    IrVersion *apart;  // or NULL
    bool is_cooperative;
    int max_threads, min_blocks; // launch_bounds; 0 where absent
    int cluster[3];              // 0 where absent

    StringList removals; // what became of its long arrays, as lines for CUFC_TRACE
    IrFunctionFacts *facts;
    IrFlows *flows; // see ir_function_flows()
    bool has_sought_flows;
};

// One source file's device code. Procedures are found through calls, so only kernels, regions and
// procedures with a `symbol` need be listed.
typedef struct {
    const char *source_name;
    IrFunctionList functions;
    IrFunctionList host_outlines; // of the procedures round the regions, and of those they call
    IrFunctionList plans;         // the regions, once their kernels are among `functions`
    IrPlacement placement;        // of scratch that has no directive
    bool keeps_arrays;            // --keep-arrays: they are placed, but not transformed
    const char *forced;           // see ir_forced()
    IrUnitFacts *facts;
    IrLaunching *launching; // NULL without regions
    bool is_for_cpu;
    bool forces_pipelines; // for tests: wherever they are found, on the CPU back end too
    bool forces_lanes;     // for tests: wherever they are allowed, on the CPU back end too
    bool maps_as_gpu;      // for tests: the CPU back end gives loops the threads that a GPU would
    bool is_checked;       // --check: passes keep the memory accesses that the user wrote
    bool is_from_c;        // and so has C's rules for complex infinities
} IrUnit;

#endif
