// The tokens of one Fortran statement.
//
// Fortran reserves no words, so keywords are recognised only where a statement starts. Every other
// word is a name, which the parser compares where it matters: `kind`, `only`, `result`, `intent`.
#ifndef CUFC_LEXER_FORTRAN_TOKEN_H
#define CUFC_LEXER_FORTRAN_TOKEN_H

#include "lexer/fortran/source.h"

// clang-format off
#define TOKENS(X) \
    X(INVALID) X(NAME) X(GENERIC_NAME) X(CONSTRUCT_NAME) X(INTEGER) X(REAL) X(LOGICAL) X(STRING) \
    X(HOLLERITH) X(BOZ) X(POWER) X(CONCATENATE) X(EQ) X(NE) X(LT) X(LE) X(GT) X(GE) X(NOT) X(AND) \
    X(OR) X(EQV) X(NEQV) X(DEFINED_OPERATOR) X(ARROW) X(COLONS) X(DOTS) X(ARRAY_OPEN) \
    X(ARRAY_CLOSE) X(CHEVRONS_OPEN) X(CHEVRONS_CLOSE) X(FORMAT_TEXT) X(HEADING) X(ABSTRACT) X(ACC) \
    X(ALLOCATE) X(ASSIGN) X(ASSOCIATE) X(ATTRIBUTE) X(BLOCK) X(BLOCK_DATA) X(CALL) X(CASE) \
    X(COMMON) X(CONCURRENT) X(CONTAINS) X(CONTINUE) X(CRAY_POINTER) X(CRITICAL) X(CUFC) X(DATA) \
    X(DO) X(ELSE) X(ELSE_IF) X(ELSEWHERE) X(END) X(ENTRY) X(ENUM) X(ENUMERATOR) X(EQUIVALENCE) \
    X(ERROR) X(FINAL) X(FORALL) X(FORMAT) X(GENERIC) X(GOTO) X(IF) X(IGNORE_TKR) X(IMAGE_CONTROL) \
    X(IMPLICIT) X(IMPORT) X(INTERFACE) X(IO) X(JUMP) X(KERNEL_DO) X(MODULE) X(MODULE_PROCEDURE) \
    X(PARAMETER) X(PROCEDURE_KIND) X(PROGRAM) X(SELECT) X(SEQUENCE) X(SHORT_IO) X(STOP) \
    X(SUBMODULE) X(THEN) X(TYPE) X(TYPE_GUARD) X(TYPE_WORD) X(UNROLL) X(USE) X(WHERE) X(WHILE)
// clang-format on

// Punctuation of one character is its own kind, and 0 ends the statement.
#define TOKEN_ENUMERATOR(NAME) TOKEN_##NAME,
enum { LAST_CHARACTER_TOKEN = 127, TOKENS(TOKEN_ENUMERATOR) TOKEN_KINDS };
#undef TOKEN_ENUMERATOR

typedef struct {
    int kind;
    Span span;
} Token;

typedef VEC(Token) TokenList;

// Where a statement stands, as far as that decides how it is spelt.
typedef enum {
    PLACE_OUTSIDE,    // between program units
    PLACE_PROCEDURES, // after a unit's `contains`, or in an interface block
    PLACE_TYPE,       // in a type definition
    PLACE_BODY,
} StatementPlace;

typedef struct {
    int token;
    const char *const *words; // its spellings, for skip_words()
    const char *before;       // words that must come next, or NULL
    bool whole;               // in free form, no letter or digit may follow
    unsigned places;          // bits of StatementPlace; 0 for anywhere
} Keyword;

// Each table ends with an empty row. The longest match counts, and the first of several such.
extern const Keyword STATEMENT_KEYWORDS[], TYPE_KEYWORDS[], PREFIX_KEYWORDS[], LOOP_KEYWORDS[];

// The position that the flex scanner shares with the recogniser of keywords.
typedef struct {
    const char *text;
    int length;
    int buffered;    // how much of the text flex has taken
    int begin, next; // the last token
} Cursor;

typedef struct Tokenizer Tokenizer;

Tokenizer *tokenizer_new(void);

// The list lasts until the next call. A fixed-form statement gets blanks between its words, which
// makes its text valid free form.
TokenList tokenize(Tokenizer *tokenizer, SourceStatement *statement, StatementPlace place,
                   bool fixed_form);

#endif
