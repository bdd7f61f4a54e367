// nvfortran's extensions to input and output.
#ifndef CUFC_CODEGEN_HOST_FORMATS_H
#define CUFC_CODEGEN_HOST_FORMATS_H

#include "codegen/host/patcher.h"

// Rewrites a format statement that has expressions in it, and the statements that use it.
void forgive_format(Patcher *patcher, const Stmt *stmt);

// Leaves a garbled format string to be judged at run time, as nvfortran does.
void forgive_format_string(Patcher *patcher, const Stmt *stmt);

// Rewrites form='binary' and DEC's specifiers.
void forgive_open(Patcher *patcher, const Stmt *stmt);

#endif
