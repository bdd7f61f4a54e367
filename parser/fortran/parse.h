// Turns the statements of a Fortran source into a syntax tree.
#ifndef CUFC_PARSER_FORTRAN_PARSE_H
#define CUFC_PARSER_FORTRAN_PARSE_H

#include "parser/fortran/ast.h"

// Reports its errors and always returns a tree, which later passes may use only if there were none.
SyntaxTree *parse_source(Source *source);

#endif
