// A C file as tokens. The text is the system preprocessor's output, with its line markers and
// macro definitions (-E -dD).
#ifndef CUFC_LEXER_C_SOURCE_H
#define CUFC_LEXER_C_SOURCE_H

#include "base/diagnostics.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    C_TOKEN_END,
    C_TOKEN_WORD, // a name or a keyword
    C_TOKEN_NUMBER,
    C_TOKEN_CHARACTER,
    C_TOKEN_STRING,
    C_TOKEN_PUNCTUATOR, // digraphs have their usual spelling
    C_TOKEN_STRAY,      // a byte that starts no token
    C_TOKEN_PRAGMA,     // `#pragma cuf`, `acc` or `omp`; its tokens follow
    C_TOKEN_PRAGMA_END,
    // The rest are whole lines, which the grammar does not see.
    C_TOKEN_DEFINITION, // #define or #undef
    C_TOKEN_UNROLL,     // `value` is the factor, or -1 for all
    C_TOKEN_PARALLEL,   // a directive that is not read, and shares out or vectorises a loop
    C_TOKEN_DIRECTIVE,  // any other
} CTokenKind;

typedef struct {
    const char *text; // interned, apart from whole lines
    Location at;
    unsigned offset, length; // in the preprocessed text; a pragma's first token spans all of it
    int value;
    CTokenKind kind : 8;
    unsigned packing : 16; // the #pragma pack in force, or 0
    bool is_system;        // from a system header
} CToken;

// Tokens lie in one array, so their addresses give their order.
typedef struct {
    const CToken *first, *last;
} CSpan;

typedef VEC(CToken) CTokenList;

typedef struct {
    const char *text;
    size_t length;
    CTokenList tokens;         // the last is C_TOKEN_END
    GHashTable *macros;        // every name that was defined
    bool is_c23;               // or later
    bool is_annotated;         // has a pragma for the device, or CUDA syntax outside system headers
    Location first_for_device; // of such pragmas of OpenACC or OpenMP
} CSource;

// Whose pragmas are read. The atomic directives of both always are.
typedef struct {
    bool openacc, openmp;
} CDialect;

CSource *c_scan(const char *text, size_t length, CDialect dialect);

// The preprocessor leaves macros in our pragmas alone, so it runs once more, on this text: the
// definitions and the pragmas as ordinary lines. NULL if there are no pragmas.
const char *c_pragma_input(const CSource *source);

// Replaces each pragma's tokens by those in the output of that second run.
void c_splice_pragmas(CSource *source, const char *expanded);

bool c_token_is(const CToken *token, const char *text);
bool c_is_whole_line(const CToken *token);
// Whether it starts a directive of OpenMP, in a file that is compiled with OpenMP.
bool c_is_openmp_line(const CSource *source, const CToken *token);
bool c_span_holds(CSpan span, const CToken *token);
bool c_is_defined(const CSource *source, const char *macro);

// 1 for an opening bracket or chevrons, -1 for a closing one, otherwise 0.
int c_nesting_change(const CToken *token);

// The bracket that closes the first one at or after `token`; without one, the last token.
const CToken *c_closing(const CToken *token);

#endif
