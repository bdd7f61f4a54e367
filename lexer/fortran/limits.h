// The largest Fortran input that is translated. Each limit lies far above real programs, and keeps
// a damaged or runaway one from exhausting time, memory or the stack.
#ifndef CUFC_LEXER_FORTRAN_LIMITS_H
#define CUFC_LEXER_FORTRAN_LIMITS_H

enum {
    MEGABYTE = 1024 * 1024,
    MOST_SOURCE_BYTES = 128 * MEGABYTE, // with included files and after macro expansion
    MOST_LINES = 4000000,
    MOST_STATEMENTS = 2000000,
    MOST_STATEMENT_BYTES = 4 * MEGABYTE,
    MOST_INCLUSIONS = 50000,
    DEEPEST_INCLUSION = 200,
    DEEPEST_MACRO = 200,
    MOST_LINE_EXPANSION_BYTES = MEGABYTE, // counting every intermediate result
    MOST_EXPANSION_BYTES = 16 * MEGABYTE, // likewise, in the whole source,
    EXPANSION_ALLOWANCE = 16,             // plus this much for each byte of it
    DEEPEST_EXPRESSION = 5000,            // a sum of n terms is n deep
    DEEPEST_CONSTRUCT = 500,
};

#endif
