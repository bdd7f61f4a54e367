// Reads the OpenMP directives of a source file, and pairs them with their ends. What it cannot read
// is left for the host compiler to judge.
#include "parser/fortran/openmp.h"

#include "base/text.h"
#include "parser/fortran/build.h"

#include <string.h>

enum { END = 1 << 9, SECTION = 1 << 10, OTHER = 1 << 11 };

typedef struct {
    const char *text;
    unsigned meaning;
} Spelling;

// Blanks between a name's words are optional, so the first that fits is taken.
static const Spelling name_words[] = {
    {"end", END},
    {"parallel", OMP_PARALLEL},
    {"target", OMP_TARGET},
    {"teams", OMP_TARGET},
    {"distribute", OMP_LOOP},
    {"do", OMP_LOOP | OMP_SHARED_LOOP},
    {"simdlen", OTHER},
    {"simd", OMP_LOOP},
    {"loop", OMP_LOOP},
    {"taskloop", OMP_LOOP | OMP_TASK},
    {"taskgroup", OTHER},
    {"taskwait", OTHER},
    {"taskyield", OTHER},
    {"task", OMP_TASK},
    {"sections", OMP_SECTIONS},
    {"section", SECTION},
    {"workshare", OMP_WORKSHARE},
    {"single", OMP_SINGLE},
    {"scope", OMP_SINGLE},
    {"atomic", OMP_ATOMIC},
    {"master", 0},
    {"masked", 0},
    {"", OTHER},
};

static const Spelling clause_words[] = {
    {"private", OMP_PRIVATE},
    {"firstprivate", OMP_COPY_IN},
    {"copyin", OMP_COPY_IN},
    {"lastprivate", OMP_COPY_OUT},
    {"copyprivate", OMP_COPY_OUT},
    {"reduction", OMP_REDUCTION},
    {"default", OMP_DEFAULT},
    {"collapse", OMP_COLLAPSE},
    {"ordered", OMP_COLLAPSE},
    {"shared", OMP_SHARED},
    {"if", OMP_VALUE},
    {"num_", OMP_VALUE}, // threads, teams, tasks
    {"thread_limit", OMP_VALUE},
    {"final", OMP_VALUE},
    {"priority", OMP_VALUE},
    {"grainsize", OMP_VALUE},
    {"filter", OMP_VALUE},
    {"device", OMP_VALUE},
    {"schedule", OMP_SCHEDULE},
    {"dist_schedule", OMP_SCHEDULE},
    {"linear", OMP_LINEAR},
    {"depend", OMP_LOCATION},
    {"affinity", OMP_LOCATION},
    {"map", OMP_LOCATION},
    {"to", OMP_LOCATION},
    {"from", OMP_LOCATION},
    {"read", OMP_READ},
    {"capture", OMP_CAPTURE},
    {"", OMP_OTHER_CLAUSE},
};

static const Spelling *spelling_at(const Spelling *words, const char *text)
{
    while (!g_str_has_prefix(text, words->text))
        words++;
    return words;
}

static int nesting(Token token)
{
    return (token.kind == '(' || token.kind == '[' || token.kind == TOKEN_ARRAY_OPEN) -
           (token.kind == ')' || token.kind == ']' || token.kind == TOKEN_ARRAY_CLOSE);
}

// The tokens [first, end), which lie between two of a clause's commas, colons and parentheses.
static void read_argument(Parser *parser, OmpConstruct *directive, OmpClause clause, int first,
                          int end)
{
    const Token *tokens = parser->tokens.items;
    const int before = tokens[first - 1].kind, after = tokens[end].kind;
    const bool is_value = (clause == OMP_VALUE && after != ':') ||
                          (clause == OMP_SCHEDULE && before == ',' && after == ')') ||
                          (clause == OMP_LINEAR && before == ':');
    if (is_value || (clause == OMP_LOCATION && after != ':')) {
        parser->error = NULL;
        Expr *expr = parse_value(parser, first, end);
        if (expr && !parser->error)
            VEC_PUSH(directive->operands, (OmpOperand){expr, !is_value});
    } else if (clause >= OMP_PRIVATE && clause <= OMP_DEFAULT && after != ':') {
        for (const Token *token = tokens + first; token < tokens + end; token++)
            if (token->kind == TOKEN_NAME)
                VEC_PUSH(directive->items,
                         (OmpItem){clause, word_at(parser, token->span),
                                   source_location(parser->source, token->span.begin)});
    }
}

static OmpConstruct *read_directive(Parser *parser)
{
    OmpConstruct *directive = NEW(OmpConstruct);
    directive->start = parser->source;
    OmpClause clause = OMP_OTHER_CLAUSE;
    bool is_named = false;
    for (int k = 1, first = 0, depth = 0; k < parser->tokens.count; k++) {
        const Token token = parser->tokens.items[k];
        if (depth == 0 && token.kind == TOKEN_NAME) {
            const char *rest = word_at(parser, token.span);
            while (*rest && !is_named) {
                const Spelling *word = spelling_at(name_words, rest);
                is_named = word->meaning == OTHER;
                directive->leaves |= word->meaning & ~OTHER;
                rest += is_named ? 0 : strlen(word->text);
            }
            clause = spelling_at(clause_words, rest)->meaning;
            directive->clauses |= 1U << clause;
        }
        const bool separates = token.kind == ',' || token.kind == ':' || nesting(token) < 0;
        if (depth == 1 && separates && first < k)
            read_argument(parser, directive, clause, first, k);
        if (depth == 0 || (depth == 1 && separates))
            first = k + 1;
        depth += nesting(token);
    }
    return directive;
}

OmpConstructList parse_openmp(const Source *source)
{
    OmpConstructList constructs = {0}, open = {0};
    Tokenizer *tokenizer = tokenizer_new();
    GString *buffer = text_buffer();
    VEC_EACH (each, source->openmp) {
        Parser parser = {*each, tokenize(tokenizer, *each, PLACE_BODY, false), .word = buffer};
        OmpConstruct *directive = read_directive(&parser);
        if (directive->leaves & OMP_TARGET && !(directive->leaves & OMP_LOOP))
            directive->leaves = 0;
        if (!directive->leaves) {
            if (directive->operands.count)
                VEC_PUSH(constructs, directive);
            continue;
        }
        if (!(directive->leaves & (END | SECTION))) {
            VEC_PUSH(constructs, directive);
            VEC_PUSH(open, directive);
            continue;
        }
        // A loop or an atomic needs no end directive, so any that are still open within are passed
        // over.
        unsigned leaves = directive->leaves == SECTION ? OMP_SECTIONS : directive->leaves & ~END;
        int position = open.count - 1;
        while (position >= 0 &&
               (leaves & OMP_SECTIONS ? !(open.items[position]->leaves & OMP_SECTIONS)
                                      : open.items[position]->leaves != leaves))
            position--;
        if (position < 0)
            continue;
        OmpConstruct *construct = open.items[position];
        open.count = position + (directive->leaves == SECTION);
        if (directive->leaves == SECTION) {
            VEC_PUSH(construct->sections, directive->start->last_line);
            continue;
        }
        construct->end = directive->start;
        VEC_EACH (item, directive->items)
            VEC_PUSH(construct->items, *item);
    }
    return constructs;
}
