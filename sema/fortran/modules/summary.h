// Module summaries: what cufc keeps about a module for the files that use it. Private to this
// folder. A summary is text:
//
//     cufc module summary VERSION
//     options REAL8 INTEGER8 MANAGED IMPLICIT_NONE HAS_CUDA
//     digest HASH                     of its meaning, and that of the modules it depends on
//     uses MODULE HASH                the digest of a module that it uses
//     find MODULE FOLDER              where that module was found
//     file PATH                       of the statements that follow
//     LINE COLUMN LABEL STATEMENT     a line of 0 stands for the one before
//     checksum HASH                   of all that precedes
//
// The statements are the module's specification part, those of its procedures, and its device
// procedures whole. Paths and statements have C's escapes.
#ifndef CUFC_SEMA_FORTRAN_MODULES_SUMMARY_H
#define CUFC_SEMA_FORTRAN_MODULES_SUMMARY_H

#include "sema/fortran/analysis.h"

#define SUMMARY_SUFFIX ".cufmod"

typedef struct {
    const char *name, *digest;
    const char *folder; // NULL for one of the same file, or of cufc's own
} UsedModule;

typedef struct SummaryContents {
    SemaOptions options;
    bool has_cuda;
    const char *digest;
    VEC(UsedModule) used;
    Source *source;
    const char *folder; // that it was read from
} SummaryContents;

typedef struct {
    GString *lines;
    // What of them can matter to the module's users beyond what gfortran's module file says: no
    // positions, spacing or case, and nothing that is local to a host procedure.
    GString *meaning;
} SummaryStatements;

// For a module that has been analysed.
SummaryStatements summary_statements(const Unit *module, const Source *source);

const char *summary_text(const SummaryContents *contents, const char *statements);

// Returns what is wrong with the text, or NULL.
const char *summary_read(const char *text, size_t length, SummaryContents *contents);

// 16 hexadecimal digits.
const char *summary_hash(const char *text, size_t length);

#endif
