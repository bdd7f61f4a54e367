// Assignments in host code.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_ASSIGNMENT_H
#define CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_ASSIGNMENT_H

#include "codegen/host_fortran/patcher.h"

void patch_assignment(Patcher *patcher, Stmt *stmt);
void patch_pointer_assignment(Patcher *patcher, Stmt *stmt);

// Patches the target of a pointer or the selector of an associate name.
void patch_association(Patcher *patcher, Value *selector);

#endif
