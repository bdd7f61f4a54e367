// OpenMP's host constructs. The host compiler implements them, so they are comments to the
// grammar; this reads only where they lie and which variables their clauses name.
#ifndef CUFC_PARSER_FORTRAN_OPENMP_H
#define CUFC_PARSER_FORTRAN_OPENMP_H

#include "lexer/fortran/source.h"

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
} OmpLeaf;

typedef enum {
    OMP_OTHER_CLAUSE, // which may hold an expression
    OMP_SHARED,
    OMP_PRIVATE,
    OMP_COPY_IN,  // firstprivate, copyin
    OMP_COPY_OUT, // lastprivate, copyprivate
    OMP_REDUCTION,
    OMP_DEFAULT,
    OMP_COLLAPSE, // also ordered
    OMP_VALUE,    // if, num_threads: its items are the names that no inner parentheses hold
} OmpClause;

// A name between the parentheses of a clause.
typedef struct {
    OmpClause clause;
    const char *name;
    Location at;
} OmpItem;

// Lines are positions in Source.lines.
typedef struct {
    unsigned leaves;
    int first_line, last_line;         // of its directive
    int end_first_line, end_last_line; // of its end directive; 0 without one
    VEC(int) sections;                 // the lines of its section directives
    VEC(OmpItem) items;
    bool has_nest; // it applies to more loops than one
} OmpConstruct;

typedef VEC(OmpConstruct *) OmpConstructList;

// In the order of their directives. Adds to `operands` each name in an expression of any clause.
OmpConstructList parse_openmp(const Source *source, GHashTable *operands);

#endif
