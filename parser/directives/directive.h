// A directive of any language, in Fortran or C. The grammar here finds its name, its clauses and
// where their arguments lie; the host language's parser then reads each argument.
#ifndef CUFC_PARSER_DIRECTIVES_DIRECTIVE_H
#define CUFC_PARSER_DIRECTIVES_DIRECTIVE_H

#include "base/diagnostics.h"
#include "base/vector.h"
#include "parser/directives/vocabulary.h"

#include <stdint.h>

typedef struct {
    const char *text; // from Fortran, in lower case
    Location at;
    bool is_word;
} DirectiveToken;

typedef VEC(DirectiveToken) DirectiveTokenList;

typedef struct {
    const char *keyword; // as in gang(num: 4); usually NULL
    int first, end;      // its tokens
    union {
        struct Expr *value; // Fortran's
        struct CExpr *expr; // C's; NULL for a star
    };
} DirectiveArgument;

typedef VEC(DirectiveArgument) DirectiveArgumentList;

// `name(modifiers: arguments)`. A reduction's operator is a modifier. So are all the words of a
// clause that takes no expressions, such as default(none).
typedef struct {
    const char *name;
    StringList modifiers;
    DirectiveArgumentList arguments;
    Location at;
    int position; // of its name among the tokens
    // What sema makes of it.
    ClauseKind kind;
    Takes takes;
    unsigned actions; // DataActions
    ReductionKind operation;
    int64_t constant; // the value of its only argument, if that is constant; else 0
} Clause;

typedef VEC(Clause) ClauseList;

typedef struct {
    const char *prefix;              // "!$acc", "#pragma omp"
    const char *name;                // "parallel loop", "enter data", "end target teams"
    unsigned roles;                  // DirectiveRoles; 0 if the name is unknown
    unsigned leaves;                 // DirectiveLeaves, of OpenMP's; an end has them too
    DirectiveArgumentList arguments; // wait(1), routine(name), cache(a)
    ClauseList clauses;
    bool is_openmp, is_fortran;
    const char *error; // of syntax; what came before it is filled in
    int error_position;
} Directive;

// From the tokens after the sentinel.
Directive parse_directive(DirectiveTokenList tokens, Sentinel sentinel, bool is_fortran);

// From tokens that are only clauses.
Directive parse_clauses(DirectiveTokenList tokens);

// Whether it is one of OpenMP's that are cufc's even outside a target region.
bool is_for_target(const Directive *directive);

bool requires_unified_memory(const Directive *directive);

// As in "!$acc parallel loop".
const char *directive_text(const Directive *directive);

#endif
