// Finds the host data that a kernel reaches by itself: through pointer or allocatable components,
// whose owners' copies must hold device addresses, or in the routines that it calls.
#ifndef CUFC_LOWER_FORTRAN_ACC_REACH_H
#define CUFC_LOWER_FORTRAN_ACC_REACH_H

#include "sema/fortran/expressions/value.h"

// Whether it is a pointer or allocatable component.
bool is_indirect_component(const Value *value);

// Whether the statements, or the procedures that they pass it to, follow one inside the object
// to host memory.
bool follows_components(StmtList statements, const Value *object);

// Adds the scalar objects of that kind that the statements pass whole, which must go by address.
void add_followed_objects(ValueList *objects, StmtList statements);

// Whether a procedure that the statement calls, at any depth, may change a variable of `declare`.
bool routines_change_declared(const Stmt *stmt);

#endif
