// Turns source tokens into the grammar's. It tells keywords and typedef names from other words,
// joins the few constructs that take two tokens to recognise, and passes over attributes.
#include "base/arena.h"
#include "base/text.h"
#include "parser/c/c_grammar.tab.h"
#include "parser/c/parse.h"

#include <string.h>

// Tokens that the grammar never sees.
enum { ATTRIBUTE = -1, EXTENSION = -2 };

typedef struct {
    const char *spelling;
    int token;
} Keyword;

static const char TYPE_WORDS[] =
    "void _Bool char int float double __int128 __int128_t __uint128_t __builtin_va_list "
    "__builtin_ms_va_list __builtin_sysv_va_list __float80 __float128 __fp16 __bf16 _Float16 "
    "_Decimal32 _Decimal64 _Decimal128";

// Under clang these are typedef names.
static const char GCC_TYPE_WORDS[] = " _Float32 _Float32x _Float64 _Float64x _Float128";

// GNU C spells each as `__word` and as `__word__`.
static const Keyword GNU_KEYWORDS[] = {
    {"alignof", C_YY_ALIGNOF}, {"asm", C_YY_ASM},       {"attribute", ATTRIBUTE},
    {"complex", C_YY_COMPLEX}, {"const", C_YY_CONST},   {"imag", C_YY_IMAG},
    {"inline", C_YY_INLINE},   {"real", C_YY_REAL},     {"restrict", C_YY_RESTRICT},
    {"signed", C_YY_SIGNED},   {"typeof", C_YY_TYPEOF}, {"volatile", C_YY_VOLATILE},
};

static const Keyword C23_KEYWORDS[] = {
    {"bool", C_YY_TYPE_WORD},
    {"true", C_YY_NUMBER},
    {"false", C_YY_NUMBER},
    {"nullptr", C_YY_NUMBER},
    {"alignas", C_YY_ALIGNAS},
    {"alignof", C_YY_ALIGNOF},
    {"constexpr", C_YY_CONST},
    {"static_assert", C_YY_STATIC_ASSERT},
    {"thread_local", C_YY_THREAD_LOCAL},
    {"typeof", C_YY_TYPEOF},
};

static const int LITERAL_TOKENS[] = {
    [C_TOKEN_NUMBER] = C_YY_NUMBER,        [C_TOKEN_CHARACTER] = C_YY_CHARACTER,
    [C_TOKEN_STRING] = C_YY_STRING,        [C_TOKEN_STRAY] = C_YY_C_YYUNDEF,
    [C_TOKEN_PRAGMA_END] = C_YY_C_YYUNDEF,
};

void c_define_token(CNames *names, const char *spelling, int token)
{
    g_hash_table_insert(names->keywords, (void *)intern(spelling), GINT_TO_POINTER(token));
}

static int look_up(GHashTable *table, const CToken *token)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table, token->text));
}

static bool starts_attribute(const CNames *names, const CToken *token)
{
    if (token->kind == C_TOKEN_WORD)
        return look_up(names->keywords, token) == ATTRIBUTE;
    return c_token_is(token, "[") && c_token_is(token + 1, "[");
}

// The first token at or after this one that the grammar sees.
static const CToken *visible(const CNames *names, const CToken *token)
{
    for (;; token++) {
        if (starts_attribute(names, token))
            token = c_closing(token);
        else if (!c_is_whole_line(token) && look_up(names->keywords, token) != EXTENSION)
            return token;
    }
}

int c_classify_name(const CParser *parser, const CToken *name)
{
    bool is_typedef = g_hash_table_contains(parser->names->typedefs, name->text);
    return is_typedef ? C_YY_TYPEDEF_NAME : C_YY_IDENTIFIER;
}

// Whether `token` lies directly inside the chevrons of a launch configuration.
static bool in_chevrons(const CSource *source, const CToken *token)
{
    for (int depth = 0; token > source->tokens.items && !c_token_is(token, ";"); token--) {
        depth += c_nesting_change(token - 1);
        if (depth > 0)
            return c_token_is(token - 1, "<<<");
    }
    return false;
}

static int word_token(const CParser *parser, CSpan *span)
{
    const CNames *names = parser->names;
    const CToken *word = span->first, *next = visible(names, word + 1);
    int keyword = look_up(names->keywords, word);
    if (keyword == C_YY_ASM)
        span->last = c_closing(word);
    if (keyword == C_YY_AUTO && names->unit->source->is_c23 && next->kind == C_TOKEN_WORD &&
        c_token_is(next + 1, "="))
        return C_YY_AUTO_TYPE;
    if (keyword == C_YY_ATOMIC && c_token_is(next, "(")) {
        span->last = next;
        return C_YY_ATOMIC_TYPE;
    }
    if (c_token_is(word, "stream") && c_token_is(next, "=") &&
        in_chevrons(names->unit->source, word)) {
        span->last = next;
        return C_YY_STREAM;
    }
    return keyword ? keyword : c_classify_name(parser, word);
}

int c_next_token(CParser *parser, CSpan *span)
{
    const CToken *token = visible(parser->names, parser->next);
    *span = (CSpan){token, token};
    int start = parser->start_token;
    parser->start_token = 0;
    if (start)
        return start;
    if (token->kind == C_TOKEN_END || (parser->end && token >= parser->end))
        return C_YY_YYEOF;
    int result = 0;
    if (token->kind == C_TOKEN_PRAGMA) {
        const CPragma *pragma = g_hash_table_lookup(parser->names->pragmas, token);
        *span = pragma->span;
        result = c_pragma_token(pragma);
    } else if (token->kind == C_TOKEN_WORD) {
        result = word_token(parser, span);
    } else if (token->kind == C_TOKEN_PUNCTUATOR) {
        result = token->text[1] ? look_up(parser->names->keywords, token) : token->text[0];
    } else {
        result = LITERAL_TOKENS[token->kind];
    }
    parser->next = span->last + 1;
    return result;
}

void c_syntax_error(const CParser *parser, CSpan found, const char *expected)
{
    const CToken *token = found.first, *before = token - 1;
    bool follows_name = token > parser->names->unit->source->tokens.items &&
                        before->kind == C_TOKEN_WORD && !look_up(parser->names->keywords, before) &&
                        c_classify_name(parser, before) == C_YY_IDENTIFIER;
    bool is_end = token->kind == C_TOKEN_END || token->kind == C_TOKEN_PRAGMA_END;
    if (token->kind == C_TOKEN_WORD && follows_name && before->at.line == token->at.line)
        error_at(before->at, "unknown type name '%s'", before->text);
    else
        error_at(token->at, "syntax error at %s%s%s%s%s", is_end ? "the " : "'", token->text,
                 is_end ? "" : "'", *expected ? "; expected " : "", expected);
}

// ---- Attributes ----

static const char *plain_name(const CToken *word)
{
    size_t length = strlen(word->text);
    bool is_wrapped = length > 4 && g_str_has_prefix(word->text, "__");
    return is_wrapped ? intern_span(word->text + 2, length - 4) : word->text;
}

static CExpr *parse_argument(const CParser *outer, const CToken *open)
{
    CParser parser = {outer->names, open + 1, c_closing(open), .start_token = C_YY_START_ARGUMENT};
    c_yyparse(&parser);
    return parser.argument;
}

static void read_attributes(const CParser *parser, CSpan group, CAttributes *attributes)
{
    for (const CToken *word = group.first + 1; word < group.last; word++) {
        if (word->kind != C_TOKEN_WORD)
            continue;
        const char *name = plain_name(word);
        bool has_arguments = c_token_is(word + 1, "(");
        if (text_equal(name, "packed"))
            attributes->is_packed = true;
        else if (text_equal(name, "aligned"))
            VEC_PUSH(attributes->alignments,
                     has_arguments ? parse_argument(parser, word + 1) : NULL);
        else if (text_equal(name, "mode") && has_arguments)
            attributes->mode = plain_name(word + 2);
        else if (text_equal(name, "vector_size") || text_equal(name, "ext_vector_type") ||
                 text_equal(name, "scalar_storage_order") || text_equal(name, "ms_struct") ||
                 text_equal(name, "cleanup"))
            attributes->unknown_layout = name;
        if (has_arguments)
            word = c_closing(word);
    }
}

void c_take_attributes(CParser *parser, CSpan span, CAttributes *attributes)
{
    const CNames *names = parser->names;
    const CToken *end = visible(names, span.last + 1);
    for (const CToken *token = span.first; token < end; token++) {
        if (c_token_is(token, "{")) {
            token = c_closing(token);
        } else if (starts_attribute(names, token)) {
            CSpan group = {token, c_closing(token)};
            if (g_hash_table_add(names->taken, (void *)token))
                read_attributes(parser, group, attributes);
            token = group.last;
        }
    }
}

CDeclaration *c_new_declaration(CParser *parser, CSpecifiers *specifiers, CSpan span)
{
    CDeclaration *declaration = NEW(CDeclaration);
    // It starts with the attributes that directly precede it.
    const CToken *start = parser->names->unit->source->tokens.items, *cursor = span.first;
    while (cursor > start && c_token_is(cursor - 1, ")")) {
        int depth = 0;
        do
            depth += c_nesting_change(--cursor);
        while (depth < 0 && cursor > start);
        if (cursor == start || !starts_attribute(parser->names, --cursor))
            break;
        span.first = cursor;
    }
    declaration->span = span;
    declaration->specifiers = specifiers;
    c_take_attributes(parser, span, &specifiers->attributes);
    return declaration;
}

CUnit *c_parse(CSource *source)
{
    CUnit *unit = NEW(CUnit);
    unit->source = source;
    CNames names = {unit, arena_table(), arena_table(), .taken = arena_table(),
                    .pragmas = arena_table()};
    c_read_pragmas(&names, source);
    c_define_tokens(&names);
    g_auto(GStrv) types = g_strsplit(
        text_format("%s%s", TYPE_WORDS, c_is_defined(source, "__clang__") ? "" : GCC_TYPE_WORDS),
        " ", -1);
    for (char **word = types; *word; word++)
        c_define_token(&names, *word, C_YY_TYPE_WORD);
    for (size_t i = 0; i < G_N_ELEMENTS(GNU_KEYWORDS); i++) {
        Keyword word = GNU_KEYWORDS[i];
        c_define_token(&names, text_format("__%s", word.spelling), word.token);
        c_define_token(&names, text_format("__%s__", word.spelling), word.token);
        if ((word.token == C_YY_ASM || word.token == C_YY_TYPEOF) &&
            !c_is_defined(source, "__STRICT_ANSI__"))
            c_define_token(&names, word.spelling, word.token);
    }
    c_define_token(&names, "__thread", C_YY_THREAD_LOCAL);
    c_define_token(&names, "__builtin_convertvector", C_YY_VA_ARG);
    c_define_token(&names, "__extension__", EXTENSION);
    for (size_t i = 0; source->is_c23 && i < G_N_ELEMENTS(C23_KEYWORDS); i++)
        c_define_token(&names, C23_KEYWORDS[i].spelling, C23_KEYWORDS[i].token);
    CParser parser = {&names, source->tokens.items, .start_token = C_YY_START_UNIT};
    c_yyparse(&parser);
    return unit;
}
