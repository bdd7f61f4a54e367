// Changes to a Fortran source file, recorded against its syntax tree. Whatever has no edit is
// later copied as it stands (writer.h). Generated code is free-form text with one statement on
// each line; the writer sees to source form, the user's labels and one-line ifs.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_TEXT_EDITS_H
#define CUFC_CODEGEN_HOST_FORTRAN_TEXT_EDITS_H

#include "parser/fortran/ast.h"

typedef struct {
    Span span;
    const char *text;
} Replacement;

typedef VEC(Replacement) ReplacementList; // in order, and disjoint

// What happens to one statement or construct. The three texts are whole lines, or NULL.
typedef struct {
    const char *lead; // above the directive comments that govern the statement
    const char *before, *after;
    const char *instead; // "" leaves only its label
    bool is_removed;     // see edit_remove()
    bool only_first;     // `instead` stands for a construct's first statement, not for all of it
} StmtEdit;

typedef struct {
    const SyntaxTree *tree;
    GHashTable *replacements; // SourceStatement -> ReplacementList
    GHashTable *statements;   // Stmt -> StmtEdit
    GHashTable *comments;     // SourceLine -> StmtEdit
    GHashTable *removed_units;
} Edits;

Edits *edits_new(const SyntaxTree *tree);

// A copy of the replacements within a statement, for text that is to stand beside it.
Edits *edits_draft(const Edits *edits, const Stmt *stmt);

// Replaces a span, together with any earlier replacements inside it. So rewrite from the leaves
// up, building each new text from edited_span() of its parts. Part of what has been replaced is
// gone, and takes no edit.
void edit_span(Edits *edits, const SourceStatement *source, Span span, const char *text);
void edit_expr(Edits *edits, const Expr *expr, const char *text);

const char *edited_span(const Edits *edits, const SourceStatement *source, Span span);
const char *edited_expr(const Edits *edits, const Expr *expr);
const char *edited_stmt(const Edits *edits, const Stmt *stmt);

// Puts lines round a statement or a whole construct, outside those that are there already.
// Either text may be NULL.
void edit_enclose(Edits *edits, const Stmt *stmt, const char *before, const char *after);

// Adds lines above a statement and above any OpenMP directive that belongs to it, and above those
// added earlier: the place for code that must run on entry to a procedure.
void edit_lead(Edits *edits, const Stmt *stmt, const char *lines);

// Puts lines in the place of a statement or a whole construct.
void edit_replace(Edits *edits, const Stmt *stmt, const char *lines);

// Likewise, but of a construct only the first statement goes.
void edit_replace_first(Edits *edits, const Stmt *stmt, const char *lines);

// Removes a statement or a whole construct, with its label and the comments above it.
void edit_remove(Edits *edits, const Stmt *stmt);
void edit_remove_unit(Edits *edits, const Unit *unit);

// The edit of the comment at a position in Source.lines, to be filled in.
StmtEdit *edit_comment(Edits *edits, int line);

// NULL where nothing was recorded.
const StmtEdit *edit_of(const Edits *edits, const Stmt *stmt);

// Joins two groups of lines, either of which may be NULL or empty.
const char *join_lines(const char *first, const char *second);

// The last statement that lies inside a construct, which is `stmt` itself for any other.
const Stmt *last_statement(const Stmt *stmt);

// The edited source, in its own form; `fixed_margin` is as in SourceOptions. For a reader, a line
// marker stands only where the user's line changes. A compiler counts the lines after a marker, so
// its messages and debug tables need one on every generated line.
const char *write_source(Edits *edits, int fixed_margin, bool marks_every_line);

#endif
