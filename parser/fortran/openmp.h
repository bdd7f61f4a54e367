// OpenMP's host constructs. The host compiler implements them, so they are comments to the
// grammar; this reads only where they lie, and the variables and expressions of their clauses.
#ifndef CUFC_PARSER_FORTRAN_OPENMP_H
#define CUFC_PARSER_FORTRAN_OPENMP_H

#include "parser/fortran/ast.h"

// A construct's name is a set of these.
typedef enum {
    OMP_PARALLEL = 1 << 0,
    OMP_LOOP = 1 << 1, // do, simd, loop or taskloop
    OMP_TASK = 1 << 2, // task or taskloop
    OMP_SECTIONS = 1 << 3,
    OMP_WORKSHARE = 1 << 4,
    OMP_SINGLE = 1 << 5,      // also scope
    OMP_TARGET = 1 << 6,      // also teams; noted only together with a loop
    OMP_SHARED_LOOP = 1 << 7, // do
    OMP_ATOMIC = 1 << 8,
} OmpLeaf;

typedef enum {
    OMP_OTHER_CLAUSE,
    OMP_SHARED,
    OMP_PRIVATE,
    OMP_COPY_IN,  // firstprivate, copyin
    OMP_COPY_OUT, // lastprivate, copyprivate
    OMP_REDUCTION,
    OMP_DEFAULT,
    OMP_COLLAPSE, // also ordered
    OMP_VALUE,    // if, num_threads and the others that take values
    OMP_SCHEDULE,
    OMP_LINEAR,
    OMP_LOCATION, // depend and the others whose variables may have subscripts
    OMP_READ,
    OMP_CAPTURE,
} OmpClause;

// A name between the parentheses of a clause.
typedef struct {
    OmpClause clause;
    const char *name;
    Location at;
} OmpItem;

// An expression in a clause. Of a location, only the subscripts are evaluated.
typedef struct {
    Expr *expr;
    bool is_location;
} OmpOperand;

// A construct, or a directive that stands alone.
typedef struct {
    unsigned leaves;
    const SourceStatement *start, *end; // `end` is NULL without an end directive
    VEC(int) sections;                  // the last lines of its section directives, in Source.lines
    VEC(OmpItem) items;
    VEC(OmpOperand) operands;
    unsigned clauses; // a bit for each OmpClause that it has
} OmpConstruct;

typedef VEC(OmpConstruct *) OmpConstructList;

// In the order of their directives.
OmpConstructList parse_openmp(const Source *source);

#endif
