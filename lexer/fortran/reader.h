// The second stage of reading a source: from lines to statements.
#ifndef CUFC_LEXER_FORTRAN_READER_H
#define CUFC_LEXER_FORTRAN_READER_H

#include "lexer/fortran/source.h"

// Fills in the source's statements. Those of fixed form have no blanks yet; see tokenize().
void read_statements(Source *source, const SourceOptions *options);

#endif
