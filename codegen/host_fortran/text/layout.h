// Turns edits of the syntax tree into what must happen at each statement of the source. This is
// where one-line ifs grow into constructs and labelled loops get an `end do`.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_TEXT_LAYOUT_H
#define CUFC_CODEGEN_HOST_FORTRAN_TEXT_LAYOUT_H

#include "codegen/host_fortran/text/edits.h"

// Stands in an edited statement's text where the user went on to a new line.
#define CONTINUATION "\v"

typedef struct {
    const char *lead, *before, *after; // as in StmtEdit
    const char *text;                  // its new lines, or NULL if it stays as it is
    VEC(Location) continuations;       // where each CONTINUATION in `text` leads
    bool begins_body, ends_body;
    bool is_dropped; // inside something that was replaced: its label and the comments above go too
} Placement;

// One for each of the source's statements.
Placement *lay_out(Edits *edits);

#endif
