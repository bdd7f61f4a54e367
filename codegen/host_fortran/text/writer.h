// Writes the edited source, in its own source form, with line markers that make every line of
// the result stand for the user's line.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_TEXT_WRITER_H
#define CUFC_CODEGEN_HOST_FORTRAN_TEXT_WRITER_H

#include "codegen/host_fortran/text/edits.h"

// `fixed_margin` is as in SourceOptions.
const char *write_source(Edits *edits, int fixed_margin);

#endif
