// Specification parts of host code, and what they need done on entry.
#ifndef CUFC_CODEGEN_HOST_DECLARATIONS_H
#define CUFC_CODEGEN_HOST_DECLARATIONS_H

#include "codegen/host/patcher.h"

// Patches a type declaration, attribute or parameter statement.
void patch_declaration(Patcher *patcher, Stmt *stmt);

// Takes the CUDA prefixes off a procedure that stays on the host.
void patch_heading(Patcher *patcher, const Unit *unit);

// Makes a scope's local device and managed variables allocatable, once its declarations are
// patched. Returns the lines that must precede its first executable statement, or NULL.
const char *allocate_locals(Patcher *patcher, Scope *scope);

// Reports the variables of a scope whose CUDA attributes cannot be honoured.
void check_variables(const Scope *scope);

#endif
