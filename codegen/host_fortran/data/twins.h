// Twins: generated variables that lie at a given address. A static variable's twin has the shape
// of its shadow and the address of its real data.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_TWINS_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_TWINS_H

#include "codegen/host_fortran/patcher.h"

// Whether a static variable's twin is a pointer, rather than a Cray pointee.
bool twin_is_pointer(const Patcher *patcher, const Symbol *symbol);

// Replaces the name of a static device variable by that of its twin.
void redirect_to_twin(Patcher *patcher, Value *root);

// Gives the static managed variables that a scope's statements name twins of the same names.
// The layer must enclose all those statements.
Layer managed_twins(Patcher *patcher, Scope *scope, StmtList body);

// Puts a twin of any type round the statement and returns its name. Its shape is that of the
// array expression `like`; without one, it has an assumed size.
const char *overlay(Patcher *patcher, const char *address, Type type, int rank, const char *like);

#endif
