// Checks the clauses of Fortran's directives and of do concurrent, and answers questions about
// them.
#ifndef CUFC_SEMA_DIRECTIVES_CLAUSES_H
#define CUFC_SEMA_DIRECTIVES_CLAUSES_H

#include "sema/directives/rules.h"
#include "sema/fortran/expressions/value.h"

// The DirectiveRoles of an OpenACC directive; 0 for any other statement, or for NULL.
unsigned acc_roles(const Stmt *stmt);

bool is_openmp(const Stmt *stmt);

// Whether it is what OpenACC and OpenMP call a scalar, which is firstprivate unless it is mapped.
bool counts_as_scalar(const Symbol *variable);

// The first of the directive's own data clauses that names the variable or a part of it, or NULL.
const Clause *data_clause_for(const Stmt *directive, const Symbol *variable);

// Whether the clause is about the address in a C pointer, rather than about the variable.
bool holds_device_address(const Clause *clause, const Value *variable);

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
// For OpenMP, whether the target construct itself maps it, with a clause or without.
bool in_visible_data_clause(const Stmt *directive, const Symbol *variable);

// The directive that a procedure needs if the statement is to call it, quoted.
const char *routine_directive_for(const Stmt *stmt);

// How many loops a directive's `collapse` or `tile` joins; 1 without either.
int collapse_count(const Stmt *directive);

#endif
