// Finds the host objects whose pointer or allocatable components a kernel follows by itself. Their
// copies on the device must hold device addresses.
#ifndef CUFC_LOWER_ACC_COMPONENTS_H
#define CUFC_LOWER_ACC_COMPONENTS_H

#include "sema/value.h"

// Whether it is a pointer or allocatable component whose data is in host memory.
bool is_host_indirection(const Value *value);

// Whether the statements, or the procedures that they pass it to, follow one inside the object.
bool follows_components(StmtList statements, const Value *object);

// Adds the scalar objects of that kind that the statements pass whole, which must go by address.
void add_followed_objects(ValueList *objects, StmtList statements);

#endif
