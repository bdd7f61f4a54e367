// What the checks of host statements ask of those of expressions. Private to this folder.
#ifndef CUFC_SEMA_FORTRAN_HOST_CHECK_H
#define CUFC_SEMA_FORTRAN_HOST_CHECK_H

#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/host/host.h"

// What a statement needs of an operand.
typedef enum { NEEDS_VALUE, NEEDS_DEFINITION, NEEDS_ADDRESS, NEEDS_SHAPE } Need;

// Where an expression stands.
typedef struct {
    Scope *scope;
    const Stmt *stmt;          // NULL in a declaration
    const Symbol *declared;    // whose bounds these are, or NULL
    bool stages_arrays;        // the statement works on host copies of whole device arrays
    SymbolList indices;        // that vary while the statement runs
    bool *needs_code_on_entry; // for the unit
} Site;

// Accepts NULL.
void check_value(const Site *site, Value *value, Need need);

// Any part of a statement whose values are read.
void check_syntax(Expr *expr, void *site);

// For a type of which generated code declares a variable.
void check_type_has_name(Scope *scope, Type type, Location at);

#endif
