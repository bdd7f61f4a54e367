// The words of every directive language, as enumerations.
#ifndef CUFC_PARSER_DIRECTIVES_VOCABULARY_H
#define CUFC_PARSER_DIRECTIVES_VOCABULARY_H

typedef enum { SENTINEL_CUF, SENTINEL_ACC, SENTINEL_OMP } Sentinel;

// What a directive does. These are bits, since `parallel loop` is two directives at once. Those of
// OpenMP have the roles of their counterparts in OpenACC.
typedef enum {
    ACC_PARALLEL = 1 << 0,
    ACC_KERNELS = 1 << 1, // also the old `region`
    ACC_SERIAL = 1 << 2,
    ACC_LOOP = 1 << 3,
    ACC_DATA = 1 << 4,
    ACC_ENTER = 1 << 5,
    ACC_EXIT = 1 << 6,
    ACC_DECLARE = 1 << 7,
    ACC_UPDATE = 1 << 8,
    ACC_HOST_DATA = 1 << 9,
    ACC_ROUTINE = 1 << 10,
    ACC_ATOMIC = 1 << 11,
    ACC_READ = 1 << 12,    // with ACC_ATOMIC
    ACC_CAPTURE = 1 << 13, // likewise
    ACC_WAIT = 1 << 14,
    ACC_CACHE = 1 << 15,
    ACC_SET = 1 << 16,
    ACC_INIT = 1 << 17,
    ACC_SHUTDOWN = 1 << 18,
    ACC_END = 1 << 19, // alone, in the directive that ends another
    CUF_LOOP = 1 << 20,
    CONCURRENT_LOOP = 1 << 21, // whose locality is written as clauses are
    OMP_BLOCK = 1 << 22,       // teams, parallel, single and the like: see the leaves
    OMP_BARRIER = 1 << 23,     // also flush, taskwait and taskyield
    OMP_REQUIRES = 1 << 24,
    CUF_SCRATCH = 1 << 25,
    CUF_DEVICE = 1 << 26,
    OMP_MAPPER = 1 << 27, // in C
    ACC_COMPUTE = ACC_PARALLEL | ACC_KERNELS | ACC_SERIAL,
    ACC_MOVING_OR_WAITING = ACC_DATA | ACC_ENTER | ACC_EXIT | ACC_UPDATE | ACC_WAIT,
} DirectiveRole;

// The parts of an OpenMP directive's name, as bits.
typedef enum {
    LEAF_TARGET = 1 << 0, // the compute construct
    LEAF_TEAMS = 1 << 1,
    LEAF_DISTRIBUTE = 1 << 2,
    LEAF_PARALLEL = 1 << 3,
    LEAF_MASKED = 1 << 4, // also master
    LEAF_TASKLOOP = 1 << 5,
    LEAF_FOR = 1 << 6, // Fortran's do
    LEAF_LOOP = 1 << 7,
    LEAF_SECTIONS = 1 << 8,
    LEAF_WORKSHARE = 1 << 9,
    LEAF_SIMD = 1 << 10,
    LEAF_SINGLE = 1 << 11, // also scope
    LEAF_SECTION = 1 << 12,
    LEAF_TASK = 1 << 13,
    LEAF_CRITICAL = 1 << 14,
    LEAF_ATOMIC = 1 << 15,
    LEAF_BARRIER = 1 << 16,
    LEAF_DATA = 1 << 17,
    LEAF_ENTER = 1 << 18,
    LEAF_EXIT = 1 << 19,
    LEAF_UPDATE = 1 << 20,
    LEAF_DECLARE = 1 << 21,
    LEAF_REQUIRES = 1 << 22,
    LEAF_ORDERED = 1 << 23,
    LEAF_MAPPER = 1 << 24,
    LEAF_ANY_LOOP = LEAF_DISTRIBUTE | LEAF_TASKLOOP | LEAF_FOR | LEAF_LOOP | LEAF_SIMD,
    LEAF_NEEDS_TEAM = // they concern the other threads of the nearest `parallel`
    LEAF_CRITICAL | LEAF_SINGLE | LEAF_MASKED | LEAF_SECTIONS | LEAF_BARRIER | LEAF_WORKSHARE,
} DirectiveLeaf;

typedef enum {
    CLAUSE_UNKNOWN,
    CLAUSE_HINT, // has no effect
    CLAUSE_DATA, // see its `actions`
    CLAUSE_USE_DEVICE,
    CLAUSE_PRIVATE,
    CLAUSE_FIRST_PRIVATE,
    CLAUSE_REDUCTION,
    CLAUSE_DEFAULT,
    CLAUSE_IF,
    CLAUSE_IF_PRESENT,
    CLAUSE_FINALIZE,
    CLAUSE_ASYNC,
    CLAUSE_WAIT,
    CLAUSE_DEVICE_NUM,
    CLAUSE_DEVICE_TYPE,
    CLAUSE_DEFAULT_ASYNC,
    CLAUSE_COLLAPSE,
    CLAUSE_TILE,
    CLAUSE_INDEPENDENT,
    CLAUSE_AUTO,
    CLAUSE_SEQ,
    CLAUSE_GANG,
    CLAUSE_WORKER,
    CLAUSE_VECTOR,
    CLAUSE_VECTOR_LENGTH,
    CLAUSE_NUM_GANGS, // also num_teams
    CLAUSE_NUM_THREADS,
    CLAUSE_THREAD_LIMIT,
    CLAUSE_IF_PARALLEL, // OpenMP's `if`, where it says only whether there are several threads
    CLAUSE_SELF,        // on a compute construct
    CLAUSE_BIND,        // of a routine; the name, or the string with its quotes, is the modifier
    CLAUSE_LAST_PRIVATE,
    CLAUSE_LINEAR, // its step has the keyword "step"
    CLAUSE_SHARED,
    CLAUSE_DEFAULT_MAP, // see default_map()
    CLAUSE_DEPEND,
    CLAUSE_NOWAIT,
    CLAUSE_SCHEDULE, // its kind is the last modifier, and its chunk the argument
    CLAUSE_DIST_SCHEDULE,
    CLAUSE_COMPARE,      // of an atomic directive
    CLAUSE_MEMORY_ORDER, // likewise: any that is stronger than relaxed
    CLAUSE_KIND,         // of `#pragma cuf kernel do`
} ClauseKind;

// The widest loops that a `routine` directive says its procedure has.
typedef enum { NO_LOOPS, VECTOR_LOOPS, GANG_LOOPS } RoutineLoops;

// What a clause has in its parentheses.
typedef enum {
    TAKES_NOTHING,
    TAKES_ANYTHING, // expressions whose meaning may not matter
    TAKES_WORDS,    // which are not the program's names
    TAKES_SCALAR,
    TAKES_OPTIONAL_SCALAR,
    TAKES_QUEUES,
    TAKES_COUNT,     // a positive constant
    TAKES_DATA,      // variables and sections
    TAKES_VARIABLES, // likewise, but of any size
    TAKES_REDUCTION,
} Takes;

// What a data clause does with its variables, as bits.
typedef enum {
    DATA_IN = 1 << 0,
    DATA_OUT = 1 << 1,
    DATA_PRESENT = 1 << 2,
    DATA_OPTIONAL = 1 << 3,
    DATA_FINALIZE = 1 << 4,
    DATA_DEEP = 1 << 5,   // kernels follow the addresses in it
    DATA_ZERO = 1 << 6,   // a new copy starts as zeros
    DATA_ATTACH = 1 << 7, // nothing is copied, but its owner is pointed at it
    DATA_ALWAYS = 1 << 8, // copied even if it is present
    DATA_DEVICE = 1 << 9, // the address is the device's already
    DATA_LINK = 1 << 10,  // of `declare`: present only while something else maps it
    DATA_RESIDENT = 1 << 11,
    DATA_FIRST_PRIVATE = 1 << 12, // of `defaultmap`
    DATA_ENCLOSED = 1 << 13,      // of `exit data`, in a data region that names the variable
} DataAction;

typedef enum {
    REDUCE_NONE,
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MAX,
    REDUCE_MIN,
    REDUCE_BIT_AND,
    REDUCE_BIT_OR,
    REDUCE_BIT_XOR,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_EQV,
    REDUCE_NEQV,
    REDUCE_LATEST, // no clause has it: keeps the value of the last iteration to assign one
    REDUCE_BEST,   // nor this: keeps the structure of greatest merit, and then precedence
} ReductionKind;

#endif
