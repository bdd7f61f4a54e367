// The preprocessor's macros: their definitions, their expansion, and `#if` conditions.
#ifndef CUFC_LEXER_FORTRAN_MACRO_H
#define CUFC_LEXER_FORTRAN_MACRO_H

#include "lexer/fortran/mapped_text.h"

typedef enum { MACRO_OBJECT, MACRO_FUNCTION, MACRO_FILE, MACRO_LINE } MacroKind;

typedef struct {
    MacroKind kind;
    Origin origin;          // its name and definition
    uint16_t origin_number; // once it has been used
    StringList parameters;  // interned
    bool variadic;          // the last parameter takes all remaining arguments
    const char *body;
    bool fills_strings; // parameters are replaced inside strings too, as gfortran does it
    bool expanding;
} Macro;

typedef struct {
    GHashTable *by_name;
    size_t line_bytes, expanded_bytes;
    MappedText result;
} Macros;

Macros *macros_new(void);

// `definition` is what follows `#define`.
void macros_define(Macros *macros, const char *definition, Location at, bool is_for_gfortran);
void macros_undefine(Macros *macros, const char *name, size_t length);
Macro *macros_find(const Macros *macros, const char *name, size_t length);

// The end of the name, number, string, dotted operator or single character at `text`. A number
// stops after the underscore of its kind, so that the kind may be a macro.
const char *skip_macro_word(const char *text);

typedef enum {
    EXPANSION_DONE,
    EXPANSION_UNFINISHED, // the arguments of a macro go on beyond the line, which is unchanged
    EXPANSION_FAILED,     // and reported
} Expansion;

// Expands the macros from byte `start` up to any comment.
Expansion macros_expand_line(Macros *macros, SourceLine *line, int start);

// Expands the rest of a `#` directive, `defined` included. Returns NULL after an error.
const char *macros_expand_directive(Macros *macros, const char *text, Location at);

// The truth of an expanded `#if` expression; false after an error.
bool condition_holds(const char *text, Location at);

#endif
