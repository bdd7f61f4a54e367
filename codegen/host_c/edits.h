// Changes to the preprocessed text, token by token, and the generated code that goes into them.
#ifndef CUFC_CODEGEN_HOST_C_EDITS_H
#define CUFC_CODEGEN_HOST_C_EDITS_H

#include "lower/c/lower.h"

typedef struct {
    const CSource *source;
    const char **spellings; // by token; NULL leaves it as it is
} CEdits;

// Statements that stand in for one construct of the user's.
typedef struct {
    GString *text;
    const CToken *anchor;
    int depth;
} CCode;

// ---- edits.c ----

void c_replace(CEdits *edits, CSpan span, const char *text);
void c_surround(CEdits *edits, CSpan span, const char *before, const char *after);
// On one line, with the edits made so far.
const char *c_edited_text(const CEdits *edits, CSpan span);
GString *c_apply_edits(const CEdits *edits);

CCode c_new_code(const CToken *anchor);
// Lines that start or end with a brace set the indentation.
void c_line(CCode *code, const char *format, ...) G_GNUC_PRINTF(2, 3);
// With a line marker that leads back to the anchor.
const char *c_finish_code(const CCode *code);
const char *c_quoted(const char *text);
const char *c_quoted_site(const CToken *token);

// ---- launches.c ----

// Arguments that give a grid and a block. Extents from `depth` on are 1, and earlier ones that
// are not written are left to the runtime.
const char *c_shape_arguments(const CEdits *edits, const CChevrons *chevrons, int depth);
const char *c_stream_argument(const CEdits *edits, const CChevrons *chevrons);
// Passes the arguments that no copy clause names, and launches.
void c_write_launch(CCode *code, const CLaunch *launch);
// The body that the host has for a kernel.
const char *c_kernel_stub(const CLaunch *launch);
void c_patch_chevrons(CEdits *edits, const CExpr *launch);
void c_write_exporter(CCode *code, const CArgument *argument);
const char *c_storage_text(const CSymbol *variable);

// ---- directives.c ----

// An expression for the runtime's flags.
const char *c_actions_text(unsigned actions);
// Opens a region of the runtime, which lasts to the end of the block. `kind` is an expression.
void c_open_directive(CCode *code, const CEdits *edits, const CStmt *directive, const char *kind);
void c_write_data(CCode *code, const CEdits *edits, const CStmt *directive, const CItem *item);
void c_write_attachment(CCode *code, const CEdits *edits, const CStmt *directive,
                        const CItem *item);
// Puts the code in place of the pragma, and that many closing braces after the statement.
void c_enclose(CEdits *edits, const CStmt *directive, const CCode *opening, int braces);
// For `use_device`. It must come before any edit that quotes the statements.
void c_rename_device_data(CEdits *edits, const CStmt *directive);
void c_patch_directive(CEdits *edits, const CStmt *directive);
void c_write_declared_data(CCode *code, const CLowered *lowered);

// ---- constructs.c ----

void c_patch_construct(CEdits *edits, const CLaunch *launch);
// Keeps a directive's variables private where the host runs the construct round it.
void c_patch_inner_directive(CEdits *edits, const CStmt *directive);

// ---- entities.c ----

// Redirects what host code does with kernels and device variables, or refuses it.
void c_patch_entities(CEdits *edits, const CLowered *lowered);

// ---- loops.c ----

// What stands for the whole statement. It leaves edits inside that, which it must replace.
const char *c_loop_code(CEdits *edits, const CLaunch *launch);

// ---- stretches.c ----

// Comes after the edits of the statements that they enclose.
void c_patch_stretches(CEdits *edits, const IrUnit *unit);

#endif
