// The first stage of reading a source: from files to the lines that the host compiler should see.
#ifndef CUFC_LEXER_FORTRAN_PREPROCESS_H
#define CUFC_LEXER_FORTRAN_PREPROCESS_H

#include "lexer/fortran/input.h"

// An input with the predefined macros and those of the options, and no file open yet.
Input preprocess_begin(Source *source, const SourceOptions *options);

// Fills in the source's lines.
void preprocess(Input *input);

#endif
