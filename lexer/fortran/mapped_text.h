// Builds text whose every character remembers where in the user's files it came from.
#ifndef CUFC_LEXER_FORTRAN_MAPPED_TEXT_H
#define CUFC_LEXER_FORTRAN_MAPPED_TEXT_H

#include "lexer/fortran/source.h"

// A zeroed one needs only `text`, which may be reused after mapped_take().
typedef struct {
    GString *text;
    PieceList pieces;
} MappedText;

// Appends characters that lie side by side from `at`, or all at it if a macro made them.
void mapped_add(MappedText *mapped, const char *text, int length, Location at, bool from_macro);

// Appends the bytes [begin, end) of a line.
void mapped_copy(MappedText *mapped, const SourceLine *line, int begin, int end);

// Appends characters that stand for nothing in the source.
void mapped_insert(MappedText *mapped, const char *text);

// Returns a lasting copy, and leaves the builder empty.
SourceLine mapped_take(MappedText *mapped);

void mapped_clear(MappedText *mapped);

Location line_location(const SourceLine *line, int offset);

#endif
