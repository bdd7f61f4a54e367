// Builds the token list, and reads the directives that the preprocessor leaves in its output.
#include "lexer/c/source.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/c/scan.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t", DIGITS[] = "0123456789";

static const char *const CUDA_SYNTAX[] = {
    "__global__", "__device__", "__shared__", "__constant__", "__managed__", "<<<", NULL,
};

bool c_token_is(const CToken *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

bool c_is_whole_line(const CToken *token)
{
    return token->kind >= C_TOKEN_DEFINITION;
}

bool c_is_openmp_line(const CSource *source, const CToken *token)
{
    return strncmp(source->text + token->offset, "#pragma omp ", strlen("#pragma omp ")) == 0 &&
           c_is_defined(source, "_OPENMP");
}

bool c_span_holds(CSpan span, const CToken *token)
{
    return span.first && span.first <= token && token <= span.last;
}

bool c_is_defined(const CSource *source, const char *macro)
{
    return g_hash_table_contains(source->macros, intern(macro));
}

int c_nesting_change(const CToken *token)
{
    if (token->kind != C_TOKEN_PUNCTUATOR)
        return 0;
    if (strchr("([{", token->text[0]) || c_token_is(token, "<<<"))
        return 1;
    return strchr(")]}", token->text[0]) || c_token_is(token, ">>>") ? -1 : 0;
}

const CToken *c_closing(const CToken *token)
{
    for (int depth = 0; token->kind != C_TOKEN_END; token++) {
        int change = c_nesting_change(token);
        depth += change;
        if (change < 0 && depth <= 0)
            return token;
    }
    return token - 1;
}

CToken *c_scan_add(CScan *scan, CTokenKind kind, const char *text)
{
    CSource *source = scan->source;
    CToken token = {text,
                    scan->at,
                    (unsigned)scan->start,
                    (unsigned)(scan->end - scan->start),
                    .kind = kind,
                    .packing = (uint16_t)scan->packing};
    token.is_system = g_hash_table_contains(scan->system_files, scan->at.file);
    if (!token.is_system && g_strv_contains(CUDA_SYNTAX, text))
        source->is_annotated = true;
    VEC_PUSH(source->tokens, token);
    return &VEC_LAST(source->tokens);
}

// Whether the text starts with one of these, but for blanks.
static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++) {
        const char *own = text, *wanted = *starts;
        for (; *wanted && *(own += strspn(own, BLANKS)) == *wanted; own++)
            wanted++;
        if (!*wanted)
            return true;
    }
    return false;
}

int c_scan_pragma(CScan *scan, const char *line)
{
    static const char *const ATOMIC[] = {"atomic", NULL};
    static const char *const SHARING[] = {"parallelfor", "parallelloop", "for",         "loop",
                                          "simd",        "kernels",      "targetteams", NULL};
    static const char *const FOR_TARGET[] = {
        "target",        "declaretarget", "begindeclaretarget", "requires",
        "declaremapper", "metadirective", "beginmetadirective", NULL};
    const char *sentinel = strstr(line, "pragma") + strlen("pragma");
    sentinel += strspn(sentinel, BLANKS);
    const char *rest = sentinel + strlen("cuf");
    const bool is_on = *sentinel == 'a'   ? scan->dialect.openacc
                       : *sentinel == 'o' ? scan->dialect.openmp
                                          : true;
    if (!is_on && !starts_with_any(rest, ATOMIC)) {
        c_scan_add(scan, starts_with_any(rest, SHARING) ? C_TOKEN_PARALLEL : C_TOKEN_DIRECTIVE, "");
        return 0;
    }
    const bool is_for_device = is_on && (*sentinel != 'o' || starts_with_any(rest, FOR_TARGET));
    scan->source->is_annotated |= is_for_device;
    if (is_for_device && *sentinel != 'c' && !scan->source->first_for_device.line)
        scan->source->first_for_device = scan->at;
    scan->end = scan->start + (size_t)(rest - line);
    scan->pragma = scan->source->tokens.count;
    c_scan_add(scan, C_TOKEN_PRAGMA, intern(text_format("#pragma %.3s", sentinel)));
    return (int)(rest - line);
}

void c_scan_end_pragma(CScan *scan)
{
    CToken *first = &scan->source->tokens.items[scan->pragma];
    first->length = (unsigned)scan->start - first->offset;
    c_scan_add(scan, C_TOKEN_PRAGMA_END, intern("end of line"))->length = 0;
}

// `# 12 "name" flags`, where flag 1 enters a file and flag 3 marks system text. The expansion of a
// system macro has flag 3 too, so only the marker that enters a file is believed.
void c_scan_line_marker(CScan *scan, const char *line)
{
    const char *open = strchr(line, '"'), *close = strrchr(line, '"');
    if (open == close)
        return;
    g_autofree char *name = g_strcompress(text_copy(open + 1, (size_t)(close - open - 1)));
    scan->at.file = intern(name);
    scan->at.line = (int)strtol(line + strcspn(line, DIGITS), NULL, 10) - 1;
    if (strchr(close, '1') && strchr(close, '3'))
        g_hash_table_add(scan->system_files, (void *)scan->at.file);
}

void c_scan_definition(CScan *scan, const char *line)
{
    const char *word = line + strspn(line, "# \t"), *name = word + strcspn(word, BLANKS);
    name += strspn(name, BLANKS);
    g_hash_table_add(scan->source->macros, (void *)intern_span(name, strcspn(name, "( \t")));
    if (g_str_has_prefix(name, "__STDC_VERSION__ "))
        scan->source->is_c23 = strtol(strchr(name, ' '), NULL, 10) >= 202000;
    c_scan_add(scan, C_TOKEN_DEFINITION, "");
}

// The number among a pragma's arguments, or 0.
static int argument_number(const char *line)
{
    for (const char *cursor = line + 1; *cursor; cursor++)
        if (g_ascii_isdigit(*cursor) && strchr("(, \t", cursor[-1]))
            return (int)strtol(cursor, NULL, 0);
    return 0;
}

void c_scan_pack(CScan *scan, const char *line)
{
    const char *action = line + strcspn(line, "(");
    action += strspn(action, "( \t");
    int packing = argument_number(line);
    if (g_str_has_prefix(action, "push")) {
        VEC_PUSH(scan->packings, scan->packing);
        scan->packing = packing ? packing : scan->packing;
    } else if (!g_str_has_prefix(action, "pop")) {
        scan->packing = packing;
    } else if (scan->packings.count > 0) {
        scan->packing = scan->packings.items[--scan->packings.count];
    }
    c_scan_add(scan, C_TOKEN_DIRECTIVE, "");
}

void c_scan_unroll(CScan *scan, const char *line)
{
    bool has_factor = line[strcspn(line, DIGITS)] != '\0';
    c_scan_add(scan, C_TOKEN_UNROLL, "")->value = has_factor ? MAX(argument_number(line), 1) : -1;
}

CSource *c_scan(const char *text, size_t length, CDialect dialect)
{
    CSource *source = NEW(CSource);
    *source = (CSource){text, length, .macros = arena_table()};
    CScan scan = {source, dialect, .at = {.file = intern("<input>"), .line = 1},
                  .system_files = arena_table()};
    c_scan_text(&scan);
    scan.start = scan.end = length;
    if (source->tokens.count > 0)
        scan.at = VEC_LAST(source->tokens).at;
    c_scan_add(&scan, C_TOKEN_END, intern("end of file"));
    if (source->is_annotated)
        c_recover_columns(source);
    return source;
}
