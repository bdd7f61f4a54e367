// What is true of clauses in both Fortran and C. After normalise_clauses(), an OpenMP directive
// reads as the OpenACC directive that means the same.
#ifndef CUFC_SEMA_DIRECTIVES_RULES_H
#define CUFC_SEMA_DIRECTIVES_RULES_H

#include "parser/directives/directive.h"

// Reports a name that is unknown, or arguments that it does not take. False for the first.
bool check_directive_name(const Directive *directive, Location at);

// Keeps the clauses that are for this device, and says what each means. Adds those that an OpenMP
// directive's name implies. It reports nothing: a clause that cannot stand here is CLAUSE_UNKNOWN.
void normalise_clauses(Directive *directive);

// Reports what is wrong with a clause, short of the meaning of its arguments, and then returns
// false. Its `constant` must have been set.
bool check_clause(const Directive *directive, const Clause *clause);

// NULL if there is none of that kind.
const Clause *clause_of_kind(ClauseList clauses, ClauseKind kind);

bool has_modifier(const Clause *clause, const char *word);

// Whether the `device_type` of `set`, `init` or `shutdown` means a GPU, rather than the host.
bool names_gpu(const Clause *types);

// The `defaultmap` for "scalar", "aggregate", "pointer" or "allocatable" variables, or NULL.
const Clause *default_map(ClauseList clauses, const char *category);

// How many loops `collapse` or `tile` joins; 1 without either.
int collapsed_loops(ClauseList clauses);

// The directive need not have been analysed.
RoutineLoops routine_loops(const Directive *routine);

#endif
