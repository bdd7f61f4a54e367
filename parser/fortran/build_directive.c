// Builds the trees of chevrons and directives.
#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "parser/fortran/build.h"

#include <string.h>

static const char *const SCRATCH_PLACES[] = {"fixed", "shared", "pool", NULL};

Chevrons *make_chevrons(Parser *parser, ArgumentList arguments, Span span)
{
    Chevrons *chevrons = NEW(Chevrons);
    Expr **slots[] = {&chevrons->grid, &chevrons->block, &chevrons->bytes, &chevrons->stream};
    chevrons->span = span;
    parser->has_cuda_syntax = true;
    for (int i = 0; i < arguments.count && i < (int)G_N_ELEMENTS(slots); i++) {
        const Argument *argument = &arguments.items[i];
        bool is_stream = i >= 2 && text_equal(argument->keyword, "stream");
        Expr **slot = is_stream ? &chevrons->stream : slots[i];
        if (*slot || (argument->keyword && !is_stream))
            reject(parser, argument->span, "expected <<<grid, block, bytes, stream>>>");
        *slot = argument->value;
    }
    if (arguments.count < 2 || arguments.count > (int)G_N_ELEMENTS(slots)) {
        reject(parser, span, "a launch takes two to four values: <<<grid, block, bytes, stream>>>");
        chevrons->block = chevrons->grid;
    }
    return chevrons;
}

Chevrons *make_loop_chevrons(Parser *parser, ArgumentList arguments, Span span)
{
    if (arguments.count == 1 && !arguments.items[0].value)
        return NULL;
    for (int i = 0; i < MIN(arguments.count, 2); i++)
        if (!arguments.items[i].value)
            arguments.items[i].value = new_expr(parser, EXPR_STAR, span);
    return make_chevrons(parser, arguments, span);
}

// `(16, 8)` was taken for a complex constant.
static Expr *launch_size(Parser *parser, Expr *size)
{
    if (size->kind != EXPR_COMPLEX)
        return claim(parser, size, EXPR_LIST);
    Expr *list = new_expr(parser, EXPR_LIST, size->span);
    list->depth = size->depth;
    VEC_PUSH(list->array.items, size->operation.left);
    VEC_PUSH(list->array.items, size->operation.right);
    return list;
}

Stmt *make_kernel_do(Parser *parser, Expr *depth, const Chevrons *chevrons)
{
    Stmt *stmt = new_stmt(parser, STMT_KERNEL_DO);
    KernelDo *directive = stmt->kernel_do = NEW(KernelDo);
    *directive = (KernelDo){.depth = depth};
    if (chevrons) {
        directive->chevrons = *chevrons;
        directive->chevrons.block = launch_size(parser, chevrons->block);
        directive->chevrons.grid = launch_size(parser, chevrons->grid);
    }
    parser->has_cuda_syntax = true;
    return stmt;
}

// The result never enters the tree: it lends its settings to the next loop.
Stmt *make_unroll(Parser *parser, Span keyword, Expr *count)
{
    Stmt *stmt = make_loop(parser, STMT_DO);
    stmt->loop->unroll = true;
    stmt->loop->unroll_count = count;
    if (strstr(word_at(parser, keyword), "nounroll")) {
        stmt->loop->unroll_count = new_expr(parser, EXPR_INTEGER, keyword);
        stmt->loop->unroll_count->literal.text = "1";
        stmt->loop->unroll_count->literal.length = 1;
    }
    return stmt;
}

// ---- Clauses ----

int clauses_start(const Parser *parser)
{
    const TokenList tokens = parser->tokens;
    const int first = tokens.count ? tokens.items[0].kind : 0;
    if (first == TOKEN_ACC || first == TOKEN_CUFC)
        return 1;
    bool may_follow = first == TOKEN_KERNEL_DO;
    for (int k = 0, depth = 0; k < tokens.count; k++) {
        const int kind = tokens.items[k].kind;
        if (may_follow && depth == 0 && (kind == TOKEN_NAME || kind == ','))
            return k;
        may_follow |= kind == TOKEN_CONCURRENT;
        depth += (kind == '(' || kind == TOKEN_CHEVRONS_OPEN) -
                 (kind == ')' || kind == TOKEN_CHEVRONS_CLOSE);
    }
    return tokens.count;
}

// The slashes of `private(/a/, /b/)` were scanned with the parentheses, as an array constructor's.
static void part_common_blocks(Parser *parser, int start)
{
    TokenList parted = {0};
    for (int k = 0, depth = 0; k < parser->tokens.count; k++) {
        const Token token = parser->tokens.items[k];
        const Span left = {token.span.begin, token.span.begin + 1},
                   right = {left.end, token.span.end};
        if (k >= start && token.kind == TOKEN_ARRAY_OPEN && depth == 0) {
            VEC_PUSH(parted, (Token){'(', left});
            VEC_PUSH(parted, (Token){'/', right});
        } else if (k >= start && token.kind == TOKEN_ARRAY_CLOSE && depth == 1) {
            VEC_PUSH(parted, (Token){'/', left});
            VEC_PUSH(parted, (Token){')', right});
        } else {
            VEC_PUSH(parted, token);
        }
        depth += (token.kind == '(' || token.kind == TOKEN_ARRAY_OPEN) -
                 (token.kind == ')' || token.kind == TOKEN_ARRAY_CLOSE);
    }
    parser->tokens = parted;
}

// A common block becomes a name with its slashes.
static void parse_arguments(Parser *parser, DirectiveArgumentList arguments, int start)
{
    VEC_EACH (argument, arguments) {
        const Token *first = &parser->tokens.items[start + argument->first],
                    *last = &parser->tokens.items[start + argument->end - 1];
        argument->value = first->kind == '/' && last == first + 2 && last->kind == '/'
                              ? make_name(parser, (Span){first->span.begin, last->span.end})
                              : parse_value(parser, start + argument->first, start + argument->end);
    }
}

static void set_scratch(Parser *parser, ScratchDirective *scratch, const Directive *directive)
{
    if (directive->roles != CUF_SCRATCH || !directive->arguments.count)
        reject(parser, (Span){0}, "expected '!cufc$ scratch(arrays)'");
    VEC_EACH (array, directive->arguments)
        VEC_PUSH(scratch->arrays, name_of(parser, array->value));
    VEC_EACH (clause, directive->clauses) {
        const Span span = parser->tokens.items[1 + clause->position].span;
        if (clause->arguments.count == 1 && text_equal(clause->name, "max") && !scratch->max) {
            scratch->max = clause->arguments.items[0].value;
        } else if (clause->modifiers.count == 1 && text_equal(clause->name, "place") &&
                   !scratch->place.name) {
            scratch->place = name_at(parser, parser->tokens.items[3 + clause->position].span);
            if (!g_strv_contains(SCRATCH_PLACES, scratch->place.name))
                reject(parser, scratch->place.span,
                       "expected the place 'fixed', 'shared' or 'pool'");
        } else {
            reject(parser, span, "expected 'max(elements)' or 'place(where)', each once");
        }
    }
}

void add_clauses(Parser *parser, Stmt *stmt, int start)
{
    const bool has_name = stmt->kind == STMT_ACC || stmt->kind == STMT_SCRATCH;
    if (!has_name && start == parser->tokens.count)
        return;
    part_common_blocks(parser, start);
    g_assert(parser->tokens.items); // the sentinel is among them
    DirectiveTokenList tokens = {0};
    for (int k = start; k < parser->tokens.count; k++) {
        const Token token = parser->tokens.items[k];
        VEC_PUSH(tokens, (DirectiveToken){token.kind == TOKEN_STRING
                                              ? source_text(parser->source, token.span)
                                              : word_at(parser, token.span),
                                          source_location(parser->source, token.span.begin),
                                          .is_word = token.kind == TOKEN_NAME});
    }
    const Sentinel sentinel = stmt->kind != STMT_ACC                      ? SENTINEL_CUF
                              : skip_words(parser->source->text, "!$omp") ? SENTINEL_OMP
                                                                          : SENTINEL_ACC;
    Directive directive =
        has_name ? parse_directive(tokens, sentinel, true) : parse_clauses(tokens);
    stmt->span.end = VEC_LAST(parser->tokens).span.end;
    if (directive.error) {
        const int position = start + directive.error_position;
        reject(parser,
               position < parser->tokens.count ? parser->tokens.items[position].span
                                               : (Span){stmt->span.end, stmt->span.end},
               "%s", directive.error);
    }
    if (stmt->kind == STMT_ACC && !directive.roles &&
        is_for_target(&directive)) { // it will be refused
        directive.arguments.count = 0;
        directive.clauses.count = 0;
    }
    parse_arguments(parser, directive.arguments, start);
    VEC_EACH (clause, directive.clauses)
        parse_arguments(parser, clause->arguments, start);
    if (stmt->kind == STMT_ACC) {
        stmt->acc = directive;
        parser->requires_unified_memory = requires_unified_memory(&directive);
        parser->has_cuda_syntax |= sentinel == SENTINEL_ACC || is_for_target(&directive);
    } else if (stmt->kind == STMT_KERNEL_DO) {
        stmt->kernel_do->clauses = directive.clauses;
    } else if (stmt->kind == STMT_CONCURRENT) {
        stmt->loop->locality = directive.clauses;
        stmt->loop->locality_span = (Span){parser->tokens.items[start].span.begin, stmt->span.end};
    } else if (!parser->error) {
        set_scratch(parser, &stmt->scratch, &directive);
    }
}
