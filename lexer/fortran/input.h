// The lines of a source file and of those it includes, with `#` directives obeyed and removed.
#ifndef CUFC_LEXER_FORTRAN_INPUT_H
#define CUFC_LEXER_FORTRAN_INPUT_H

#include "lexer/fortran/macro.h"

// An open `#if`.
typedef struct {
    Location at;
    bool active;  // its current branch is being read
    bool decided; // no later branch can be
    bool in_else;
    bool asks_for_gfortran; // it, or one round it, has tested __GFORTRAN__
} Conditional;

typedef struct InputFile InputFile;
struct InputFile {
    const char *path;
    char *next;             // its remaining text, which is cut into lines in place
    bool closes_no_comment; // that text is known to have no `*/`
    Location at;
    VEC(Conditional) conditionals;
    InputFile *includer;
    int depth;
};

typedef struct {
    Source *source;
    const SourceOptions *options;
    Macros *macros;
    InputFile *file;  // NULL at the end, or once reading has been given up
    GHashTable *seen; // the identities of included files; true for those with `#pragma once`
    size_t bytes;
    int inclusions;
} Input;

// These report why they cannot, and then leave no file open.
void input_open_file(Input *input, const char *path, Location included_at);
void input_open_text(Input *input, const char *path, const char *text, size_t length,
                     Location included_at);

// Searches beside the including files, then in the include folders.
void input_include(Input *input, const char *name, Location at);

// The next physical line of the current file, or NULL at its end.
char *input_raw_line(Input *input, Location *at);

// The next line of Fortran, or NULL at the end of the input. The caller may change it.
char *input_next_line(Input *input, Location *at);

// Counts text towards the limit on the size of a source. Returns false beyond it.
bool input_account(Input *input, size_t bytes, Location at);

// Makes later inclusions of the current file do nothing.
void input_include_once(Input *input);

// Obeys a `#` directive; `text` follows the `#`.
void input_directive(Input *input, char *text, Location at);

// Appends the following lines to a line, for as long as it ends in a backslash.
void input_splice_lines(Input *input, GString *text);

// Whether the lines being read lie outside every false conditional.
bool input_is_active(const Input *input);

// The two stages of reading. The first fills in the source's lines, and the second its statements.
// Those of fixed form have no blanks yet; see tokenize().
void preprocess(Input *input);
void read_statements(Source *source, const SourceOptions *options);

#endif
