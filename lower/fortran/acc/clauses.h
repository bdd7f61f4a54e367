// The private variables of a directive.
#ifndef CUFC_LOWER_FORTRAN_ACC_CLAUSES_H
#define CUFC_LOWER_FORTRAN_ACC_CLAUSES_H

#include "lower/fortran/acc/access.h"
#include "sema/directives/clauses.h"

static inline void add_clause_variables(ValueList *list, const Stmt *directive, ClauseKind kind)
{
    ValueList named = clause_variables(directive, kind);
    VEC_EACH (variable, named)
        if (!list_has_value(*list, *variable))
            VEC_PUSH(*list, *variable);
}

static inline void add_private_variables(ValueList *list, const Stmt *directive)
{
    add_clause_variables(list, directive, CLAUSE_PRIVATE);
    add_clause_variables(list, directive, CLAUSE_FIRST_PRIVATE);
}

// Whether a private variable is more than a scalar that a launch can take by value.
static inline bool needs_own_storage(const Value *variable)
{
    return variable->rank || variable->type.class == TYPE_DERIVED ||
           value_has(variable, ATTR_POINTER);
}

#endif
