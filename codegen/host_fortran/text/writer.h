// Writes the edited source, in its own source form, with line markers that lead back to the user's.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_TEXT_WRITER_H
#define CUFC_CODEGEN_HOST_FORTRAN_TEXT_WRITER_H

#include "codegen/host_fortran/text/edits.h"

// `fixed_margin` is as in SourceOptions. For a reader, a marker stands only where the user's line
// changes. A compiler counts the lines after a marker, so its messages and debug tables need one on
// every generated line.
const char *write_source(Edits *edits, int fixed_margin, bool marks_every_line);

#endif
