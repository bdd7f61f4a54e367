// The character classes of Fortran source, and small scans built on them.
#ifndef CUFC_LEXER_FORTRAN_CHARACTERS_H
#define CUFC_LEXER_FORTRAN_CHARACTERS_H

#include <glib.h>
#include <stdbool.h>

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\r';
}

static inline bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

static inline bool is_name_start(char c)
{
    return g_ascii_isalpha(c) || c == '_';
}

static inline bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static inline const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static inline const char *skip_digits(const char *text)
{
    while (g_ascii_isdigit(*text))
        text++;
    return text;
}

// Returns `text` itself unless a name starts there.
static inline const char *skip_name(const char *text)
{
    if (is_name_start(*text))
        while (is_name_character(*text))
            text++;
    return text;
}

// From an opening quote to just after the closing one, or to the end of the text.
static inline const char *skip_string(const char *text)
{
    const char quote = *text++;
    while (*text && *text != quote)
        text++;
    return *text ? text + 1 : text;
}

// Matches lower-case `words` in any case, where a blank stands for any number of blanks, even
// none. Returns the end of the match, or NULL.
static inline const char *skip_words(const char *text, const char *words)
{
    for (; *words; words++)
        if (*words == ' ')
            text = skip_blanks(text);
        else if (g_ascii_tolower(*text++) != *words)
            return NULL;
    return text;
}

#endif
