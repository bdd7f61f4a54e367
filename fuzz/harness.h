// What the libFuzzer targets share. Each defines fuzz(), which must neither crash nor hang.
#ifndef CUFC_FUZZ_HARNESS_H
#define CUFC_FUZZ_HARNESS_H

#include "ir/ir.h"
#include "lexer/fortran/source.h"

// `text` is terminated, and may hold other zero bytes too.
void fuzz(const char *text, size_t length);

// Takes the source form from the first character: a `C` starts a fixed-form comment. NULL for a
// text that might include a file from outside the working folder.
Source *read_fortran(const char *text, size_t length);

// Runs the passes and the printer, unless there have been errors.
void translate_kernels(IrUnit *unit);

#endif
