// Rewrites what nvfortran accepts and gfortran does not, where no flag of gfortran's does that.
#ifndef CUFC_CODEGEN_HOST_LENIENCY_H
#define CUFC_CODEGEN_HOST_LENIENCY_H

#include "codegen/host/patcher.h"

// Applies to one value, whose operands are already patched.
void forgive_value(Patcher *patcher, Value *value);

// Applies to the patched condition of an if or a do while.
void forgive_condition(Patcher *patcher, const Value *condition);

// gfortran takes no name that starts with an underscore, as some device procedures' do. This is
// the name that stands for any name in host code.
const char *host_spelling(const char *name);

// Respells such names in a statement that declares or lists procedures.
void respell_names(Patcher *patcher, Stmt *stmt);

#endif
