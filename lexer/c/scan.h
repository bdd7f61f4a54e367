// What the flex scanner shares with the code round it.
#ifndef CUFC_LEXER_C_SCAN_H
#define CUFC_LEXER_C_SCAN_H

#include "lexer/c/source.h"

typedef struct {
    CSource *source;
    CDialect dialect;
    size_t start, end; // of the current match
    Location at;
    GHashTable *system_files;
    int pragma; // position of the open pragma's first token
    int packing;
    VEC(int) packings; // saved by #pragma pack(push)
} CScan;

// Runs the scanner over the whole source.
void c_scan_text(CScan *scan);

// Appends the current match as a token, spelled `text`.
CToken *c_scan_add(CScan *scan, CTokenKind kind, const char *text);
void c_scan_end_pragma(CScan *scan);

// Each takes the text of a whole line. The first returns how much of it precedes the pragma's own
// tokens, or 0 if the pragma is not to be read.
int c_scan_pragma(CScan *scan, const char *line);
void c_scan_line_marker(CScan *scan, const char *line);
void c_scan_definition(CScan *scan, const char *line);
void c_scan_pack(CScan *scan, const char *line);
void c_scan_unroll(CScan *scan, const char *line);

// The preprocessor keeps lines but not columns. Finds those again in the user's files.
void c_recover_columns(CSource *source);

#endif
