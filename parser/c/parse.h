// Parses C11 with the GNU extensions that system headers use, and cufc's annotations.
#ifndef CUFC_PARSER_C_PARSE_H
#define CUFC_PARSER_C_PARSE_H

#include "parser/c/tree.h"

// Reports the first syntax error, and then returns only what came before it.
CUnit *c_parse(CSource *source);

#endif
