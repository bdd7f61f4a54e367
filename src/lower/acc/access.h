// Which variables statements read and write, and how the values of scalars flow through them.
#ifndef CUFC_LOWER_ACC_ACCESS_H
#define CUFC_LOWER_ACC_ACCESS_H

#include "lower/fortran/usage.h"

typedef struct {
    Value *variable; // the whole designator
    const Stmt *stmt;
    bool is_read, is_written;
    bool is_index; // of a do loop, at the loop's head
} Access;

typedef struct {
    VEC(Access) all;
    const Value *call;        // to a user's procedure; an impure one if there is any
    bool has_array_operation; // some expression has a rank
} Accesses;

// Of the statement and all inside it. They are added to those that are there.
void collect_accesses(Accesses *accesses, Stmt *stmt);
void collect_own_accesses(Accesses *accesses, const Stmt *stmt);
void collect_reads(Accesses *accesses, Value *value);

// Accepts NULL.
bool is_pure_procedure(const Symbol *procedure);

bool list_has_value(ValueList list, const Value *value);

// A variable, or a component of one, with no array anywhere in its name.
bool is_plain_scalar(const Value *variable);

// Whether one plain scalar is the other or a part of it.
bool scalars_overlap(const Value *left, const Value *right);

// Whether `inner` is `outer` or lies within it.
bool stmt_contains(const Stmt *outer, const Stmt *inner);

// Whether a variable belongs to a construct within the statement.
bool is_declared_in(const Stmt *stmt, const Symbol *variable);

// A statement within `stmt` that may jump out of it, or NULL.
const Stmt *find_escape(Stmt *stmt);

// Whether the statements may read the value that the scalar has before them.
bool is_read_first(StmtList statements, const Value *scalar);

// Whether anything may read the value that the scalar has after the statement.
bool is_live_after(const Stmt *stmt, const Value *scalar);

#endif
