// Checks the clauses of Fortran's directives and of do concurrent, and answers questions about
// them.
#ifndef CUFC_SEMA_DIRECTIVES_CLAUSES_H
#define CUFC_SEMA_DIRECTIVES_CLAUSES_H

#include "sema/directives/rules.h"
#include "sema/fortran/expressions/value.h"

// The DirectiveRoles of an OpenACC directive; 0 for any other statement, or for NULL.
unsigned acc_roles(const Stmt *stmt);

// Of a directive or a do concurrent; none for any other statement, or for NULL.
ClauseList clauses_of(const Stmt *stmt);

// NULL if the statement has none of that kind.
const Clause *find_clause(const Stmt *stmt, ClauseKind kind);

// The variables in its clauses of that kind. A section stands for its whole array.
ValueList clause_variables(const Stmt *stmt, ClauseKind kind);

// Whether one of those is the variable, or lies within it.
bool clause_names(const Stmt *stmt, ClauseKind kind, const Symbol *variable);

// Whether `default(present)` is on the directive, or on a data region round it.
bool defaults_to_present(const Stmt *directive);

// Whether a data clause of the directive, or of a region round it, or `declare` names the variable.
bool in_visible_data_clause(const Stmt *directive, const Symbol *variable);

// How many loops a directive's `collapse` or `tile` joins; 1 without either.
int collapse_count(const Stmt *directive);

#endif
