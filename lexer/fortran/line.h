// The layout of one physical line in either source form: comment, code or directive.
#ifndef CUFC_LEXER_FORTRAN_LINE_H
#define CUFC_LEXER_FORTRAN_LINE_H

#include "lexer/fortran/source.h"

enum { FIXED_FORM_CODE_OFFSET = 6, STANDARD_MARGIN = 72 };

typedef enum { LINE_COMMENT, LINE_CODE, LINE_DIRECTIVE } LineKind;

typedef struct {
    LineKind kind;
    bool continuation;    // marked as such in fixed form
    int label_end;        // of the label field in fixed form
    int start;            // of the code, after any sentinel or fixed-form columns
    const char *sentinel; // of a directive, in lower case and without the comment mark: "$cuf"
    int sentinel_at;      // the offset of its comment mark
} LineShape;

LineShape line_shape(const char *text, bool fixed_form);

// Blanks a leading `!@cuf`, `!@acc` or `!$` if the options make such a line code, and turns the
// `D` of a fixed-form debug line into `C`.
void line_activate(char *text, const SourceOptions *options);

// The length in bytes of a fixed-form line that just reaches the margin; G_MAXINT without one.
int line_margin(LineShape shape, const SourceOptions *options);

// Whether only blanks and a comment remain.
bool line_ends_at(const char *text);

#endif
