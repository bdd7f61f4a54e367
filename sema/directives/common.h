// The common blocks that directives name.
#ifndef CUFC_SEMA_DIRECTIVES_COMMON_H
#define CUFC_SEMA_DIRECTIVES_COMMON_H

#include "sema/fortran/expressions/value.h"

// New names for them, in order, each with the block as its keyword.
DirectiveArgumentList common_members(const Scope *scope, const char *block);

// Replaces each `/block/` among the arguments by its members.
void expand_common_blocks(const Scope *scope, ClauseList clauses);

#endif
