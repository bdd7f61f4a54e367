// Expands the macros in pragmas, by way of a second run of the system preprocessor.
#include "base/text.h"
#include "lexer/c/scan.h"

#include <string.h>

// A cuf pragma's own words take this prefix on the way, so that a macro named `max` leaves them
// alone.
static const char SHIELD[] = "cufc_clause_", SEPARATOR[] = "cufc_end_of_pragma";

static const char *const CLAUSE_WORDS[] = {
    "kernel", "do",     "device",  "scratch", "reduce", "reduction", "private",
    "copy",   "copyin", "copyout", "kind",    "max",    "place",     NULL,
};

const char *c_pragma_input(const CSource *source)
{
    GString *out = text_buffer();
    size_t needed = 0;
    VEC_EACH (line, source->tokens) {
        if (line->kind == C_TOKEN_DEFINITION)
            g_string_append_c(
                g_string_append_len(out, source->text + line->offset, (gssize)line->length), '\n');
        if (line->kind != C_TOKEN_PRAGMA)
            continue;
        const CToken *token = line + 1;
        for (int depth = 0; token->kind != C_TOKEN_PRAGMA_END && token->kind != C_TOKEN_END;
             token++) {
            bool is_clause = depth == 0 && c_token_is(line, "#pragma cuf") &&
                             g_strv_contains(CLAUSE_WORDS, token->text);
            g_string_append_printf(out, " %s%s", is_clause ? SHIELD : "", token->text);
            depth += c_nesting_change(token);
        }
        g_string_append_printf(out, " %s\n", SEPARATOR);
        needed = out->len;
    }
    return needed ? g_string_truncate(out, needed)->str : NULL;
}

// Takes the location of the same token among those the user wrote, and moves `written` past it.
static Location written_location(const CToken **written, const char *text)
{
    for (const CToken *token = *written; token->kind != C_TOKEN_END; token++) {
        if (token->text == text) {
            *written = token + 1;
            return token->at;
        }
        if (token->kind == C_TOKEN_PRAGMA_END || c_nesting_change(token))
            break;
    }
    return (*written)->at;
}

// Appends the expansion of `pragma`, and returns the start of the next one.
static const CToken *splice(CTokenList *out, const CToken *pragma, const CToken *expanded)
{
    const CToken *written = pragma + 1;
    for (; expanded->kind != C_TOKEN_END; expanded++) {
        if (c_token_is(expanded, SEPARATOR))
            return expanded + 1;
        CToken token = {expanded->text, .kind = expanded->kind,
                        .offset = pragma->offset + pragma->length};
        if (g_str_has_prefix(token.text, SHIELD))
            token.text = intern(token.text + strlen(SHIELD));
        token.at = written_location(&written, token.text);
        VEC_PUSH(*out, token);
    }
    return expanded;
}

void c_splice_pragmas(CSource *source, const char *expanded)
{
    const CToken *next = c_scan(expanded, strlen(expanded), (CDialect){0})->tokens.items;
    const CTokenList old = source->tokens;
    source->tokens = (CTokenList){0};
    VEC_EACH (token, old) {
        VEC_PUSH(source->tokens, *token);
        if (token->kind != C_TOKEN_PRAGMA)
            continue;
        next = splice(&source->tokens, token, next);
        while (token[1].kind != C_TOKEN_PRAGMA_END && token[1].kind != C_TOKEN_END)
            token++;
    }
}
