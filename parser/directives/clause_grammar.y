/* The clauses of every directive language. A directive's name is read as clauses too. An argument is
   any run of tokens whose brackets match: its meaning is the host language's. */
%require "3.8"
%expect 0
%define api.pure full
%define api.prefix {clause_grammar_}
%define api.token.prefix {CLAUSE_TOKEN_}
%define api.value.type union
%define api.location.type {TokenRange}
%locations
%param {ClauseParser *p}

%code requires {
#include "parser/directives/directive.h"

typedef struct {
    int first, end;
} TokenRange;

typedef struct {
    TokenRange tokens;
    bool precedes_colon;
} Phrase;

typedef VEC(Phrase) PhraseList;

typedef struct {
    DirectiveTokenList tokens;
    int next;
    Directive result;
} ClauseParser;
}

%code {
#include "base/text.h"

#include <string.h>

#define YYLLOC_DEFAULT(range, parts, count)                                                        \
    ((range) = (TokenRange){(count) ? YYRHSLOC(parts, 1).first : YYRHSLOC(parts, 0).end,           \
                            YYRHSLOC(parts, count).end})

static int yylex(YYSTYPE *value, TokenRange *range, ClauseParser *p);
static void yyerror(const TokenRange *range, ClauseParser *p, const char *message);
static void add_clause(ClauseParser *p, int name, PhraseList phrases);
}

%token WORD OTHER
%type <PhraseList> phrases

%%

clauses: %empty | clauses clause | clauses ',';

clause
  : WORD                            { add_clause(p, @1.first, (PhraseList){0}); }
  | WORD '(' ')'                    { add_clause(p, @1.first, (PhraseList){0}); }
  | WORD '(' phrases ')'            { add_clause(p, @1.first, $3); }
  ;

phrases
  : phrase                          { $$ = (PhraseList){0}; VEC_PUSH($$, (Phrase){.tokens = @1}); }
  | phrases ',' phrase              { $$ = $1; VEC_PUSH($$, (Phrase){.tokens = @3}); }
  | phrases ':' phrase              { $$ = $1; VEC_LAST($$).precedes_colon = true;
                                      VEC_PUSH($$, (Phrase){.tokens = @3}); }
  ;

phrase: part | phrase part;

/* The colon of C's `a ? b : c` ends no phrase. */
part: WORD | OTHER | '(' inner ')' | '[' inner ']' | '?' branch ':';
inner: %empty | inner part | inner ',' | inner ':';
branch: %empty | branch part | branch ',';

%%

// These take words, or a mixture that does not matter, rather than expressions.
static const char *const WITH_WORDS[] = {
    "affinity", "aligned", "allocate", "atomic_default_mem_order", "bind", "critical", "default",
    "defaultmap", "device_type", "dtype", "fail", "flush", "hint", "kind", "match", "order",
    "place", "proc_bind", "uses_allocators", NULL};

// In these, a word before a colon belongs to the next argument alone.
static const char *const WITH_KEYWORDS[] = {"gang", "vector", "wait", "worker", NULL};

// In these, a colon follows the arguments and not the modifiers.
static const char *const WITH_STEP[] = {"linear", "num_teams", NULL};

// Commas between modifiers are optional, and what one has in parentheses is passed over.
static void add_modifiers(const ClauseParser *p, Clause *clause, TokenRange range)
{
    for (int k = range.first, depth = 0; k < range.end; k++) {
        const char *text = p->tokens.items[k].text;
        depth += text_equal(text, "(");
        if (depth == 0)
            VEC_PUSH(clause->modifiers, text);
        depth -= text_equal(text, ")");
    }
}

static void add_clause(ClauseParser *p, int name, PhraseList phrases)
{
    Clause clause = {p->tokens.items[name].text, .at = p->tokens.items[name].at, .position = name};
    const bool has_keywords = g_strv_contains(WITH_KEYWORDS, clause.name);
    const bool has_step = g_strv_contains(WITH_STEP, clause.name);
    int modifiers = g_strv_contains(WITH_WORDS, clause.name) ? phrases.count : 0;
    for (int k = modifiers; k < phrases.count && !has_keywords && !has_step; k++)
        modifiers = phrases.items[k].precedes_colon ? k + 1 : modifiers;
    modifiers += g_str_has_suffix(clause.name, "schedule"); // its kind
    const char *keyword = NULL;
    for (int k = 0; k < phrases.count; k++) {
        const Phrase phrase = phrases.items[k];
        if (k < modifiers) {
            add_modifiers(p, &clause, phrase.tokens);
        } else if (has_keywords && phrase.precedes_colon && !keyword) {
            keyword = p->tokens.items[phrase.tokens.first].text;
        } else {
            VEC_PUSH(clause.arguments, (DirectiveArgument){keyword, phrase.tokens.first,
                                                           phrase.tokens.end, {NULL}});
            keyword = has_step && phrase.precedes_colon ? "step" : NULL;
        }
    }
    VEC_PUSH(p->result.clauses, clause);
}

static int yylex(YYSTYPE *value, TokenRange *range, ClauseParser *p)
{
    (void)value;
    *range = (TokenRange){p->next, p->next + 1};
    if (p->next == p->tokens.count)
        return 0;
    const DirectiveToken token = p->tokens.items[p->next++];
    if (token.is_word)
        return CLAUSE_TOKEN_WORD;
    if (text_equal(token.text, "(/") || text_equal(token.text, "{"))
        return '[';
    if (text_equal(token.text, "/)") || text_equal(token.text, "}"))
        return ']';
    return strlen(token.text) == 1 && strchr("()[],:?", *token.text) ? *token.text
                                                                     : CLAUSE_TOKEN_OTHER;
}

static void yyerror(const TokenRange *range, ClauseParser *p, const char *message)
{
    p->result.error_position = range->first;
    p->result.error = !text_equal(message, "syntax error")
                          ? "the directive's brackets are nested too deeply"
                      : range->first < p->tokens.count
                          ? text_format("unexpected '%.40s'", p->tokens.items[range->first].text)
                          : "expected ')' before the end of the directive";
}

Directive parse_clauses(DirectiveTokenList tokens)
{
    ClauseParser parser = {.tokens = tokens};
    yyparse(&parser);
    return parser.result;
}
