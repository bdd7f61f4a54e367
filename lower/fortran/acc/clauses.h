// The OpenACC directives and clauses that are translated, and questions about a directive's
// clauses.
#ifndef CUFC_LOWER_FORTRAN_ACC_CLAUSES_H
#define CUFC_LOWER_FORTRAN_ACC_CLAUSES_H

#include "lower/fortran/lower.h"

// Bits, since a combined directive such as `parallel loop` is two at once.
typedef enum {
    ACC_PARALLEL = 1 << 0,
    ACC_KERNELS = 1 << 1, // also the old `region`
    ACC_SERIAL = 1 << 2,
    ACC_FOR_LOOP = 1 << 3,
    ACC_DATA = 1 << 4,
    ACC_ENTER = 1 << 5,
    ACC_EXIT = 1 << 6,
    ACC_DECLARE = 1 << 7,
    ACC_UPDATE = 1 << 8,
    ACC_HOST_DATA = 1 << 9,
    ACC_ROUTINE = 1 << 10,
    ACC_ATOMIC = 1 << 11,
    ACC_WAIT = 1 << 12,
    ACC_CACHE = 1 << 13,
    ACC_SET = 1 << 14,
    ACC_INIT = 1 << 15,
    ACC_SHUTDOWN = 1 << 16,
    ACC_COMPUTE = ACC_PARALLEL | ACC_KERNELS | ACC_SERIAL,
} AccRole;

// What a data clause does with its variables, as bits.
typedef enum {
    DATA_LISTED = 1 << 0, // any data clause
    DATA_IN = 1 << 1,
    DATA_OUT = 1 << 2,
    DATA_PRESENT = 1 << 3,
    DATA_OPTIONAL = 1 << 4,
    DATA_FINALIZE = 1 << 5,
    DATA_DEEP = 1 << 6,   // kernels follow the addresses in it
    DATA_ZERO = 1 << 7,   // a new copy starts as zeros
    DATA_ATTACH = 1 << 8, // nothing is copied, but its owner is pointed at it
} DataAction;

// 0 for any other statement, or a directive that is not translated.
unsigned acc_roles(const Stmt *stmt);

// 0 unless it is a data clause.
unsigned clause_actions(const Clause *clause);

// Of a reduction clause; IR_REDUCE_NONE if it names none.
IrReduction clause_operation(const Clause *clause);

// NULL if it is not there; accepts a NULL directive.
const Clause *find_clause(const Stmt *directive, const char *name);

// The variables in a directive's clauses of that name, whole.
void add_clause_variables(ValueList *list, const Stmt *directive, const char *name);

// Whether a private variable is more than a scalar that a launch can take by value.
bool needs_own_storage(const Value *variable);

// Those of both `private` and `firstprivate`.
void add_private_variables(ValueList *list, const Stmt *directive);

// Whether `default(word)` is on the directive, or on a data region round it.
bool has_default(const Stmt *directive, const char *word);

// Whether a data clause of the directive, or of a data region round it, names the variable.
bool in_visible_data_clause(const Stmt *directive, const Symbol *variable);

// Drops the clauses that `device_type` reserves for other devices, and reports a directive or
// clause that is unknown or misplaced.
void check_directive(Stmt *directive);

#endif
