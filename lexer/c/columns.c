// Gives tokens their columns by finding them again in the user's own lines. A token that came
// from a macro's body gets the column of the macro's name.
#include "base/arena.h"
#include "lexer/c/scan.h"

#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static const char *physical_line(GHashTable *files, Location at)
{
    StringList *lines = g_hash_table_lookup(files, at.file);
    if (!lines) {
        lines = NEW(StringList);
        g_hash_table_insert(files, (void *)at.file, lines);
        char *rest = NULL;
        if (g_file_test(at.file, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(at.file, &rest, NULL, NULL) &&
            g_str_has_prefix(arena_adopt(rest, g_free), BYTE_ORDER_MARK))
            rest += strlen(BYTE_ORDER_MARK);
        while (rest)
            VEC_PUSH(*lines, strsep(&rest, "\n"));
    }
    return at.line >= 1 && at.line <= lines->count ? lines->items[at.line - 1] : "";
}

static const char *skip_space(const char *cursor)
{
    for (;;) {
        cursor += strspn(cursor, " \t");
        const char *end = g_str_has_prefix(cursor, "/*") ? strstr(cursor + 2, "*/") : NULL;
        if (!end)
            return cursor;
        cursor = end + 2;
    }
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

// The token's place at or after `cursor`: only a word may lie further on, past a macro's name.
static const char *find_token(const char *line, const char *cursor, const CToken *token)
{
    if (token->kind != C_TOKEN_WORD)
        return g_str_has_prefix(cursor, token->text) ? cursor : NULL;
    size_t length = strlen(token->text);
    for (; (cursor = strstr(cursor, token->text)); cursor++)
        if (!is_word_byte(cursor[length]) && (cursor == line || !is_word_byte(cursor[-1])))
            return cursor;
    return NULL;
}

void c_recover_columns(CSource *source)
{
    GHashTable *files = arena_table();
    Location previous = {0};
    const char *line = "", *cursor = line;
    VEC_EACH (token, source->tokens) {
        if (token->is_system || !token->at.file || c_is_whole_line(token))
            continue;
        if (token->at.file != previous.file || token->at.line != previous.line)
            cursor = line = physical_line(files, token->at);
        previous = token->at;
        cursor = skip_space(cursor);
        const char *found = find_token(line, cursor, token);
        token->at.column = (int)((found ? found : cursor) - line) + 1;
        if (found)
            cursor = found + strlen(token->text);
    }
}
