// Classifies a statement, then cuts it into tokens: keywords by their position, the rest by flex.
// Deciding first is what separates `DO10I=1,5` from `DO10I=1.5` and keeps the grammar LALR(1).
#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/mapped_text.h"
#include "lexer/fortran/scanner.lex.h"

#include <string.h>

struct Tokenizer {
    yyscan_t scanner;
    Cursor cursor;
    bool moved; // since flex last read
    StatementPlace place;
    bool fixed_form;
    bool has_records; // DEC's, whose fields follow a dot
    TokenList tokens;
    MappedText spaced;
};

static void release_scanner(void *scanner)
{
    fortran_lex_destroy(scanner);
}

Tokenizer *tokenizer_new(void)
{
    Tokenizer *tokenizer = NEW(Tokenizer);
    fortran_lex_init_extra(&tokenizer->cursor, &tokenizer->scanner);
    arena_adopt(tokenizer->scanner, release_scanner);
    tokenizer->spaced.text = text_buffer();
    return tokenizer;
}

// The text still to be read, after any blanks.
static const char *rest(const Tokenizer *tokenizer)
{
    return skip_blanks(tokenizer->cursor.text + tokenizer->cursor.next);
}

static void move_to(Tokenizer *tokenizer, const char *position)
{
    tokenizer->cursor.next = (int)(position - tokenizer->cursor.text);
    tokenizer->moved = true;
}

// Makes one token of the text up to `end`.
static void take(Tokenizer *tokenizer, int kind, const char *end)
{
    int begin = (int)(rest(tokenizer) - tokenizer->cursor.text);
    move_to(tokenizer, end);
    VEC_PUSH(tokenizer->tokens, (Token){kind, {begin, tokenizer->cursor.next}});
}

// Digits that must not swallow a following exponent letter, as in `REAL*8D1`.
static void take_digits(Tokenizer *tokenizer)
{
    if (g_ascii_isdigit(*rest(tokenizer)))
        take(tokenizer, TOKEN_INTEGER, skip_digits(rest(tokenizer)));
}

// Returns the token of the keyword that it takes, or 0.
static int take_keyword(Tokenizer *tokenizer, const Keyword *table)
{
    const char *text = rest(tokenizer), *longest = text;
    const char first = g_ascii_tolower(*text);
    int token = 0;
    for (const Keyword *keyword = table; keyword->words; keyword++)
        for (const char *const *words = keyword->words; *words; words++) {
            const char *end = **words == first ? skip_words(text, *words) : NULL;
            if (!end || end <= longest || (keyword->before && !skip_words(end, keyword->before)) ||
                (keyword->whole && !tokenizer->fixed_form && is_name_character(*end)) ||
                (keyword->places && !(keyword->places & 1U << tokenizer->place)))
                continue;
            longest = end;
            token = keyword->token;
        }
    if (token)
        take(tokenizer, token, longest);
    return token;
}

// Returns the token's kind, which is 0 at the end.
static int scan_token(Tokenizer *tokenizer)
{
    Cursor *cursor = &tokenizer->cursor;
    if (!*rest(tokenizer))
        return 0;
    if (tokenizer->moved) {
        cursor->buffered = cursor->next;
        fortran_restart(stdin, tokenizer->scanner); // YY_INPUT reads the cursor, not the stream
        tokenizer->moved = false;
    }
    int kind = fortran_lex(tokenizer->scanner);
    const char *token = cursor->text + cursor->begin;
    if (kind == TOKEN_HOLLERITH) { // flex has matched only the count and the `h`
        guint64 count = g_ascii_strtoull(token, NULL, 10);
        if (count > (guint64)(cursor->length - cursor->next))
            kind = TOKEN_INVALID;
        else
            move_to(tokenizer, cursor->text + cursor->next + count);
    }
    // nvfortran reads `.t.` and `.f.` as constants, which they must be where no operand follows.
    if (kind == TOKEN_DEFINED_OPERATOR && (skip_words(token, ".t.") || skip_words(token, ".f.")) &&
        strchr(",)]/", *rest(tokenizer)))
        kind = TOKEN_LOGICAL;
    // The token may start with the dot of `box.weight`, or with the first of `box.lid.weight`.
    int before = tokenizer->tokens.count ? VEC_LAST(tokenizer->tokens).kind : 0;
    if (tokenizer->has_records && (kind == TOKEN_INVALID || kind == TOKEN_DEFINED_OPERATOR) &&
        *token == '.' && (before == TOKEN_NAME || before == ')') &&
        is_name_start(*rest(tokenizer))) {
        kind = '%';
        move_to(tokenizer, token + 1);
    }
    VEC_PUSH(tokenizer->tokens, (Token){kind, {cursor->begin, cursor->next}});
    return kind;
}

// Scans a parenthesised group, if one is next.
static void scan_group(Tokenizer *tokenizer)
{
    if (*rest(tokenizer) != '(')
        return;
    int depth = 0, kind;
    do {
        kind = scan_token(tokenizer);
        depth +=
            (kind == '(' || kind == TOKEN_ARRAY_OPEN) - (kind == ')' || kind == TOKEN_ARRAY_CLOSE);
    } while (kind && depth > 0);
}

static void scan_type_selector(Tokenizer *tokenizer)
{
    if (*rest(tokenizer) == '*') {
        scan_token(tokenizer);
        take_digits(tokenizer);
    }
    scan_group(tokenizer);
}

// From an opening bracket to just after its partner, or to the end of the text.
static const char *skip_brackets(const char *text)
{
    int depth = 0;
    do {
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        text = is_quote(*text) ? skip_string(text) : text + 1;
    } while (*text && depth > 0);
    return text;
}

// A variable followed by `=` or `=>` starts an assignment, unless the rest makes it a do loop.
static bool is_assignment(const char *start)
{
    const char *text = skip_name(start);
    if (text == start)
        return false;
    for (text = skip_blanks(text); *text != '='; text = skip_blanks(text))
        if (*text == '(' || *text == '[')
            text = skip_brackets(text);
        else if (*text == '%' || (*text == '.' && is_name_start(text[1])))
            text = skip_name(skip_blanks(text + 1));
        else
            return false;
    if (!skip_words(start, "do"))
        return true;
    while (*text && *text != ',')
        text = skip_brackets(text);
    return *text != ',';
}

// Whether a procedure's name follows the word `subroutine` or `function`. Without blanks,
// `REALFUNCTIONA(N)` declares an array wherever no procedure may start.
static bool confirms_heading(const Tokenizer *tokenizer, bool is_function, bool typed)
{
    const char *name = rest(tokenizer), *end = skip_name(name);
    if (end == name || !typed)
        return end > name;
    bool may_start = tokenizer->place == PLACE_OUTSIDE || tokenizer->place == PLACE_PROCEDURES;
    if (!is_function)
        return false;
    return *skip_blanks(end) == '(' ? may_start || !tokenizer->fixed_form
                                    : !*skip_blanks(end) && !tokenizer->fixed_form;
}

// Scans the prefixes of a subroutine or function statement. For any other, it consumes nothing.
static bool scan_heading(Tokenizer *tokenizer)
{
    const char *start = rest(tokenizer);
    const int count = tokenizer->tokens.count;
    take(tokenizer, TOKEN_HEADING, start);
    for (bool typed = false;;) {
        bool is_function = skip_words(rest(tokenizer), "function");
        int prefix = take_keyword(tokenizer, PREFIX_KEYWORDS);
        if (prefix == TOKEN_PROCEDURE_KIND) {
            if (confirms_heading(tokenizer, is_function, typed))
                return true;
            break;
        }
        if (!prefix && (typed || !take_keyword(tokenizer, TYPE_KEYWORDS)))
            break;
        typed |= !prefix;
        scan_type_selector(tokenizer);
    }
    tokenizer->tokens.count = count;
    move_to(tokenizer, start);
    return false;
}

// Without `::`, attributes end where a name follows a word with no comma between.
static bool starts_with_attributes(const char *text)
{
    while (*text == ',') {
        text = skip_blanks(skip_name(skip_blanks(text + 1)));
        text = *text == '(' ? skip_blanks(skip_brackets(text)) : text;
    }
    return is_name_character(*text);
}

// FORTRAN 77 allows a comma after `character*8`, and nvfortran after any type.
static void scan_declaration_start(Tokenizer *tokenizer)
{
    bool starred = *rest(tokenizer) == '*';
    scan_type_selector(tokenizer);
    if (*rest(tokenizer) == ',' && !strstr(rest(tokenizer), "::") &&
        (tokenizer->fixed_form ? starred : !starts_with_attributes(rest(tokenizer))))
        move_to(tokenizer, rest(tokenizer) + 1);
}

static bool take_words(Tokenizer *tokenizer, const char *words, int kind)
{
    const char *end = skip_words(rest(tokenizer), words);
    if (end)
        take(tokenizer, kind, end);
    return end;
}

// Scans what follows a keyword as far as flex could not. Returns whether another keyword, or the
// action of an if statement, comes next.
static bool scan_after_keyword(Tokenizer *tokenizer, int keyword)
{
    switch (keyword) {
    case TOKEN_ABSTRACT:
    case TOKEN_ERROR:
        return true;
    case TOKEN_IF:
        scan_group(tokenizer);
        return is_assignment(rest(tokenizer)) || !take_words(tokenizer, "then", TOKEN_THEN);
    case TOKEN_ELSE_IF:
        scan_group(tokenizer);
        take_words(tokenizer, "then", TOKEN_THEN);
        return false;
    case TOKEN_DO:
        take_digits(tokenizer);
        if (*rest(tokenizer) == ',')
            move_to(tokenizer, rest(tokenizer) + 1);
        take_keyword(tokenizer, LOOP_KEYWORDS);
        return false;
    case TOKEN_ASSIGN:
        take_digits(tokenizer);
        take_words(tokenizer, "to", TOKEN_NAME);
        return false;
    case TOKEN_CASE:
    case TOKEN_TYPE_GUARD:
        take_words(tokenizer, "default", TOKEN_NAME);
        return false;
    case TOKEN_FORMAT:
        take(tokenizer, TOKEN_FORMAT_TEXT, tokenizer->cursor.text + tokenizer->cursor.length);
        return false;
    default:
        return false;
    }
}

static void scan_keywords(Tokenizer *tokenizer)
{
    for (bool first = true;; first = false) {
        if (tokenizer->place != PLACE_TYPE && is_assignment(rest(tokenizer)))
            return;
        if (first && scan_heading(tokenizer))
            return;
        if (take_keyword(tokenizer, TYPE_KEYWORDS)) {
            scan_declaration_start(tokenizer);
            return;
        }
        if (!scan_after_keyword(tokenizer, take_keyword(tokenizer, STATEMENT_KEYWORDS)))
            return;
    }
}

// Puts blanks between the words of the statement, and moves its tokens to match.
static void separate_words(Tokenizer *tokenizer, SourceStatement *statement)
{
    const SourceLine compact = {.text = statement->text, .pieces = statement->pieces};
    int copied = 0, inserted = 0;
    VEC_EACH (token, tokenizer->tokens) {
        int begin = token->span.begin;
        const char *at = compact.text + begin;
        if (begin > copied && (is_name_character(at[-1]) || at[-1] == ')') &&
            (is_name_character(*at) || is_quote(*at))) {
            mapped_copy(&tokenizer->spaced, &compact, copied, begin);
            mapped_insert(&tokenizer->spaced, " ");
            copied = begin;
            inserted++;
        }
        token->span = (Span){begin + inserted, token->span.end + inserted};
    }
    if (!inserted)
        return;
    mapped_copy(&tokenizer->spaced, &compact, copied, statement->length);
    SourceLine spaced = mapped_take(&tokenizer->spaced);
    statement->text = spaced.text;
    statement->length = spaced.length;
    statement->pieces = spaced.pieces;
}

TokenList tokenize(Tokenizer *tokenizer, SourceStatement *statement, StatementPlace place,
                   bool fixed_form)
{
    tokenizer->place = place;
    tokenizer->fixed_form = fixed_form && *statement->text != '!';
    tokenizer->has_records |= skip_words(statement->text, "record /") != NULL;
    tokenizer->cursor = (Cursor){.text = statement->text, .length = statement->length};
    tokenizer->moved = true;
    tokenizer->tokens.count = 0;
    const char *end = skip_name(rest(tokenizer)), *colon = skip_blanks(end);
    if (end > rest(tokenizer) && *colon == ':' && colon[1] != ':') {
        take(tokenizer, TOKEN_CONSTRUCT_NAME, end);
        move_to(tokenizer, colon + 1);
    }
    scan_keywords(tokenizer);
    while (scan_token(tokenizer))
        continue;
    if (tokenizer->fixed_form)
        separate_words(tokenizer, statement);
    return tokenizer->tokens;
}
