// A Fortran source file after preprocessing: its physical lines, and the statements on them.
#ifndef CUFC_LEXER_FORTRAN_SOURCE_H
#define CUFC_LEXER_FORTRAN_SOURCE_H

#include "base/diagnostics.h"
#include "base/vector.h"

// The bytes [begin, end) of a statement's text. An absent part has an empty span.
typedef struct {
    int begin, end;
} Span;

// From byte `offset` of some text up to the next piece, the characters lie side by side from `at`.
// Those that a macro produced all lie at the macro's name.
typedef struct {
    int offset;
    bool from_macro;
    Location at;
} Piece;

typedef VEC(Piece) PieceList;

// One line as the host compiler should see it. Macros are expanded, included files (of both
// kinds) are in place, active `!@cuf` and `!$` sentinels are blanked, and in fixed form the text
// beyond the margin is cut. `#` lines, include lines and skipped lines are absent.
typedef struct {
    const char *text; // terminated, without a line end
    int length;
    Location at;      // its first column
    PieceList pieces; // empty unless macros moved its text
} SourceLine;

// One statement or recognised directive. Its text is always valid free form on one line, in the
// user's case: continuations joined, without label and comment. A directive's text starts with its
// sentinel, as in `!$cuf kernel do`. Other directives are comments.
typedef struct {
    const char *text; // terminated
    int length;
    int label;                 // 0 without one
    int index;                 // in Source.statements
    int first_line, last_line; // in Source.lines; neighbours share a line across a semicolon
    PieceList pieces;
} SourceStatement;

typedef struct {
    const char *path;
    bool fixed_form;
    VEC(SourceLine) lines;
    VEC(SourceStatement *) statements;
    VEC(SourceStatement *) openmp; // its directives; they are statements too only for the GPU
    StringList included;           // every file that was included, once, for dependency lists
} Source;

typedef struct {
    bool fixed_form;
    int fixed_margin; // the last column of fixed form; 0 means 72, and -1 no margin
    bool no_padding;  // a string that is open at the end of a short line does not reach the margin
    bool debug_lines; // those that start with D are code
    bool preprocess;
    bool cuda;    // defines _CUDA and makes `!@cuf` lines and `!$cuf` directives count
    bool openmp;  // makes `!$` lines count; the caller defines _OPENMP
    bool openacc; // makes `!$acc` directives and `!@acc` lines count; the caller defines _OPENACC
    bool openmp_on_gpu; // makes `!$omp` directives count
    StringList macros;  // in command order: "DNAME", "DNAME=value", "DF(x)=value" or "UNAME"
    StringList include_folders;
} SourceOptions;

// Reads `text`, or the file if that is NULL. Reports its errors and always returns a source.
Source *source_read(const char *path, const char *text, size_t length,
                    const SourceOptions *options);

// Line markers. The first names the source for the debugger, even if an included file comes first,
// and returns what a compiler takes the next line to be. Each line then needs one only if it is not
// the line `expected`.
Location source_mark_start(GString *out, const Source *source);
void source_mark_line(GString *out, Location *expected, Location at);

// Appends the lines with line markers, as `-E` prints them.
void source_print(const Source *source, GString *out);

// Adds a statement that was stored elsewhere, as in a module summary, to a source that began as
// `NEW(Source)`. `text` is a SourceStatement's text, and the whole of it lies at `at`.
void source_add_statement(Source *source, int label, const char *text, Location at);

// The physical position of byte `offset` of a statement's text.
Location source_location(const SourceStatement *statement, int offset);

// A copy of part of a statement's text.
const char *source_text(const SourceStatement *statement, Span span);

#endif
