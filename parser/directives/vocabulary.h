// The words of every directive language, as enumerations.
#ifndef CUFC_PARSER_DIRECTIVES_VOCABULARY_H
#define CUFC_PARSER_DIRECTIVES_VOCABULARY_H

// What a directive does. These are bits, since `parallel loop` is two directives at once.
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
    ACC_COMPUTE = ACC_PARALLEL | ACC_KERNELS | ACC_SERIAL,
} DirectiveRole;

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
} ClauseKind;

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
} ReductionKind;

#endif
