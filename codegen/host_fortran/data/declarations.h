// Specification parts of host code.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_DECLARATIONS_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_DECLARATIONS_H

#include "codegen/host_fortran/patcher.h"

// Patches a type declaration, attribute or parameter statement.
void patch_declaration(Patcher *patcher, Stmt *stmt);

// Takes the CUDA prefixes off a procedure that stays on the host.
void patch_heading(Patcher *patcher, const Unit *unit);

bool is_cuda_attribute(AttrKind kind);

// Takes one attribute out of a type declaration.
void remove_attribute(Patcher *patcher, const Stmt *stmt, const AttrSpec *attribute);

// Takes out the entities whose flags are set, and the statement if that leaves none.
void remove_entities(Patcher *patcher, const Stmt *stmt, const bool *is_removed);

// Gives an array another shape, which is in parentheses.
void redeclare_shape(Patcher *patcher, const Symbol *array, const char *shape);

#endif
