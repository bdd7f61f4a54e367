// Applies edits to the preprocessed text. The space between tokens is always kept, and with it
// the line markers, so a removed construct leaves its lines empty.
#include "codegen/host_c/edits.h"

#include "base/text.h"

#include <stdarg.h>
#include <string.h>

enum { INDENT = 4 };

static const char **spelling_slot(const CEdits *edits, const CToken *token)
{
    return &edits->spellings[token - edits->source->tokens.items];
}

static const char *spelling_of(const CEdits *edits, const CToken *token)
{
    const char *edited = *spelling_slot(edits, token);
    return edited ? edited : token->kind == C_TOKEN_PRAGMA_END ? "" : token->text;
}

void c_replace(CEdits *edits, CSpan span, const char *text)
{
    for (const CToken *token = span.first; token <= span.last; token++)
        *spelling_slot(edits, token) = token == span.first ? text : "";
}

void c_surround(CEdits *edits, CSpan span, const char *before, const char *after)
{
    *spelling_slot(edits, span.first) = text_format("%s%s", before, spelling_of(edits, span.first));
    *spelling_slot(edits, span.last) = text_format("%s%s", spelling_of(edits, span.last), after);
}

const char *c_edited_text(const CEdits *edits, CSpan span)
{
    GString *text = text_buffer();
    for (const CToken *token = span.first; token <= span.last; token++) {
        if (token > span.first && c_needs_space(token - 1, token))
            g_string_append_c(text, ' ');
        g_string_append(text, spelling_of(edits, token));
    }
    return text->str;
}

GString *c_apply_edits(const CEdits *edits)
{
    const CSource *source = edits->source;
    GString *out = text_buffer();
    size_t copied = 0;
    VEC_EACH (token, source->tokens) {
        const char *spelling = *spelling_slot(edits, token);
        if (!spelling && token->kind != C_TOKEN_END)
            continue;
        g_string_append_len(out, source->text + copied, (gssize)(token->offset - copied));
        g_string_append(out, spelling ? spelling : "");
        copied = token->offset + token->length;
    }
    return out;
}

const char *c_quoted(const char *text)
{
    GString *quoted = g_string_append_c(text_buffer(), '"');
    for (; *text; text++) {
        if (g_ascii_iscntrl(*text) || strchr("\"\\?", *text))
            g_string_append_printf(quoted, "\\%03o", *text);
        else
            g_string_append_c(quoted, *text);
    }
    return g_string_append_c(quoted, '"')->str;
}

const char *c_quoted_site(const CToken *token)
{
    return c_quoted(text_format("%s:%d", token->at.file, token->at.line));
}

CCode c_new_code(const CToken *anchor)
{
    return (CCode){text_buffer(), anchor, 0};
}

// Flag 3 marks system text, in which the host compiler finds nothing to warn about.
static void append_marker(const CCode *code, bool is_system)
{
    Location at = code->anchor->at;
    g_string_append_printf(code->text, "\n# %d %s%s\n", at.line, c_quoted(at.file),
                           is_system ? " 3" : "");
}

void c_line(CCode *code, const char *format, ...)
{
    code->depth -= format[0] == '}';
    append_marker(code, true);
    g_string_append_printf(code->text, "%*s", format[0] == '#' ? 0 : INDENT * code->depth, "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(code->text, format, arguments);
    va_end(arguments);
    code->depth += g_str_has_suffix(format, "{");
}

const char *c_finish_code(const CCode *code)
{
    append_marker(code, code->anchor->is_system);
    return code->text->str;
}
