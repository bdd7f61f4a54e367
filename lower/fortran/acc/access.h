// Which variables statements read and write, and where they jump.
#ifndef CUFC_LOWER_FORTRAN_ACC_ACCESS_H
#define CUFC_LOWER_FORTRAN_ACC_ACCESS_H

#include "lower/fortran/usage.h"

typedef struct {
    Value *variable; // the whole designator
    const Stmt *stmt;
    bool is_read, is_written;
    bool is_index;        // of a do loop, at the loop's head
    bool starts_sequence; // an element that is passed to an array, and so stands for those after it
} Access;

// Planning makes many of these, so their memory lasts only until release_accesses().
typedef struct {
    VEC(Access) all;
    GHashTable *by_root;      // Symbol -> Accesses; see sort_by_root()
    const Value *call;        // to a user's procedure; an impure one if there is any
    bool has_array_operation; // some expression has a rank
} Accesses;

// Call it first. It lets a call be judged by what the procedure does, rather than by its intents.
void consult_procedures(Lowering *lowering);

// Of the statement and all inside it. They are added to those that are there.
void collect_accesses(Accesses *accesses, Stmt *stmt);
void collect_own_accesses(Accesses *accesses, const Stmt *stmt);
void collect_reads(Accesses *accesses, Value *value);

// Prepares a complete list for accesses_near().
void sort_by_root(Accesses *accesses);

// Those that start with the same name as the designator.
const Accesses *accesses_near(const Accesses *sorted, const Value *designator);

// For the end of the work on a region.
void release_accesses(void);

// Whether the callee is declared pure, or is seen to change nothing but its own variables.
bool is_pure_call(const Value *call);

// For messages.
const char *variable_text(const Value *variable);

bool list_has_value(ValueList list, const Value *value);

// A variable, or a component of one, with no array anywhere in its name.
bool is_plain_scalar(const Value *variable);

// The whole variable that a designator starts with.
Value *whole_variable(const Value *designator);

// Whether `part` is `whole`, or is selected from it.
bool is_part_of(const Value *part, const Value *whole);

// Whether one plain scalar is the other or a part of it.
bool scalars_overlap(const Value *left, const Value *right);

// A plain scalar in the host's memory.
bool is_host_scalar(const Value *variable);

// Makes host data of the variables of a block or an associate construct, which semantic analysis
// took for a thread's.
void give_variables_to_host(Stmt *construct);

// Whether a variable belongs to a construct within the statement.
bool is_declared_in(const Stmt *stmt, const Symbol *variable);

// A statement within `stmt` that may jump out of it, or NULL.
const Stmt *find_escape(Stmt *stmt);

#endif
