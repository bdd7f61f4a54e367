// The words that start Fortran statements and directives.
#ifndef CUFC_LEXER_FORTRAN_KEYWORDS_H
#define CUFC_LEXER_FORTRAN_KEYWORDS_H

#include "lexer/fortran/token.h"

typedef struct {
    const char *words; // for skip_words()
    int token;
    const char *before; // words that must come next, or NULL
    bool whole;         // in free form, no letter or digit may follow
    unsigned places;    // bits of StatementPlace; 0 for anywhere
} Keyword;

// Each table ends with an empty row, and its first match counts.
extern const Keyword STATEMENT_KEYWORDS[], TYPE_KEYWORDS[], PREFIX_KEYWORDS[], LOOP_KEYWORDS[];

#endif
